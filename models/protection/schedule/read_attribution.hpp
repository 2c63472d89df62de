// Charges a read's delay to its causes. It is all inline, since it runs on every miss.
#pragma once

#include <algorithm>

#include "protection/schedule/attribution.hpp"
#include "protection/schedule/burst_reader.hpp"

namespace sealsim::protection {

/// When a segment's share of a read leaves.
struct SegmentDelivery {
  AddressRange part;
  Cycle words_behind = 0;  ///< The words of the read that leave after the first of these.
  Cycle first = 0;         ///< When that one leaves, at the soonest.
  /// When the read would end if it waited for nothing but this segment.
  Cycle ends_read = 0;
  /// The same, with no check to wait for. It is 0 for a segment that leaves whole.
  Cycle cipher_ends_read = 0;
};

/// What is charged with the delay that no earlier step explains.
inline Cause last_cause_of_read(const RegionPlan& plan, const ScheduleRules& rules,
                                const Ledger& ledger) {
  if (plan.has_tree()) return &Waits::tree;
  return rules.checks ? &Waits::tag : ledger.cipher_cause;
}

class ReadAttribution {
 public:
  ReadAttribution(const RegionPlan& plan, const ScheduleRules& rules, const Request& request,
                  Waits& waits)
      : plan_(plan),
        rules_(rules),
        request_(request),
        ledger_(plan, waits),
        words_to_come_(request.words(request.word_bytes)) {}

  /// `range` is the plaintext that `reader` has just fetched.
  void begin_burst(const PortState& port, const BurstReader& reader, AddressRange range);
  void add_segment(const UnitBuffer& segment, const Checks& checks,
                   const SegmentDelivery& delivery);
  void end_burst();
  void finish(Cycle last_word) { ledger_.charge_until(last_word, last_cause()); }

  /// When the memory alone would have given the wanted word.
  [[nodiscard]] Cycle bare_first_word() const { return bare_first_word_; }

 private:
  /// When the read would end if it waited only for the steps of one burst up to each of these.
  struct Steps {
    Cycle port_free = 0;
    Cycle counters_fetched = 0;
    Cycle nodes_fetched = 0;
    Cycle tags_moved = 0;
    Cycle fetched_in_series = 0;
    Cycle counters_ready = 0;
    Cycle decrypted = 0;
    Cycle tags_checked = 0;
    Cycle released = 0;
  };

  [[nodiscard]] Cause last_cause() const { return last_cause_of_read(plan_, rules_, ledger_); }

  const RegionPlan& plan_;
  const ScheduleRules& rules_;
  const Request& request_;
  Ledger ledger_;
  Cycle words_to_come_;
  Cycle bare_first_word_ = never;
  Cause port_cause_ = nullptr;
  Steps steps_;
};

inline void ReadAttribution::begin_burst(const PortState& port, const BurstReader& reader,
                                         AddressRange range) {
  const OffChipBurst& burst = reader.burst();
  const Cycle words = words_in(request_.range().within(range), request_.word_bytes);
  const Cycle first_word = burst.response.first_word - burst.issued();
  const Cycle own_time = burst.time_for(words);
  words_to_come_ = std::max<Cycle>(0, words_to_come_ - words);
  if (bare_first_word_ == never) {
    bare_first_word_ = request_.at + first_word;
    ledger_.mark = request_.at + own_time + words_to_come_;
  } else {
    // The mark has allowed a cycle for each of these words, and the memory may be slower.
    ledger_.mark += own_time - first_word - (words - 1);
  }

  port_cause_ = port.cause(ledger_.cipher_cause);
  steps_ = {.port_free = port.free_at + own_time + words_to_come_,
            .counters_fetched = reader.counters_fetched() + own_time + words_to_come_,
            .nodes_fetched = reader.nodes_fetched() + own_time + words_to_come_,
            .tags_moved = burst.issued() + own_time + words_to_come_};
  const std::size_t unit_bytes = plan_.shape.unit_bytes;
  if (plan_.stride > unit_bytes && range.size > unit_bytes) {
    const std::uint64_t between = (plan_.stride - unit_bytes) * ((range.size / unit_bytes) - 1);
    steps_.tags_moved = burst.issued() + words_to_come_ +
                        burst.time_for(words + static_cast<Cycle>(between / request_.word_bytes));
  }
}

inline void ReadAttribution::add_segment(const UnitBuffer& segment, const Checks& checks,
                                         const SegmentDelivery& delivery) {
  const Unit& unit = segment.unit;
  const Cycle behind = delivery.words_behind;
  const auto raise = [](Cycle& step, Cycle cycle) { step = std::max(step, cycle); };
  if (!rules_.overlaps) raise(steps_.fetched_in_series, checks.fetched + behind);
  if (plan_.shape.needs_unique_counters) raise(steps_.counters_ready, unit.counters_ready + behind);
  if (delivery.cipher_ends_read != 0) {
    raise(steps_.decrypted, delivery.cipher_ends_read);
  } else {
    const Cycle other_words = words_in(delivery.part, request_.word_bytes) - 1;
    raise(steps_.decrypted, unit.plaintext_ready.first + behind);
    raise(steps_.decrypted, unit.plaintext_ready.last + behind - other_words);
  }
  if (plan_.shape.tag_bytes != 0 || plan_.shape.cipher_checks) {
    raise(steps_.tags_checked, checks.tag_checked.last + behind);
  }
  raise(steps_.released, delivery.ends_read);
}

inline void ReadAttribution::end_burst() {
  // A step that ends after the words are released has delayed nothing further.
  const auto charge = [&](Cycle step, Cause cause) {
    ledger_.charge_until(std::min(step, steps_.released), cause);
  };
  charge(steps_.port_free, port_cause_);
  charge(steps_.counters_fetched, &Waits::counter);
  charge(steps_.nodes_fetched, &Waits::tree);
  charge(steps_.tags_moved, &Waits::tag);
  charge(steps_.fetched_in_series, ledger_.cipher_cause);
  charge(steps_.counters_ready, &Waits::counter);
  charge(steps_.decrypted, ledger_.cipher_cause);
  charge(steps_.tags_checked, &Waits::tag);
  charge(steps_.released, last_cause());
}

}  // namespace sealsim::protection
