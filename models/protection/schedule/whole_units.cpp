// The fast path for the commonest miss: one unit that is fetched whole, checked, and then released.
// It applies the same rules as burst_reader.cpp, read_schedule.cpp and read_attribution.hpp, less
// all that cannot arise under ScheduleRules::serves_whole_units. ShortCuts::fast_paths switches it
// off, and tests compare the two ways.
#include <algorithm>
#include <bit>
#include <optional>

#include "protection/schedule/read_schedule.hpp"
#include "sealsim/copy_burst.hpp"

namespace sealsim::protection {

inline BurstReader::CounterTimes BurstReader::fetch_own_counters(UnitBuffer& segment, Cycle at) {
  if (const Line* line = metadata_.use_if_cached(counter_zone, segment.index)) {
    const Cycle looked_up = at + datapath_.cache.hit_cycles();
    read_counters(region_, segment, {line->bytes, plan_.shape.line_bytes});
    return {std::max(looked_up, line->arrived), std::max(looked_up, line->trusted)};
  }
  metadata_.prefetch_on_host(segment.index);
  metadata_.fetch(own_counters_, counter_zone, segment.index, at);
  read_counters(region_, segment, own_counters_.bytes);
  return {own_counters_.arrived, own_counters_.trusted, own_counters_.unconfirmed};
}

inline Cycle BurstReader::fetch_own_data(UnitBuffer& segment, AccessKind kind, OwnTime& own_time) {
  Port& port = datapath_.port;
  const Address address = plan_.stored_at(segment.index);
  const ByteSpan bytes(stored_.data(), plan_.shape.stored_bytes);
  const std::uint32_t word_bytes = port.word_bytes();
  const bool is_whole_words =
      plan_.stride == plan_.shape.unit_bytes && ((address | bytes.size()) & (word_bytes - 1)) == 0;
  const std::optional<BurstTimes> times =
      is_whole_words ? port.read_if_steady(kind, address, bytes, at_) : std::nullopt;
  if (!times) return fetch_own_data_in_burst(segment, kind, own_time);

  data_issued_ = counters_fetched_;
  segment.unit.ciphertext = bytes;
  segment.unit.ciphertext_ready = {times->first_word + 1, times->last_word + 1,
                                   bytes.size() >> std::countr_zero(word_bytes), word_bytes};
  own_time.first_word = times->first_word - data_issued_;
  own_time.wanted = own_time.first_word + ((own_time.wanted_words - 1) * times->next_word);
  return times->last_word;
}

[[gnu::noinline, gnu::flatten]] Cycle BurstReader::fetch_own_data_in_burst(UnitBuffer& segment,
                                                                           AccessKind kind,
                                                                           OwnTime& own_time) {
  const AddressRange stored{plan_.stored_at(segment.index), plan_.shape.stored_bytes};
  const std::size_t with_tag = stored.size + plan_.inline_tag_bytes;
  const OffChipBurst& burst =
      burst_.emplace(datapath_.port, Command::read, kind, stored.base,
                     ByteSpan(stored_.data(), with_tag), at_, 0, with_tag - plan_.shape.unit_bytes);
  data_issued_ = burst.issued();
  segment.unit.ciphertext = {stored_.data(), stored.size};
  segment.unit.ciphertext_ready = time_ciphertext(stored, 0);
  own_time.first_word = burst.response.first_word - data_issued_;
  own_time.wanted = burst.time_for(own_time.wanted_words);
  return burst.response.last_word;
}

inline ByteView BurstReader::fetch_own_tag(UnitBuffer& segment, Cycle at, Cycle data_ends) {
  const Zone& zone = plan_.zones[tag_zone];
  const std::size_t size = plan_.shape.tag_bytes;
  Unit& unit = segment.unit;
  if (zone.place == Place::uncached) {
    const ByteSpan tag(own_tags_.buffer.data(), size);
    unit.tag_ready = datapath_.port.transfer(Command::read, AccessKind::tag,
                                             zone.address_of(segment.index), tag, at) +
                     1;
    return tag;
  }
  if (!zone.exists()) {
    unit.tag_ready = size != 0 ? data_ends + 1 : at;
    return {unit.ciphertext.data() + unit.ciphertext.size(), size};
  }
  metadata_.fetch(own_tags_, tag_zone, segment.index, at);
  metadata_.confirm(own_tags_);
  unit.tag_ready = own_tags_.arrived;
  return own_tags_.bytes.subspan(zone.slot_of(segment.index) * plan_.tag_stride, size);
}

inline Checks BurstReader::open_whole_unit(UnitBuffer& segment, Cycle at, AccessKind kind,
                                           ByteView counter_block, OwnTime& own_time) {
  const SchemeShape& shape = plan_.shape;
  const Zone& counter_layout = plan_.zones[counter_zone];
  Unit& unit = segment.unit;
  at_ = at;

  // Off-chip counters are read at once, since a line of tags may displace theirs from the cache.
  CounterTimes counters{at, at};
  if (!counter_block.empty()) {
    read_counters(region_, segment, counter_block);
  } else if (counter_layout.is_off_chip()) {
    counters = fetch_own_counters(segment, at);
  }
  region_.materialise_unit(segment.index);
  counters_fetched_ = std::max(at, datapath_.port.free_at());

  const ByteView tag = fetch_own_tag(segment, at, fetch_own_data(segment, kind, own_time));

  if (counter_layout.place == Place::on_chip && counter_block.empty()) {
    read_counters(region_, segment,
                  region_.on_chip(counter_zone, counter_layout.item_of(segment.index)));
  }
  unit.counters_ready = time_counters(datapath_, plan_, counters.arrived);
  latest_tweak_ = {};
  unit.latest_tweak = &latest_tweak_;
  const Codec::Opened opened = region_.codec.open(unit, tag);

  Checks checks;
  checks.tag_checked = Arrival::at(tag.empty() ? unit.plaintext_ready.last
                                               : compared_at(unit, opened.tag_computed.last));
  if (opened.bad_piece || shape.cipher_checks || plan_.tree_covers_data ||
      !region_.lost_units.empty()) {
    finish_checks(segment, opened, checks);
  }
  if (counter_layout.exists() && counter_block.empty()) {
    add_counters_verdict(checks, counters.unconfirmed ? metadata_.confirm(own_counters_)
                                                      : Tree::Verdict{counters.trusted});
  }
  return checks;
}

[[gnu::noinline, gnu::flatten]] Checks BurstReader::fetch_and_open_whole(UnitBuffer& segment,
                                                                         Cycle at,
                                                                         ByteView counter_block) {
  OwnTime unused;
  return open_whole_unit(segment, at, AccessKind::data, counter_block, unused);
}

[[gnu::flatten]] Response ReadSchedule::read_whole_unit(const Request& request) {
  Response response;
  const Cycle at = request.at;
  const PortState port(datapath_.port);
  UnitBuffer segment(plan_, block_around(request.address, plan_.shape.unit_bytes),
                     datapath_.engines);
  BurstReader::OwnTime own{.wanted_words = request.words(request.word_bytes)};
  const Checks checks = reader_.open_whole_unit(segment, at, request.kind, {}, own);

  const Unit& unit = segment.unit;
  const Cycle behind = own.wanted_words - 1;
  const Cycle release = std::max(std::max(at + 1, unit.plaintext_ready.last), checks.done());
  response.first_word = release;
  response.last_word = release + behind;

  const Cycle own_time = own.wanted;
  Ledger ledger(plan_, response.waits);
  ledger.mark = at + own_time;
  const auto charge = [&](Cycle step, Cause cause) {
    ledger.charge_until(std::min(step, release + behind), cause);
  };
  if (std::max(reader_.data_issued(), reader_.counters_fetched()) > at) {
    charge(port.free_at + own_time, port.cause(ledger.cipher_cause));
    charge(reader_.counters_fetched() + own_time, &Waits::counter);
    charge(reader_.data_issued() + own_time, &Waits::tag);
  }
  if (plan_.shape.needs_unique_counters) charge(unit.counters_ready + behind, &Waits::counter);
  charge(std::max(unit.plaintext_ready.first + behind, unit.plaintext_ready.last),
         ledger.cipher_cause);
  if (plan_.shape.tag_bytes != 0 || plan_.shape.cipher_checks) {
    charge(checks.tag_checked.last + behind, &Waits::tag);
  }
  charge(release + behind, last_cause_of_read(plan_, rules_, ledger));

  if (needs_report(checks)) [[unlikely]] {
    PendingRead read(request, response);
    if (!report(read, segment, checks, {request.range(), behind, release})) return response;
  }
  copy_burst(request.data.data(), &unit.plaintext[request.address - unit.address],
             request.data.size());
  if (datapath_.is_timed()) datapath_.cache.relieve(at);
  ++datapath_.units_read;
  datapath_.read_latency.add(release - at);
  datapath_.read_added.add(release - at - own.first_word);
  return response;
}

}  // namespace sealsim::protection
