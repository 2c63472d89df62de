// What the pipeline holds between two steps.
#pragma once

#include <cstdint>
#include <optional>

#include "cpu/or1200/pipeline/machine.hpp"

namespace sealsim::or1200 {

struct TakenBranch {
  std::uint32_t pc;
  std::uint32_t target;
};

/// Results are forwarded, so the stages behind the execute stage have no effect on timing.
struct Stages {
  Slot execute;
  Slot decode;
  /// A word that arrived before the execute stage was ready to move on (rule F5).
  std::optional<Slot> fetched;
  /// The taken branch whose delay slot has yet to retire.
  std::optional<TakenBranch> branch;
  /// Whether the previous step was a taken branch, which keeps interrupts out (rule X3).
  bool follows_taken_branch = false;
  /// Whether the previous cycle had a load or store ahead of a branch (rule B3).
  bool fetch_waits_for_access = false;

  [[nodiscard]] bool access_precedes_branch() const {
    return is_access(execute.op()) && is_branch(decode.op());
  }

  /// The address of the oldest instruction, if any stage holds one.
  [[nodiscard]] std::optional<std::uint32_t> oldest_pc() const {
    for (const Slot& slot : {execute, decode, fetched.value_or(Slot{})}) {
      if (!slot.is_bubble()) return slot.pc;
    }
    return std::nullopt;
  }
};

/// Makes the profile charge the cycles that follow to the instruction at `pc`.
inline void begin_in_profile(Machine& machine, std::uint32_t pc, bool in_delay_slot) {
  const std::uint32_t stack_pointer = machine.regs.gpr[stack_pointer_register];
  if (in_delay_slot) {
    machine.profile.begin_delay_slot(pc, stack_pointer);
  } else {
    machine.profile.begin(pc, stack_pointer);
  }
}

/// Charges the cycle in which a bubble leaves the execute stage.
inline void charge_bubble(Machine& machine, const Slot& bubble) {
  if (bubble.cause == Stall::fetch) {
    Waits none;
    machine.charge_fetch(bubble.pc, 1, none);
  } else {
    machine.core.account.add(bubble.cause, 1);
  }
}

}  // namespace sealsim::or1200
