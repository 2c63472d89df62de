#include "protection/schedule/write_attribution.hpp"

namespace sealsim::protection {

void WriteAttribution::begin_segment(bool leads_burst, const PortState& port, Cause busy_with) {
  leads_burst_ = leads_burst;
  charge_lead(port.free_at, busy_with != nullptr ? busy_with : port.cause(ledger_.cipher_cause));
}

void WriteAttribution::add_merge(Cycle read_issued, const Unit& unit, const Checks& checks) {
  charge_lead(read_issued, &Waits::counter);
  charge_lead(unit.plaintext_ready.last, ledger_.cipher_cause);
  charge_lead(checks.tag_checked.last, &Waits::tag);
  charge_lead(checks.tree_checked, &Waits::tree);
}

void WriteAttribution::add_counters(Cycle asked, Cycle ready) {
  charge_lead(asked, ledger_.cipher_cause);
  charge_lead(ready, &Waits::counter);
}

void WriteAttribution::add_seal(const SealTimes& times) {
  charge_lead(times.enciphered, ledger_.cipher_cause);
  if (plan_.tags_travel_with_data()) charge_lead(times.complete, &Waits::tag);
}

void WriteAttribution::end_burst(const PortState& port, const StoredBurst& burst, Cycle words,
                                 Cycle last_word) {
  const OffChipBurst& data = burst.data;
  const Cause size_cause =
      plan_.stride > plan_.shape.unit_bytes ? &Waits::tag : ledger_.cipher_cause;
  // Later segments may have used the port for their counters or their old contents.
  if (!leads_burst_) ledger_.charge_until(port.free_at, port.cause(ledger_.cipher_cause));
  ledger_.charge_until(data.issued(), plan_.has_tree() ? &Waits::tree : size_cause);

  // A later burst pays the memory's first-word time again, which one unbroken burst would not.
  ledger_.mark += data.time_for(words);
  if (!is_first_burst_) ledger_.mark -= data.response.first_word - data.issued();
  is_first_burst_ = false;
  ledger_.charge_until(data.response.last_word, size_cause);

  Cause pause_cause = &Waits::tree;
  if (burst.late.may_leave == burst.late.complete) pause_cause = &Waits::tag;
  if (burst.late.may_leave == burst.late.enciphered) pause_cause = ledger_.cipher_cause;
  ledger_.charge_until(burst.data_stored, pause_cause);
  ledger_.charge_until(burst.tags_stored, &Waits::tag);
  ledger_.charge_until(burst.done, &Waits::tree);
  ledger_.mark = last_word + 1;
}

void WriteAttribution::add_reencryption(Cycle last_word) {
  ledger_.charge_until(last_word + 1, &Waits::counter);
}

}  // namespace sealsim::protection
