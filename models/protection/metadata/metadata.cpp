#include "protection/metadata/metadata.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace sealsim::protection {

Metadata::Metadata(Datapath& datapath, RegionState& region)
    : datapath_(datapath),
      region_(region),
      plan_(region.plan),
      cache_(datapath.cache),
      hinted_tree_(region.tree.as<HostPrefetch>()) {
  for (const Zone& zone : plan_.zones) {
    const std::size_t number = levels_.size();
    levels_.push_back({zone, zone.place == Place::cached ? &datapath.stats_of(number) : nullptr,
                       plan_.has_parent(number),
                       number >= first_tree_zone ? plan_.arity_of(number) - 1 : 0});
  }
}

void Metadata::prefetch_on_host(std::uint64_t unit) const {
  if (datapath_.hinted_memory == nullptr) return;
  // Items that serve more units than this are so few that they stay in the host's cache.
  constexpr unsigned largest_item_shift = 8;
  std::array<Address, 8> addresses;
  std::size_t count = 0;
  addresses[count++] = plan_.stored_at(unit);
  for (const Zone& zone : plan_.zones) {
    if (zone.item_shift > largest_item_shift || count == addresses.size()) break;
    if (zone.is_off_chip()) addresses[count++] = zone.address_of(zone.item_of(unit));
  }
  datapath_.hinted_memory->prefetch_on_host({addresses.data(), count});
  if (hinted_tree_ == nullptr) return;

  // The tree hears of the child at each of its levels, from the leaf up.
  count = 0;
  if (plan_.tree_covers_data) addresses[count++] = plan_.address_of(unit);
  for (const Zone& zone :
       std::span(plan_.zones).subspan(plan_.tree_covers_data ? first_tree_zone : counter_zone)) {
    if (zone.item_shift > largest_item_shift || count == addresses.size()) break;
    addresses[count++] = zone.address_of(zone.item_of(unit));
  }
  hinted_tree_->prefetch_on_host({addresses.data(), count});
}

inline void Metadata::read(const Level& level, MetadataItem& item) {
  const Cycle last_word =
      datapath_.port.transfer(Command::read, level.kind, item.address, item.bytes, item.asked);
  item.arrived = item.trusted = last_word + 1;
}

[[gnu::flatten, gnu::noinline]] Cycle Metadata::write(const Zone& zone, Address address,
                                                      ByteSpan bytes, Cycle at) {
  return datapath_.port.transfer(Command::write, zone.kind, address, bytes, at);
}

[[gnu::flatten]] void Metadata::fetch(MetadataItem& item, std::size_t zone, std::uint64_t unit,
                                      Cycle at, bool replaced, Cycle asks_by) {
  const Level& layout = levels_[zone];
  const bool is_cached = layout.place == Place::cached;
  if (is_cached) at += cache_.hit_cycles();
  item.zone = zone;
  item.index = layout.item_of(unit);
  item.address = layout.address_of(item.index);
  item.line = is_cached ? use_if_cached(layout, item.address) : nullptr;
  item.unconfirmed = is_cached && item.line == nullptr;
  item.asked = std::min(asks_by, at);
  item.arrived = item.trusted = at;
  if (item.line != nullptr) {
    item.bytes = {item.line->bytes, layout.item_bytes};
    item.arrived = std::max(at, item.line->arrived);
    item.trusted = std::max(at, item.line->trusted);
    return;
  }
  if (layout.place == Place::on_chip) {
    item.bytes = region_.on_chip(zone, item.index);
    return;
  }
  if (is_cached) ++layout.stats->misses;
  item.bytes = {item.buffer.data(), layout.item_bytes};
  region_.materialise_item(zone, item.index);
  if (replaced && !is_cached) {
    std::ranges::fill(item.bytes, 0);
  } else if (!plan_.shape.encrypted_nodes || !layout.has_parent) {
    // An encrypted line is read only when it is confirmed, behind the nodes above it.
    read(layout, item);
  }
}

inline Tree::Verdict Metadata::verify(Address address, std::uint64_t index, ByteSpan child,
                                      Cycle child_ready, MetadataItem& parent, bool keep_if_bad) {
  const Tree::Verdict own = check(edge(address, index, child, child_ready, parent));
  const Tree::Verdict above = confirm(parent, keep_if_bad);
  return {std::max(own.ready, above.ready), own.passed && above.passed};
}

// Each level needs a counter from the one above. So the path is read from the top down, and a line
// is decrypted while the next one travels.
[[gnu::noinline]] Tree::Verdict Metadata::read_and_decrypt(MetadataItem& item, bool keep_if_bad) {
  MetadataItem parent;
  fetch(parent, item.zone + 1, first_unit(item.zone, item.index), item.asked);
  const Tree::Verdict above = confirm(parent, keep_if_bad);
  read(levels_[item.zone], item);
  const Tree::Verdict own = check(edge(item.address, item.index, item.bytes, item.arrived, parent));
  item.arrived = std::max(own.ready, above.ready);
  return {item.arrived, own.passed && above.passed};
}

[[gnu::flatten, gnu::noinline]] Tree::Verdict Metadata::walk(MetadataItem& item, bool keep_if_bad) {
  Tree::Verdict verdict{item.arrived};
  const bool is_encrypted = plan_.shape.encrypted_nodes;
  if (levels_[item.zone].has_parent && (is_encrypted || datapath_.mode != AccessMode::loading)) {
    if (is_encrypted) [[unlikely]] {
      verdict = read_and_decrypt(item, keep_if_bad);
    } else {
      MetadataItem parent;
      // A parent's address is known from the start. So its look-up overlaps the child's transfer,
      // and a pipelined memory can fetch both at once.
      fetch(parent, item.zone + 1, first_unit(item.zone, item.index),
            item.arrived - cache_.hit_cycles(), false, item.asked);
      verdict = verify(item.address, item.index, item.bytes, item.arrived, parent, keep_if_bad);
    }
    if (region_.is_lost(item.zone, item.index)) verdict.passed = false;
  }
  item.trusted = verdict.ready;
  if (datapath_.port.failed()) [[unlikely]]
    return {verdict.ready, false};
  if (!verdict.passed && !keep_if_bad) [[unlikely]]
    return verdict;

  item.unconfirmed = false;
  if (datapath_.is_timed()) {
    Line& line = cache_.insert(item.address, item.bytes.data());
    line.owner = this;
    line.zone = static_cast<std::uint16_t>(item.zone);
    line.index = item.index;
    line.arrived = item.arrived;
    line.trusted = item.trusted;
    item.line = &line;
    item.bytes = {line.bytes, item.bytes.size()};
  }
  return verdict;
}

Cycle Metadata::store(MetadataItem& item, Cycle at) {
  const Zone& zone = levels_[item.zone];
  if (zone.place == Place::uncached) {
    return write(zone, item.address, item.bytes, at);
  }
  if (item.line != nullptr) {
    item.line->dirty = true;
    if (datapath_.is_timed()) item.line->trusted = std::max(item.line->trusted, at);
  } else if (zone.place == Place::cached && !item.unconfirmed) {
    write_through(item, at);
  }
  return at;
}

// A debug access brings nothing into the cache, so its change goes straight up the tree.
[[gnu::noinline]] void Metadata::write_through(MetadataItem& item, Cycle at) {
  write_back({.address = item.address,
              .index = item.index,
              .zone = static_cast<std::uint16_t>(item.zone),
              .bytes = item.bytes.data()},
             at);
}

void Metadata::forget_tag(std::uint64_t unit) {
  const Zone& tags = plan_.zones[tag_zone];
  if (tags.place != Place::cached || !datapath_.is_timed()) return;
  cache_.drop_if_clean(tags.item(tags.item_of(unit)).base);
}

void Metadata::fetch_parent_of_leaf(std::uint64_t unit, Cycle at) {
  MetadataItem parent;
  fetch(parent, first_tree_zone, unit, at);
  confirm(parent);
}

Tree::Verdict Metadata::verify_leaf(std::uint64_t unit, ByteSpan leaf, Cycle leaf_ready, Cycle at) {
  MetadataItem parent;
  fetch(parent, first_tree_zone, unit, at);
  return verify(plan_.address_of(unit), unit, leaf, leaf_ready, parent, false);
}

Tree::Verdict Metadata::bind_leaf(std::uint64_t unit, ByteSpan leaf, Cycle leaf_ready, Cycle at) {
  MetadataItem parent;
  fetch(parent, first_tree_zone, unit, at);
  const Tree::Verdict verdict = confirm_for_change(parent);
  if (!parent.unconfirmed) {
    Tree::Slots overflowed;
    store(parent, bind(edge(plan_.address_of(unit), unit, leaf, leaf_ready, parent), overflowed));
    if (overflowed.count != 0) {
      while_running(label_of(plan_.scheme_path, plan_.scheme->tree), [] {
        throw std::logic_error(
            "it reports an overflow just above the data, which it cannot rebind");
      });
    }
  }
  return verdict;
}

// The line belongs to no request. So an earlier refusal must not spoil its write-back, and nobody
// can be told of a refusal now, which would later look like tampering.
Cycle Metadata::write_back(const Line& line, Cycle at) {
  const bool had_failed = datapath_.port.set_failed(false);
  const Cycle done = bind_and_write(line, at);
  if (datapath_.port.failed()) [[unlikely]] {
    datapath_.stop_for_refusal("a write-back of metadata");
  }
  if (had_failed) datapath_.port.set_failed(true);
  return done;
}

[[gnu::flatten]] Cycle Metadata::bind_and_write(const Line& line, Cycle at) {
  const Level& zone = levels_[line.zone];
  const ByteSpan bytes(line.bytes, zone.item_bytes);
  ++zone.stats->write_backs;
  const Cycle ready = std::max(at, line.trusted);
  const auto send = [&](Cycle from) { return write(zone, line.address, bytes, from) + 1; };
  if (!zone.has_parent) return send(ready);

  const std::uint64_t unit = first_unit(line.zone, line.index);
  MetadataItem parent;
  fetch(parent, line.zone + 1, unit, at);
  const Tree::Verdict verdict = confirm_for_change(parent);
  if (!verdict.passed) [[unlikely]] {
    datapath_.raise_alarm(verdict.ready, plan_.address_of(unit),
                          "a tree node failed its check during a write-back",
                          plan_.scheme->on_alarm);
  }
  if (parent.unconfirmed) [[unlikely]] {
    // Updating a parent that failed its check would authenticate whatever the attacker put there.
    region_.lost_lines.emplace(line.zone, line.index);
    return std::max(ready, verdict.ready);
  }
  parent.arrived = verdict.ready;
  MetadataItem before;
  before.copy_from(parent);
  Tree::Slots overflowed;
  const Cycle bound = bind(edge(line.address, line.index, bytes, ready, parent), overflowed);
  const bool changes_line = plan_.shape.node_mac_bytes != 0 || plan_.shape.encrypted_nodes;
  if (overflowed.count == 0) [[likely]] {
    store(parent, bound);
    return std::max(bound, send(changes_line ? bound : ready));
  }
  // Storing the parent may encrypt it, as a debug access writes it back at once.
  MetadataItem after;
  after.copy_from(parent);
  store(parent, bound);
  const bool was_reencrypting = std::exchange(region_.is_reencrypting, true);
  const Cycle done = reauthenticate_siblings(line, overflowed, before, after, send(bound));
  region_.is_reencrypting = was_reencrypting;
  return done;
}

}  // namespace sealsim::protection
