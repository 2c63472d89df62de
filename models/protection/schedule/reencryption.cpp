#include "protection/schedule/reencryption.hpp"

#include <algorithm>
#include <utility>

namespace sealsim::protection {

[[gnu::noinline]] Cycle Reencryption::reseal_neighbours(std::uint64_t unit,
                                                        const CounterBlock& before,
                                                        const CounterBlock& after, Cycle at) {
  ++datapath_.minor_overflows;
  const std::uint64_t first = unit - plan_.zones[counter_zone].slot_of(unit);
  at = reseal_block(first, before, after, region_.codec, at, unit);
  region_.is_reencrypting = false;
  if (datapath_.port.failed()) datapath_.stop_for_refusal("a re-encryption");
  return at;
}

Cycle Reencryption::rekey(Cycle at) {
  ++datapath_.rekeys;
  region_.is_reencrypting = true;
  Codec next(plan_, ++region_.epoch, region_.resources);
  const CounterBlock zeros{};
  for (std::uint64_t first = 0; first < plan_.units; first += plan_.shape.units_per_block) {
    if (datapath_.run_is_over(at)) break;
    MetadataItem counters;
    metadata_.fetch(counters, counter_zone, first, at);
    const Tree::Verdict verdict = metadata_.confirm_for_change(counters);
    if (!verdict.passed) {
      datapath_.raise_alarm(verdict.ready, plan_.address_of(first),
                            "a unit's counters do not match the tree", plan_.scheme->on_alarm);
    }
    if (counters.unconfirmed) {
      // These units stay under the old key, so their counters must fail every later check.
      region_.lost_lines.emplace(counter_zone, counters.index);
      at = verdict.ready;
      continue;
    }
    CounterBlock before{};
    std::ranges::copy(counters.bytes, before.begin());
    std::ranges::fill(counters.bytes, 0);
    at = metadata_.store(counters, verdict.ready);
    at = reseal_block(first, before, zeros, next, at, std::nullopt);
  }
  region_.codec = std::move(next);
  region_.is_reencrypting = false;
  if (datapath_.port.failed()) datapath_.stop_for_refusal("a change of key");
  return at;
}

bool Reencryption::counters_differ(std::uint64_t unit, ByteView before, ByteView after) const {
  UnitBuffer earlier(plan_, plan_.range_of(unit), datapath_.engines);
  UnitBuffer later(plan_, plan_.range_of(unit), datapath_.engines);
  read_counters(region_, earlier, before);
  read_counters(region_, later, after);
  return !std::ranges::equal(earlier.counters, later.counters);
}

Cycle Reencryption::reseal_block(std::uint64_t first, ByteView before, ByteView after,
                                 const Codec& codec, Cycle at,
                                 std::optional<std::uint64_t> written) {
  const std::uint64_t end = std::min(plan_.units, first + plan_.shape.units_per_block);
  for (std::uint64_t index = first; index < end; ++index) {
    if (written && (index == written || !counters_differ(index, before, after))) continue;
    UnitBuffer segment(plan_, plan_.range_of(index), datapath_.engines);
    const Checks checks = reader_.fetch_and_open(segment, at, before);
    at = std::max(checks.done(), segment.unit.plaintext_ready.last);
    if (!reader_.admit(segment, checks, Purpose::reencryption)) {
      region_.lost_units.insert(index);
      continue;
    }
    ++datapath_.reencryptions;
    read_counters(region_, segment, after);
    note_pad(datapath_, region_, segment);
    segment.unit.plaintext_ready = Arrival::at(at);
    segment.unit.counters_ready = time_counters(datapath_, plan_, at);
    writer_.add(codec, segment, at);
    at = writer_.store().done + 1;
    if (datapath_.is_timed()) datapath_.cache.relieve(at);
  }
  return at;
}

}  // namespace sealsim::protection
