#include "metadata.hpp"

#include <algorithm>

namespace sealsim::protection {

Metadata::Metadata(Datapath& datapath, const RegionPlan& plan) : datapath_(datapath), plan_(plan) {
  PartContext context{plan.shape, Keys(plan.key)};
  if (plan.has_tree()) tree_ = plan.scheme->tree.make(context);
  for (const Zone& zone : plan.zones) {
    ZoneStats* stats = zone.place == Place::cached ? &datapath.stats_of(states_.size()) : nullptr;
    states_.push_back({SparseTable(zone.item_bytes), {}, stats});
  }
}

Tree::Edge Metadata::edge(Engines& engines, Address address, std::uint64_t index, ByteSpan child,
                          Cycle child_ready, const Item& parent) const {
  return {&engines,    address,       child, parent.bytes, index & (plan_.shape.arity - 1),
          child_ready, parent.arrived};
}

void Metadata::fetch_off_chip(Item& item, Cycle at, bool replaced) {
  const Zone& zone = plan_.zones[item.zone];
  const Address address = zone.item(item.index).base;
  item.line = nullptr;
  if (zone.place == Place::cached) {
    ZoneStats& stats = *states_[item.zone].stats;
    at += datapath_.cache.hit_cycles();
    item.line = datapath_.cache.use(address);
    if (item.line != nullptr) {
      ++stats.hits;
      item.bytes = {item.line->bytes, zone.item_bytes};
      item.arrived = std::max(at, item.line->arrived);
      item.trusted = std::max(at, item.line->trusted);
      return;
    }
    ++stats.misses;
    item.unconfirmed = true;
  }
  item.bytes = {item.buffer.data(), zone.item_bytes};
  if (item.zone != tag_zone) materialise(item.zone, item.index);
  if (replaced && zone.place == Place::uncached) {
    std::ranges::fill(item.bytes, 0);
    return;
  }
  const auto read = datapath_.port.transfer(Command::read, zone.kind, address, item.bytes, at);
  item.arrived = item.trusted = read.last_word + 1;
}

Tree::Verdict Metadata::walk(Item& item, bool keep_if_bad) {
  const Address address = plan_.zones[item.zone].item(item.index).base;
  Tree::Verdict verdict{item.arrived};
  if (has_parent(item.zone)) {
    Item parent;
    // A parent's address is known from the start, so its look-up overlaps the child's transfer.
    fetch(parent, item.zone + 1, first_unit(item.zone, item.index),
          item.arrived - datapath_.cache.hit_cycles());
    verdict = tree_->verify(
        edge(datapath_.engines, address, item.index, item.bytes, item.arrived, parent));
    const Tree::Verdict above = confirm(parent, keep_if_bad);
    verdict = {std::max(verdict.ready, above.ready), verdict.passed && above.passed};
  }
  item.trusted = verdict.ready;
  if (verdict.passed || keep_if_bad) {
    item.line = &datapath_.cache.insert({.address = address,
                                         .owner = this,
                                         .zone = item.zone,
                                         .index = item.index,
                                         .arrived = item.arrived,
                                         .trusted = item.trusted,
                                         .bytes = item.bytes.data()});
    item.bytes = {item.line->bytes, item.bytes.size()};
    item.unconfirmed = false;
  }
  return verdict;
}

Cycle Metadata::store(Item& item, Cycle at) {
  const Zone& zone = plan_.zones[item.zone];
  if (zone.place == Place::uncached) {
    return datapath_.port
        .transfer(Command::write, zone.kind, zone.item(item.index).base, item.bytes, at)
        .last_word;
  }
  if (item.line != nullptr) {
    item.line->dirty = true;
    item.line->trusted = std::max(item.line->trusted, at);
  }
  return at;
}

Tree::Verdict Metadata::verify_leaf(std::uint64_t unit, ByteSpan leaf, Cycle leaf_ready, Cycle at) {
  Item parent;
  fetch(parent, first_tree_zone, unit, at);
  const Tree::Verdict own = tree_->verify(
      edge(datapath_.engines, plan_.address_of(unit), unit, leaf, leaf_ready, parent));
  const Tree::Verdict above = confirm(parent, false);
  return {std::max(own.ready, above.ready), own.passed && above.passed};
}

Tree::Verdict Metadata::bind_leaf(std::uint64_t unit, ByteSpan leaf, Cycle leaf_ready, Cycle at) {
  Item parent;
  fetch(parent, first_tree_zone, unit, at);
  const Tree::Verdict verdict = confirm(parent, plan_.scheme->on_alarm == AlarmAction::log);
  if (!parent.unconfirmed) {
    store(parent, tree_->bind(edge(datapath_.engines, plan_.address_of(unit), unit, leaf,
                                   leaf_ready, parent)));
  }
  return verdict;
}

Cycle Metadata::write_back(const Line& line, Cycle at) {
  const Zone& zone = plan_.zones[line.zone];
  const ByteSpan bytes(line.bytes, zone.item_bytes);
  ++states_[line.zone].stats->write_backs;
  Cycle ready = std::max(at, line.trusted);
  Cycle done = ready;
  if (has_parent(line.zone)) {
    const std::uint64_t unit = first_unit(line.zone, line.index);
    Item parent;
    fetch(parent, line.zone + 1, unit, at);
    // The line has nowhere else to go, so it is bound even to a parent that fails.
    const Tree::Verdict verdict = confirm(parent, true);
    if (!verdict.passed) {
      datapath_.raise_alarm(verdict.ready, plan_.address_of(unit),
                            "a tree node failed its check during a write-back",
                            plan_.scheme->on_alarm);
    }
    parent.arrived = verdict.ready;
    done = tree_->bind(edge(datapath_.engines, line.address, line.index, bytes, ready, parent));
    store(parent, done);
    if (plan_.shape.node_mac_bytes != 0) ready = done;
  }
  const auto write = datapath_.port.transfer(Command::write, zone.kind, line.address, bytes, ready);
  return std::max(done, write.last_word + 1);
}

void Metadata::peek(Item& item, std::size_t zone, std::uint64_t unit) {
  const Zone& layout = plan_.zones[zone];
  item.zone = zone;
  item.index = layout.item_of(unit);
  const Address address = layout.item(item.index).base;
  item.line = layout.place == Place::cached ? datapath_.cache.peek(address) : nullptr;
  if (layout.place == Place::on_chip) {
    item.bytes = states_[zone].on_chip[item.index];
  } else if (item.line != nullptr) {
    item.bytes = {item.line->bytes, layout.item_bytes};
  } else {
    if (zone != tag_zone) materialise(zone, item.index);
    item.bytes = {item.buffer.data(), layout.item_bytes};
    datapath_.port.debug(Command::read, address, item.bytes);
  }
}

bool Metadata::poke(Item& item) {
  const Zone& zone = plan_.zones[item.zone];
  if (zone.place == Place::on_chip || (item.line != nullptr && item.line->dirty)) return false;
  datapath_.port.debug(Command::write, zone.item(item.index).base, item.bytes);
  return true;
}

bool Metadata::peek_at_leaf(std::uint64_t unit, ByteSpan leaf) {
  Item parent;
  peek(parent, first_tree_zone, unit);
  return tree_->verify(edge(datapath_.idle_engines, plan_.address_of(unit), unit, leaf, 0, parent))
      .passed;
}

void Metadata::poke_leaf(std::uint64_t unit, ByteSpan leaf) {
  std::array<Item, 2> path;
  Address address = plan_.address_of(unit);
  std::uint64_t index = unit;
  ByteSpan child = leaf;
  for (std::size_t zone = first_tree_zone;; ++zone) {
    Item& parent = path[zone % 2];
    peek(parent, zone, unit);
    tree_->bind(edge(datapath_.idle_engines, address, index, child, 0, parent));
    if (!poke(parent)) return;
    index = parent.index;
    address = plan_.zones[zone].item(index).base;
    child = parent.bytes;
  }
}

void Metadata::materialise(std::size_t zone, std::uint64_t index) {
  if (states_[zone].materialised.set(index)) return;
  const AddressRange range = plan_.zones[zone].item(index);
  std::array<std::uint8_t, max_line_bytes> zeros{};
  const ByteSpan bytes(zeros.data(), range.size);
  if (has_parent(zone)) {
    tree_->initialise(
        {.engines = &datapath_.idle_engines, .address = range.base, .child = bytes, .parent = {}});
  }
  datapath_.port.debug(Command::write, range.base, bytes);
}

}  // namespace sealsim::protection
