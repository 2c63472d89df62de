// What the pipeline does for a debugger.
#include "cpu/or1200/pipeline/pipeline.hpp"

namespace sealsim::or1200 {

std::uint32_t Pipeline::next_pc() const {
  if (stepper_ && stepper_->is_running()) return stepper_->next_pc();
  return stages_.oldest_pc().value_or(exceptions_.is_redirecting(now_) ? exceptions_.vector()
                                                                       : fetch_.address());
}

void Pipeline::set_next_pc(std::uint32_t pc) {
  exceptions_.redirect(pc, now_ - 1);
  machine_.profile.cancel_jump();
  empty_stages();
  stages_.fetch_waits_for_access = false;
}

void Pipeline::stop_for_debugger() {
  DebugControl& debug = machine_.core.debug;
  while (!stages_.execute.is_bubble()) {
    const Op op = stages_.execute.op();
    const NextInstruction next{
        .pc = stages_.execute.pc,
        .retired_before = machine_.core.retired(),
        .data = {effective_address(stages_.execute.instruction, machine_.regs), access_bytes(op)},
        .reads = is_load(op),
        .writes = is_store(op)};
    if (!debug.is_due(next)) return;
    debug.stop(next, now_);
    account_.look_ahead();
  }
}

}  // namespace sealsim::or1200
