// Charges a write's delay to its causes.
#pragma once

#include "protection/schedule/attribution.hpp"
#include "protection/schedule/burst_reader.hpp"
#include "protection/schedule/burst_writer.hpp"

namespace sealsim::protection {

/// Until a burst is issued, Ledger::mark is the cycle in which it would have been issued but for
/// the delays charged so far. Only the burst's first segment can delay its start, so only that
/// one's steps are charged.
class WriteAttribution {
 public:
  WriteAttribution(const RegionPlan& plan, Waits& waits, Cycle requested)
      : plan_(plan), ledger_(plan, waits) {
    ledger_.mark = requested;
  }

  /// `busy_with` is what has kept the port, if its last transfer does not tell.
  void begin_segment(bool leads_burst, const PortState& port, Cause busy_with = nullptr);
  /// The segment was read first, to merge a smaller write into it.
  void add_merge(Cycle read_issued, const Unit& unit, const Checks& checks);
  void add_counters(Cycle asked, Cycle ready);
  void add_seal(const SealTimes& times);
  /// `words` of the write were in the burst, and the last is acknowledged in cycle `last_word`.
  void end_burst(const PortState& port, const StoredBurst& burst, Cycle words, Cycle last_word);
  void add_reencryption(Cycle last_word);

 private:
  void charge_lead(Cycle cycle, Cause cause) {
    if (leads_burst_) ledger_.charge_until(cycle, cause);
  }

  const RegionPlan& plan_;
  Ledger ledger_;
  bool leads_burst_ = true;
  bool is_first_burst_ = true;
};

}  // namespace sealsim::protection
