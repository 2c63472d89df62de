#include "cpu/common/cycle_account.hpp"

#include <utility>

namespace sealsim {

bool CycleAccount::synchronise(Cycle cycle, Cycle now) {
  const bool reached = simulation_.reach(cycle);
  core_.region_marks.pass(now);
  if (reached) release_before(now);
  look_ahead();
  return reached;
}

void CycleAccount::hold(Cycle from, Cycle end, std::optional<Stall> cause, const Waits& waits) {
  held_.push_back({from, end, cause, waits, profile.site});
}

void CycleAccount::hold_stall(Cycle from, Cycle end, Stall cause, Waits& waits) {
  Waits others = waits;
  CpiStack{}.add(cause, end - from, waits);
  // The bus's share comes first in time, since nothing else happens until the bus is granted.
  const Cycle granted = from + (std::exchange(others.bus, 0) - waits.bus);
  if (granted > from) hold(from, granted, cause, {.bus = granted - from});
  if (end > granted) hold(granted, end, cause, others);
}

void CycleAccount::release_before(Cycle end) {
  for (; !held_.empty() && held_.front().from < end; held_.erase(held_.begin())) {
    HeldCycles& first = held_.front();
    const Cycle cycles = std::min(first.end, end) - first.from;
    if (first.cause) {
      if (profile.is_on()) profile.stall(first.site, *first.cause, cycles, first.waits);
      stack().add(*first.cause, cycles, first.waits);
    } else {
      if (profile.is_on()) profile.progress(first.site, cycles);
      stack().add_base(cycles);
    }
    first.from += cycles;
    if (first.from < first.end) return;
  }
}

}  // namespace sealsim
