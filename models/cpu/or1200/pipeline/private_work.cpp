// What the pipeline does while it runs ahead of other masters. See RunAhead.
#include <algorithm>

#include "cpu/or1200/pipeline/pipeline.hpp"
#include "cpu/or1200/pipeline/watched_instruction.hpp"

namespace sealsim::or1200 {

void Pipeline::include_state(Checkpoint& checkpoint) {
  checkpoint.include(machine_.regs, now_, stages_, step_, product_ready_at_, accumulate_retired_);
  machine_.system.interrupt_controller().include_in(checkpoint);
  fetch_.include_in(checkpoint);
  data_.include_in(checkpoint);
}

Cycle Pipeline::private_until() {
  constexpr std::uint32_t mode_bits =
      Mode::fetch_cache | Mode::fetch_mmu | Mode::data_mmu | Mode::overflow_traps;
  if ((machine_.system.mode().bits & mode_bits) != Mode::fetch_cache ||
      exceptions_.awaits_handler() || exceptions_.holds_fetch() || !next_cycle_is_private()) {
    return 0;
  }
  return std::min({machine_.system.next_interrupt(), exceptions_.alarm_due(),
                   loop_watch_.next_look(), data_.next_transfer()});
}

bool Pipeline::next_cycle_is_private() {
  const Slot& slot = stages_.execute;
  if (fetch_.bus().is_transferring() || data_.next_transfer() <= now_ ||
      data_.fault() != Exception::none || early_exception() != Exception::none ||
      is_watched(machine_, slot)) {
    return false;
  }
  const Op op = slot.op();
  if (is_access(op)) {
    // A miss is not begun, so that the stepper can take the whole of it.
    const std::uint32_t address = effective_address(slot.instruction, machine_.regs);
    return address % access_bytes(op) == 0 &&
           (step_.begun || machine_.core.data_route.cache->probe(address) != nullptr);
  }
  // A word of zero may be empty memory, which ends the run.
  if (is_branch(op)) return op != Op::rfe && slot.word != 0;
  return is_arithmetic(op) || slot.is_bubble();
}

Cycle Pipeline::run_without_transfers(Cycle limit, bool is_known_private) {
  while (now_ < limit) {
    if (!step_.begun && stepper_)
      take_short_cuts(*stepper_, InstructionStepper::Transfers::forbidden);
    if (now_ >= limit || !(is_known_private || next_cycle_is_private())) break;
    cycle();
  }
  return now_;
}

}  // namespace sealsim::or1200
