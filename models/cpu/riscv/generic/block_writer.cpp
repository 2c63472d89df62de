#include "cpu/riscv/generic/block_writer.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "cpu/riscv/isa/extension_semantics.hpp"

namespace sealsim::riscv {
namespace {

using translate::address_constant;
using translate::Call;
using translate::Compute;
using translate::Condition;
using translate::constant;
using translate::ExitIf;
using translate::Operand;
using translate::Operation;
using translate::Reason;
using translate::Relation;
using translate::temporary;
using translate::variable;
using translate::Width;

/// A block of this length ends at the next multiple of `meeting_bytes`. Blocks that begin at
/// different places in the same code, as after misses, then share their successors.
constexpr unsigned long_block = 24;
constexpr Address meeting_bytes = 128;
/// A loop is unrolled until its block has so many instructions.
constexpr unsigned unrolled_block = 16;

BranchPredictor& predictor_at(Value address) { return *std::bit_cast<BranchPredictor*>(address); }

Value predict_return(Value predictor, Value /*pc*/, Value target) noexcept {
  return predictor_at(predictor).foresees_return(target) ? 1 : 0;
}

Value predict_target(Value predictor, Value pc, Value target) noexcept {
  return predictor_at(predictor).foresees_target(pc, target) ? 1 : 0;
}

Value note_call(Value predictor, Value next, Value /*unused*/) noexcept {
  predictor_at(predictor).push_return(next);
  return 0;
}

/// The cycles that a division takes beyond the least. The op is in the low byte.
Value extra_divide_cycles(Value a, Value b, Value op_and_longest) noexcept {
  const auto longest = static_cast<Cycle>(op_and_longest >> 8U);
  return static_cast<Value>(early_divide_cycles(static_cast<Op>(op_and_longest), a, b, longest) -
                            std::min(longest, divide_setup_cycles));
}

/// Two bits for each value of `2 * counter + taken`: the counter's next value.
constexpr Value training_table = [] {
  Value table = 0;
  for (unsigned index = 0; index < 8; ++index) {
    const auto counter = static_cast<std::int16_t>(index / 2);
    table |= static_cast<Value>(BranchPredictor::trained(counter, index % 2 != 0)) << (2 * index);
  }
  return table;
}();

}  // namespace

BlockWriter::BlockWriter(const Context& context, translate::Position start)
    : context_(context),
      steps_(block_, path_.regs, path_.xlen, &path_.float_status),
      start_pc_(start.pc),
      pc_(start.pc) {
  context.states.apply(start.timing_state, 0, scoreboard_);
}

std::optional<translate::Block> BlockWriter::write() && {
  for (Address previous = pc_;;) {
    const bool meets_others =
        tally_[tallied::retired] >= long_block && pc_ / meeting_bytes != previous / meeting_bytes;
    Decoded& entry = path_.code.at(pc_);
    if (meets_others || !path_.decode_cached(entry, context_.now)) {
      if (tally_[tallied::retired] == 0) return std::nullopt;
      block_.end = here(std::nullopt);
      break;
    }
    previous = pc_;
    if (!add_instruction(entry)) break;
  }
  return std::move(block_);
}

translate::Exit BlockWriter::here(std::optional<Reason> stop) {
  Exit exit{{pc_, context_.states.number_of(scoreboard_, now_)}, now_, tally_, stop};
  if (is_profiled() && now_ != due_) {
    exit.reports.push_back({{.pc = pc_,
                             .cycles = static_cast<std::uint32_t>(now_ - due_),
                             .kind = ProfileEvent::Kind::stall,
                             .cause = Stall::execute}});
  }
  return exit;
}

translate::Report BlockWriter::retirement(Cycle next, Cycle bubbles) const {
  return {{.pc = pc_,
           .cycles = static_cast<std::uint32_t>(next - due_ - 1 - bubbles),
           .bubbles = static_cast<std::uint32_t>(bubbles)}};
}

translate::Exit BlockWriter::resolved(Address to, bool taken, bool foreseen) {
  const Cycle bubbles = pipeline_.bubbles_after(taken, foreseen);
  const Cycle end = now_ + 1 + bubbles;
  Exit exit{{to, context_.states.number_of(scoreboard_, end)}, end, tally_};
  exit.tally[tallied::bubbles] += static_cast<std::uint16_t>(bubbles);
  if (!foreseen) ++exit.tally[tallied::mispredictions];
  if (is_profiled()) exit.reports.push_back(retirement(end, bubbles));
  return exit;
}

bool BlockWriter::add_instruction(const Decoded& entry) {
  const Instruction& in = entry.instruction;
  const unsigned length = length_of(entry.word);
  const Address next = (pc_ + length) & path_.address_mask;
  for (unsigned done = 0; done < length; done += 2) add_fetch((pc_ + done) & path_.address_mask);

  now_ = std::max(now_, scoreboard_.operands_ready(in));
  if (!is_translatable(entry)) {
    block_.end = here(Reason::unusual);
    return false;
  }
  add_guards(in);
  if (is_branch(in.op)) return add_branch(in, next, path_.target_of(entry));
  if (is_jump(in.op)) {
    add_jump(in, next, path_.target_of(entry));
    return false;
  }
  const Cycle end = is_load(in.op) || is_store(in.op) ? add_access(in) : add_computation(in);
  count_retired();
  if (is_profiled()) block_.steps.emplace_back(retirement(end, 0));
  due_ = now_ = end;
  pc_ = next;
  return true;
}

void BlockWriter::add_fetch(Address address) {
  if (path_.coupled.find(address) != nullptr) {
    context_.coupled_code.insert(address / CoupledPort::block_bytes);
    return;
  }
  CachePort::Line& line = *path_.fetch_cache->probe(address);
  CachePort::Line* const* const holder = context_.lines.depend_on(line, {address, 2});
  if (std::ranges::find(entered_, &line) != entered_.end()) return;
  if (path_.fetch_cache->geometry().tracks_use) entered_.clear();
  entered_.push_back(&line);
  block_.steps.emplace_back(translate::EnterLine{holder, here(Reason::code_absent)});
}

bool BlockWriter::is_translatable(const Decoded& entry) {
  const Instruction& in = entry.instruction;
  const ProgramWatch& watch = path_.core.watch;
  if (watch.covers(entry.pc) || (path_.fences_wait && is_fence(entry.word))) return false;
  if (watch.stack().is_active() && may_lower_stack(in) && in.rs2 != 0) return false;
  if (is_divide(in.op) && pipeline_.divide_ends_early) {
    // Pending results count from the block's start, which a Delay moves.
    const Cycle soonest = now_ + std::min(pipeline_.divide, divide_setup_cycles);
    return !is_profiled() && context_.states.number_of(scoreboard_, soonest) == TimingStates::idle;
  }
  if (is_float_operation(in.op)) {
    const unsigned rounding = in.float_operands().rounding;
    return rounding < rounding_mode_count || rounding == dynamic_rounding;
  }
  return InstructionSteps::computes(in.op) || (in.op >= Op::jal && in.op <= Op::sd);
}

// No translated instruction can switch floating point off or change the rounding mode.
void BlockWriter::add_guards(const Instruction& in) {
  const auto leave_if = [this](Relation relation, Operand value, Value bound) {
    block_.steps.emplace_back(
        ExitIf{{relation, Width::word, value, constant(bound)}, here(Reason::unusual)});
  };
  const FloatStatus& status = path_.float_status;
  if ((is_float_access(in.op) || is_float_operation(in.op)) &&
      !std::exchange(has_checked_float_state_, true)) {
    leave_if(Relation::equal, variable(status.state), static_cast<Value>(FloatStatus::State::off));
  }
  if (is_float_operation(in.op) && in.float_operands().rounding == dynamic_rounding &&
      !std::exchange(has_checked_rounding_, true)) {
    leave_if(Relation::not_less_unsigned, variable(status.rounding), rounding_mode_count);
  }
  const StackGuard& stack = path_.core.watch.stack();
  if (stack.is_active() && may_lower_stack(in))
    steps_.guard_frame(in, stack.heap_end(), here(Reason::unusual));
}

Cycle BlockWriter::add_computation(const Instruction& in) {
  Cycle next = now_ + 1;
  if (is_divide(in.op) && pipeline_.divide_ends_early) {
    const Cycle least = std::min(pipeline_.divide, divide_setup_cycles);
    const Value op_and_longest =
        static_cast<Value>(pipeline_.divide << 8U) | static_cast<Value>(in.op);
    block_.steps.emplace_back(
        Call{extra_divide_cycles,
             {steps_.read(in.rs1), steps_.read(in.rs2), constant(op_and_longest)},
             temporary(1)});
    block_.steps.emplace_back(translate::Delay{temporary(1), pipeline_.divide - least});
    next = now_ + least;
  } else if (is_divide(in.op)) {
    next = now_ + pipeline_.divide;
  } else if (is_multiply(in.op)) {
    next = now_ + pipeline_.multiply_holds;
  }

  steps_.compute(in, pc_);
  if (is_float_operation(in.op)) {
    next = scoreboard_.issue_float(in, pipeline_, now_);
  } else if (is_integer_extension(in.op)) {
    scoreboard_.set(in.rd, now_ + pipeline_.extensions.of(in.op));
  } else {
    scoreboard_.set(in.rd, is_multiply(in.op) ? now_ + pipeline_.multiply : 0);
  }
  return next;
}

Cycle BlockWriter::add_access(const Instruction& in) {
  steps_.access(in, here(Reason::access));
  ++tally_[is_load(in.op) ? tallied::loads : tallied::stores];
  if (is_load(in.op)) scoreboard_.set(in.rd, now_ + 1 + pipeline_.load_use);
  CachePort* const cache = path_.fetch_cache;
  if (cache != nullptr && cache == path_.data_cache && cache->geometry().tracks_use)
    entered_.clear();
  return now_ + 1;
}

// The block follows a backward branch as if it were taken, and a forward one as if it were not.
bool BlockWriter::add_branch(const Instruction& in, Address next, Address target) {
  count_retired();
  ++tally_[tallied::branches];
  const bool backward = in.immediate < 0;
  bool foreseen = true;
  if (pipeline_.prediction == Prediction::bimodal) {
    add_bimodal_exits(in, next, target, backward);
  } else {
    const Condition taken = steps_.branch_condition(in);
    foreseen = path_.predictor.foresees_branch(pc_, backward, backward);
    block_.steps.emplace_back(ExitIf{backward ? taken.negated() : taken,
                                     resolved(backward ? next : target, !backward, !foreseen)});
  }

  block_.end = resolved(backward ? target : next, backward, foreseen);
  if (backward && (target != start_pc_ || tally_[tallied::retired] >= unrolled_block)) return false;
  pc_ = block_.end.to.pc;
  due_ = now_ = block_.end.cycles;
  block_.steps.insert(block_.steps.end(), block_.end.reports.begin(), block_.end.reports.end());
  tally_ = block_.end.tally;
  return true;
}

void BlockWriter::add_bimodal_exits(const Instruction& in, Address next, Address target,
                                    bool usual) {
  const Operand counter = variable(path_.predictor.counter_of(pc_));
  const Operand shift = temporary(0);  // 4 * counter + 2 * taken
  const Operand part = temporary(1);
  const auto compute = [this](Operation operation, Operand result, Operand a, Operand b) {
    block_.steps.emplace_back(Compute{operation, Width::word, result, a, b});
  };
  block_.steps.emplace_back(translate::Compare{part, steps_.branch_condition(in)});
  compute(Operation::add, shift, counter, counter);
  compute(Operation::add, shift, shift, part);
  compute(Operation::add, shift, shift, shift);
  compute(Operation::shift_right, part, constant(training_table), shift);
  compute(Operation::bit_and, counter, part, constant(3));

  constexpr Value taken_bit = 2;
  constexpr Value predicted_bit = 8;
  compute(Operation::bit_and, shift, shift, constant(taken_bit | predicted_bit));
  for (const bool taken : {!usual, usual}) {
    for (const bool foreseen : {true, false}) {
      if (taken == usual && foreseen) continue;
      const Value bits = (taken ? taken_bit : 0) | (taken == foreseen ? predicted_bit : 0);
      block_.steps.emplace_back(ExitIf{{Relation::equal, Width::word, shift, constant(bits)},
                                       resolved(taken ? target : next, taken, foreseen)});
    }
  }
}

void BlockWriter::add_jump(const Instruction& in, Address next, Address fixed) {
  count_retired();
  const bool is_indirect = in.op == Op::jalr;
  const Operand target = is_indirect ? steps_.indirect_target(in) : constant(fixed);
  const BranchPredictor& predictor = path_.predictor;
  const bool is_predicted = is_indirect && (predictor.is_return(in) || predictor.has_targets());
  const Operand foreseen = temporary(1);
  if (is_predicted) {
    block_.steps.emplace_back(Call{predictor.is_return(in) ? predict_return : predict_target,
                                   {address_constant(&predictor), constant(pc_), target},
                                   foreseen});
  }
  if (predictor.is_call(in))
    block_.steps.emplace_back(Call{note_call, {address_constant(&predictor), constant(next)}});
  steps_.link(in, next);
  scoreboard_.set(in.rd, 0);
  block_.steps.emplace_back(translate::NoteJump{pc_, target});

  const auto exit_for = [&](bool is_foreseen) {
    Exit exit = resolved(fixed, true, is_foreseen);
    if (is_indirect) exit.target = target;
    if (!is_profiled()) return exit;
    const auto length = static_cast<std::uint8_t>(next - pc_);
    exit.reports.push_back({{.pc = pc_, .kind = kind_of_jump(in), .length = length},
                            target,
                            steps_.read(stack_pointer_register)});
    return exit;
  };
  block_.end = exit_for(!is_indirect || is_predicted);
  if (!is_predicted) return;
  block_.steps.emplace_back(
      ExitIf{{Relation::equal, Width::word, foreseen, constant(0)}, exit_for(false)});
}

void BlockWriter::count_retired() {
  ++tally_[tallied::retired];
  if (const CoupledMemory* memory = path_.coupled.find(pc_)) {
    const auto index = static_cast<std::size_t>(memory - path_.coupled.all().data());
    ++tally_[tallied::of_coupled(index) + 2];
  }
}

}  // namespace sealsim::riscv
