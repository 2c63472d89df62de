#include "cpu/common/retirement_watch.hpp"

#include <utility>

#include "cpu/common/processor_core.hpp"

namespace sealsim {

void RetirementWatch::when_retired(Address pc, std::function<void(Cycle)> action) {
  pcs_.push_back({pc, std::move(action)});
  core_.watch.add_place(pc);
  has_questions_ = true;
}

void RetirementWatch::count_before(Cycle cycle, std::function<void(RetiredCounts)> action) {
  core_.run_ahead.recall();
  const auto awaited = cycles_.insert(cycles_.end(), {cycle});
  has_questions_ = true;
  core_.region_marks.add(cycle, [this, awaited, action = std::move(action)] {
    const RetiredCounts now = core_.retired_counts();
    const RetiredCounts overrun = awaited->overrun;
    cycles_.erase(awaited);
    has_questions_ = !pcs_.empty() || !cycles_.empty();
    action({now.instructions - overrun.instructions, now.stores - overrun.stores});
  });
}

bool RetirementWatch::answer(Address pc, Cycle at, bool is_store) {
  for (AwaitedCycle& awaited : cycles_) {
    if (at < awaited.cycle) continue;
    ++awaited.overrun.instructions;
    if (is_store) ++awaited.overrun.stores;
  }
  for (const AwaitedPc& awaited : pcs_) {
    if (awaited.pc != pc) continue;
    awaited.action(at);
    core_.watch.remove_place(pc);
  }
  if (std::erase_if(pcs_, [pc](const AwaitedPc& awaited) { return awaited.pc == pc; }) == 0) {
    return false;
  }
  has_questions_ = !pcs_.empty() || !cycles_.empty();
  return true;
}

}  // namespace sealsim
