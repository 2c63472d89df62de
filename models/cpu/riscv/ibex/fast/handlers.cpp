#include "cpu/riscv/ibex/fast/handlers.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "cpu/riscv/host/watched_instruction.hpp"

namespace sealsim::riscv::ibex {
namespace {

constexpr unsigned not_replayed = 2;

std::uint32_t ram_offset(std::uint32_t address) {
  return address - static_cast<std::uint32_t>(FlatRam::range.base);
}

[[gnu::noinline]] bool pmp_allows(const ReplayContext& context, Op op, std::uint32_t address) {
  const Pmp::Access access = is_load(op) ? Pmp::Access::read : Pmp::Access::write;
  return context.pmp->allows(address, access, context.data_privilege) &&
         context.pmp->allows(address + access_bytes(op) - 1, access, context.data_privilege);
}

// Each of these folds to a few host instructions for a known op.

[[gnu::always_inline]] inline bool fits_flat_ram(Op op, const ReplayContext& context,
                                                 std::uint32_t address) {
  const std::uint32_t first = ram_offset(address);
  const std::uint32_t last = first + access_bytes(op) - 1;
  return first <= FlatRam::range.size - access_bytes(op) &&
         (is_load(op) ||
          std::max(context.uses[first / 4], context.uses[last / 4]) < WordUse::fetched);
}

/// Outcome::variant, or `not_replayed`.
[[gnu::always_inline]] inline unsigned variant_of(Op op, bool is_flat, const ReplayContext& context,
                                                  const Instruction& in) {
  const Registers& registers = context.registers;
  if (is_branch(op)) return is_taken(op, registers[in.rs1], registers[in.rs2]) ? 1 : 0;
  if (is_divide(op)) return registers[in.rs2] == 0 ? 1 : 0;
  if (!is_load(op) && !is_store(op)) return op <= Op::jalr ? 0 : not_replayed;

  const std::uint32_t address = context.address_of(in);
  const bool is_split = (address % 4) + access_bytes(op) > 4;
  if (is_flat ? !fits_flat_ram(op, context, address) : is_split) return not_replayed;
  if (context.pmp != nullptr && !pmp_allows(context, op, address)) return not_replayed;
  return is_split ? 1 : 0;
}

[[gnu::always_inline]] inline const Transition* transition_for(Op op, const ReplayContext& context,
                                                               StateNode& node, unsigned variant) {
  if (op == Op::jalr)
    return context.graph.find_jump(node, context.address_of(node.instruction) & ~1U);
  // The empty asm keeps this a branch, which the host predicts, and not a load that has to wait
  // for the variant.
  if (variant != 0) {
    asm volatile("");
    return node.transitions[1];
  }
  return node.transitions[0];
}

[[gnu::always_inline]] inline void write_result(Op op, Registers& registers,
                                                const StateNode& node) {
  const Instruction& in = node.instruction;
  const auto immediate = static_cast<Value>(in.immediate);
  if (is_arithmetic(op)) {
    registers[in.rd] = compute(op, registers[in.rs1], registers[in.rs2] | immediate);
  } else if (op == Op::auipc) {
    registers[in.rd] = widen(node.pc + immediate);
  } else if (op == Op::jal || op == Op::jalr) {
    registers[in.rd] = widen(node.return_address);
  }
}

[[gnu::always_inline]] inline void access_flat_ram(Op op, ReplayContext& context,
                                                   const Instruction& in) {
  std::uint8_t* const bytes = context.ram + ram_offset(context.address_of(in));
  if (is_load(op)) {
    context.registers[in.rd] = loaded_value(op, bytes);
  } else {
    std::memcpy(bytes, &context.registers[in.rs2], access_bytes(op));
  }
}

template <Op op, bool is_flat>
const Transition* handle(ReplayContext& context, StateNode& node) {
  const unsigned variant = variant_of(op, is_flat, context, node.instruction);
  if (variant == not_replayed) return nullptr;
  const Transition* const taken = context.first_allowed(transition_for(op, context, node, variant));
  if (taken == nullptr) return nullptr;
  if (is_load(op) || is_store(op)) {
    if (is_flat) access_flat_ram(op, context, node.instruction);
  } else if (is_flat || (taken->has_result && !taken->transfers.any())) {
    write_result(op, context.registers, node);
    context.note_if_jump(op, node, *taken);
  }
  return taken;
}

/// All operations after the stores are left to the pipeline, and so share one handler.
template <bool is_flat>
constexpr auto handlers = []<std::size_t... op>(std::index_sequence<op...>) {
  return std::array{handle<std::min(static_cast<Op>(op), Op::lr), is_flat>...};
}
(std::make_index_sequence<op_count>());

StateNode::Handler handler_by_op(const ReplayContext& context, Op op) {
  return (context.ram != nullptr ? handlers<true> : handlers<false>)[static_cast<std::size_t>(op)];
}

bool runs_into_heap(const ReplayContext& context, const Instruction& in) {
  return context.stack.crosses_heap_end(low_unsigned(context.registers[stack_pointer_register]),
                                        as_signed(stack_step(in, context.registers)));
}

const Transition* handle_stack_frame(ReplayContext& context, StateNode& node) {
  if (runs_into_heap(context, node.instruction)) return nullptr;
  return handler_by_op(context, node.instruction.op)(context, node);
}

}  // namespace

StateNode::Handler handler_for(const ReplayContext& context, const Instruction& in) {
  return context.stack.is_active() && may_lower_stack(in) ? handle_stack_frame
                                                          : handler_by_op(context, in.op);
}

const Transition* leave_to_pipeline(ReplayContext& /*context*/, StateNode& /*node*/) {
  return nullptr;
}

std::optional<Outcome> outcome_of(const ReplayContext& context, const Instruction& in) {
  const unsigned variant = variant_of(in.op, context.ram != nullptr, context, in);
  if (variant == not_replayed) return std::nullopt;
  return Outcome{variant, in.op == Op::jalr ? context.address_of(in) & ~1U : 0};
}

void write_result(ReplayContext& context, const StateNode& node) {
  write_result(node.instruction.op, context.registers, node);
}

}  // namespace sealsim::riscv::ibex
