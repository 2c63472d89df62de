#include "cpu/riscv/ibex/profile_reporter.hpp"

namespace sealsim::riscv::ibex {

void ProfileReporter::report_stall(Stall cause, Cycle cycles, const Waits& waits) {
  if (cause == Stall::fetch) begin_instruction();
  profile_.stall(cause == Stall::data ? access_.site() : profile_.site, cause, cycles, waits);
}

void ProfileReporter::report_data_stalls(const StateNode& node, const Transition& taken,
                                         std::uint32_t address) {
  const Cycle earlier = node.wait_for_earlier_access();
  profile_.stall(access_.site(), Stall::data, earlier);
  if (is_load(node.instruction.op) || is_store(node.instruction.op))
    access_ = {node.pc, stack_pointer(), address};
  profile_.stall(access_.site(), Stall::data, taken.count(Event::data_stall) - earlier);
}

}  // namespace sealsim::riscv::ibex
