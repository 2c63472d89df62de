// Describes OR1K instructions to a ProgramWatch.
#pragma once

#include <cstdint>
#include <optional>

#include "cpu/or1200/pipeline/machine.hpp"

namespace sealsim::or1200 {

/// Whether the instruction may make a stack frame.
constexpr bool may_lower_stack(const Instruction& in) {
  if (in.d != stack_pointer_register || in.a != in.d) return false;
  return in.op == Op::add || in.op == Op::sub ||
         (in.op == Op::addi && static_cast<std::int32_t>(in.immediate) < 0);
}

/// What such an instruction adds to the stack pointer.
constexpr std::int32_t stack_step(const Instruction& in, const Registers& regs) {
  const std::uint32_t operand = in.op == Op::addi ? in.immediate : regs.gpr[in.b];
  return static_cast<std::int32_t>(in.op == Op::sub ? -operand : operand);
}

inline bool crosses_heap_end(const ProgramWatch& watch, const Instruction& in,
                             const Registers& regs) {
  return may_lower_stack(in) &&
         watch.stack().crosses_heap_end(regs.gpr[in.a], stack_step(in, regs));
}

/// Whether the instruction, which is about to execute, has to be left to Pipeline::cycle.
inline bool is_watched(const Machine& machine, const Slot& slot) {
  const ProgramWatch& watch = machine.core.watch;
  return crosses_heap_end(watch, slot.instruction, machine.regs) ||
         (watch.covers(slot.pc) && !slot.is_bubble());
}

/// What the ProgramWatch is told of an instruction for which is_watched() holds.
inline WatchedInstruction watched_instruction(Machine& machine, const Slot& slot) {
  const Instruction& in = slot.instruction;
  const Registers& regs = machine.regs;
  WatchedInstruction watched{slot.pc, regs.gpr[stack_pointer_register]};
  if (is_store(in.op)) watched.store = {effective_address(in, regs), regs.gpr[in.b]};
  if (!may_lower_stack(in)) return watched;
  // After l.movhi, the addition only completes the address of a new stack.
  const Instruction before = decode(machine.peek(slot.pc - 4));
  if (before.op != Op::movhi || before.d != stack_pointer_register) {
    watched.stack_step = stack_step(in, regs);
  }
  return watched;
}

}  // namespace sealsim::or1200
