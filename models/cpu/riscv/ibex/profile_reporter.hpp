// Says which instruction pays for each of Ibex's cycles, whether they are simulated or replayed.
#pragma once

#include <cstdint>

#include "cpu/common/inspect/profile_stream.hpp"
#include "cpu/riscv/host/watched_instruction.hpp"
#include "cpu/riscv/ibex/fast/state_graph.hpp"
#include "cpu/riscv/ibex/pipeline/pipeline.hpp"
#include "cpu/riscv/inspect/instruction_facts.hpp"

namespace sealsim::riscv::ibex {

/// A cycle belongs to the instruction that was accepted last, except that a stall on a fetch
/// belongs to the one that comes next, and a stall on data to the latest load or store.
class ProfileReporter {
 public:
  /// The latest load or store to start.
  struct Access {
    std::uint32_t pc = 0;
    std::uint32_t stack_pointer = 0;
    std::uint32_t address = 0;

    [[nodiscard]] ChargeSite site() const { return {pc, stack_pointer, address}; }
  };

  ProfileReporter(ProfileStream& profile, const Pipeline& pipeline)
      : profile_(profile), pipeline_(pipeline) {}

  [[nodiscard]] bool is_on() const { return profile_.is_on(); }
  // For translated code, which does what report_replayed does.
  [[nodiscard]] ProfileStream& stream() const { return profile_; }
  [[nodiscard]] const Access& access() const { return access_; }

  /// What follows belongs to the instruction in the execute stage, or else the next to get there.
  void begin_instruction() { profile_.begin(pipeline_.pc(), stack_pointer()); }
  /// For a load or store that the pipeline has started.
  void note_access() {
    access_ = {pipeline_.access_pc(), stack_pointer(), pipeline_.access().address()};
  }
  void report_stall(Stall cause, Cycle cycles, const Waits& waits);

  /// For an instruction that has been replayed. `address` is that of its data, if it has any.
  void report_replayed(const StateNode& node, const Transition& taken, std::uint32_t address) {
    const auto count = [&taken](Event event) { return Cycle{taken.count(event)}; };
    if (count(Event::data_stall) != 0) [[unlikely]] {
      report_data_stalls(node, taken, address);
    } else if (is_load(node.instruction.op) || is_store(node.instruction.op)) {
      access_ = {node.pc, stack_pointer(), address};
    }
    profile_.make_room();
    if (count(Event::retired) != 0) [[likely]] {
      profile_.append_retired(node.pc, count(Event::execute_stall),
                              count(Event::branch_stall) - taken.late_bubbles);
      profile_.append_stall(node.pc, Stall::branch, taken.late_bubbles);
    } else {  // A step of Zcmp before its last.
      profile_.append_stall(node.pc, Stall::execute, count(Event::execute_stall));
      profile_.append_stall(node.pc, Stall::branch, count(Event::branch_stall));
    }
    if (is_jump(node.instruction.op)) {
      profile_.jump(kind_of_jump(node.instruction), node.pc, taken.next->pc,
                    node.return_address - node.pc);
      profile_.append_jump(stack_pointer());
    }
    profile_.append_stall(taken.next->pc, Stall::fetch, count(Event::fetch_stall));
  }

 private:
  [[nodiscard]] std::uint32_t stack_pointer() const {
    return low_unsigned(pipeline_.registers[stack_pointer_register]);
  }
  void report_data_stalls(const StateNode& node, const Transition& taken, std::uint32_t address);

  ProfileStream& profile_;
  const Pipeline& pipeline_;
  Access access_;
};

}  // namespace sealsim::riscv::ibex
