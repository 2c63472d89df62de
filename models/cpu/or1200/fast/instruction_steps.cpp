#include "cpu/or1200/fast/instruction_steps.hpp"

#include <array>
#include <bit>
#include <cstdint>
#include <ranges>
#include <utility>

namespace sealsim::or1200 {
namespace {

using translate::Compute;
using translate::constant;
using translate::Operand;
using translate::Operation;
using translate::Relation;
using translate::variable;
using translate::Width;

Operand pointer_to(const void* object) { return constant(std::bit_cast<std::uintptr_t>(object)); }

/// For the instructions that are too rare to deserve steps of their own.
std::uint64_t interpret(std::uint64_t instruction, std::uint64_t registers,
                        std::uint64_t /*unused*/) noexcept {
  const Instruction& in = *std::bit_cast<const Instruction*>(std::uintptr_t{instruction});
  compute(in.op, in, *std::bit_cast<Registers*>(std::uintptr_t{registers}));
  return 0;
}

translate::Compare comparison(const Instruction& in, const Registers& regs) {
  using enum Relation;
  // In the order of Op, from l.sfeq and again from l.sfeqi.
  constexpr std::array relations{equal,
                                 not_equal,
                                 greater_unsigned,
                                 not_less_unsigned,
                                 less_unsigned,
                                 not_greater_unsigned,
                                 greater_signed,
                                 not_less_signed,
                                 less_signed,
                                 not_greater_signed};
  const Relation relation = relations[(index_of(in.op) - index_of(Op::sfeq)) % relations.size()];
  const Operand b = in.op >= Op::sfeqi ? constant(in.immediate) : variable(regs.gpr[in.b]);
  return {variable(regs.flag), {relation, Width::word, variable(regs.gpr[in.a]), b}};
}

}  // namespace

translate::Step computation_step(const Instruction& in, Registers& regs) {
  if (in.op >= Op::sfeq && in.op <= Op::sflesi) return comparison(in, regs);

  using enum Operation;
  const Operand d = variable(regs.gpr[in.d]);
  const Operand a = variable(regs.gpr[in.a]);
  const Operand b = variable(regs.gpr[in.b]);
  const Operand i = constant(in.immediate);
  const Operand carry = variable(regs.carry);
  const Operand overflow = variable(regs.overflow);
  constexpr Width word = Width::word;
  // clang-format off
  switch (in.op) {
    case Op::movhi: return Compute{move, word, d, constant(in.immediate << 16U)};
    case Op::add:   return Compute{add, word, d, a, b, carry, overflow};
    case Op::addi:  return Compute{add, word, d, a, i, carry, overflow};
    case Op::sub:   return Compute{subtract, word, d, a, b, carry, overflow};
    case Op::and_:  return Compute{bit_and, word, d, a, b};
    case Op::andi:  return Compute{bit_and, word, d, a, i};
    case Op::or_:   return Compute{bit_or, word, d, a, b};
    case Op::ori:   return Compute{bit_or, word, d, a, i};
    case Op::xor_:  return Compute{bit_xor, word, d, a, b};
    case Op::xori:  return Compute{bit_xor, word, d, a, i};
    case Op::sll:   return Compute{shift_left, word, d, a, b};
    case Op::slli:  return Compute{shift_left, word, d, a, i};
    case Op::srl:   return Compute{shift_right, word, d, a, b};
    case Op::srli:  return Compute{shift_right, word, d, a, i};
    case Op::sra:   return Compute{shift_right_signed, word, d, a, b};
    case Op::srai:  return Compute{shift_right_signed, word, d, a, i};
    case Op::ror:   return Compute{rotate_right, word, d, a, b};
    case Op::rori:  return Compute{rotate_right, word, d, a, i};
    case Op::exths: return Compute{sign_extend_halfword, word, d, a};
    case Op::extbs: return Compute{sign_extend_byte, word, d, a};
    case Op::exthz: return Compute{bit_and, word, d, a, constant(0xffff)};
    case Op::extbz: return Compute{bit_and, word, d, a, constant(0xff)};
    case Op::mul:   return Compute{multiply, word, d, a, b, std::nullopt, overflow};
    case Op::muli:  return Compute{multiply, word, d, a, i, std::nullopt, overflow};
    case Op::cmov:  return translate::Select{d, taken_condition(Op::bf, regs), a, b};
    default:        return translate::Call{&interpret, {pointer_to(&in), pointer_to(&regs)}};
  }
  // clang-format on
}

translate::Step access_step(const Instruction& in, Registers& regs,
                            const translate::Exit& unless_hit) {
  using enum translate::Access::Kind;
  const bool is_signed = in.op == Op::lbs || in.op == Op::lhs;
  const auto load = is_signed ? load_signed : load_unsigned;
  return translate::Access{.kind = is_store(in.op) ? store : load,
                           .bytes = static_cast<std::uint8_t>(access_bytes(in.op)),
                           .value = variable(regs.gpr[is_store(in.op) ? in.b : in.d]),
                           .base = variable(regs.gpr[in.a]),
                           .offset = static_cast<std::int32_t>(in.immediate),
                           .unless_hit = unless_hit};
}

translate::Condition taken_condition(Op op, const Registers& regs) {
  return {op == Op::bf ? Relation::not_equal : Relation::equal, Width::word, variable(regs.flag),
          constant(0)};
}

void drop_dead_flags(std::vector<translate::Step>& steps) {
  bool carry_is_seen = true;
  bool overflow_is_seen = true;
  for (translate::Step& step : std::views::reverse(steps)) {
    if (auto* const compute = std::get_if<Compute>(&step)) {
      if (compute->carry && !std::exchange(carry_is_seen, false)) compute->carry.reset();
      if (compute->signed_overflow && !std::exchange(overflow_is_seen, false))
        compute->signed_overflow.reset();
    } else if (!std::holds_alternative<translate::Compare>(step) &&
               !std::holds_alternative<translate::Select>(step) &&
               !std::holds_alternative<translate::Report>(step)) {
      carry_is_seen = overflow_is_seen = true;
    }
  }
}

}  // namespace sealsim::or1200
