#include "cpu/or1200/fast/block_writer.hpp"

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "cpu/or1200/fast/instruction_steps.hpp"
#include "cpu/or1200/pipeline/watched_instruction.hpp"

namespace sealsim::or1200 {
namespace {

using translate::constant;
using translate::Exit;
using translate::Reason;
using translate::Relation;
using translate::variable;
using translate::Width;
using Kind = BlockPosition::Kind;

/// A longer block saves little, and has to be left to the stepper further ahead of a deadline.
constexpr int usual_instructions = 48;
/// Blocks without a jump end only at multiples of this, so that they share their successors.
constexpr std::uint32_t end_alignment = 64;

translate::Tally tally_of(const HitCounts& counts) {
  const auto narrow = [](Cycle count) { return static_cast<std::uint16_t>(count); };
  return {narrow(counts.loads), narrow(counts.stores), narrow(counts.arithmetic_stalls),
          narrow(counts.branch_stalls), narrow(counts.data_stalls)};
}

/// At any position, the two words in the execute and decode stages are in the cache. A block checks
/// the lines of all other words that it looks up. Each add_ function returns whether it goes on.
class BlockWriter {
 public:
  BlockWriter(Machine& machine, DecodedCode& code, BlockPosition start)
      : machine_(machine), code_(code), at_(start), data_cache_free_at_(start.data_wait) {}

  std::optional<translate::Block> write() &&;

 private:
  bool add_taken_branch();
  bool add_in_sequence();
  bool add_branch(const Instruction& in);
  /// Adds the work of an instruction that is no branch, and its time.
  bool add_work(const Instruction& in);
  bool add_frame_check(const Instruction& in);

  /// The exit to the step that is next.
  [[nodiscard]] Exit here(std::optional<Reason> stop = std::nullopt) const {
    return exit_to(at_, stop);
  }
  [[nodiscard]] Exit exit_to(BlockPosition to, std::optional<Reason> stop = std::nullopt) const {
    to.data_wait = data_wait();
    return {.to = to.pack(), .cycles = now_, .tally = tally_of(counts_), .stop = stop};
  }
  [[nodiscard]] Cycle data_wait() const { return std::max<Cycle>(data_cache_free_at_ - now_, 0); }
  bool end_here(std::optional<Reason> stop = std::nullopt) {
    block_.end = here(stop);
    return false;
  }
  [[nodiscard]] bool is_known(std::uint32_t pc) { return code_.at(pc).was_fetched(); }
  [[nodiscard]] std::uint32_t line_of(std::uint32_t address) const {
    return address & ~(fetch_cache_.geometry().line_bytes - 1);
  }
  /// Passes the cycles of the current instruction, and reports them to the profile.
  void retire(Cycle execute_stalls, Cycle branch_stalls);
  void begin_stretch();
  void look_up(std::uint32_t address);
  void take_word(std::uint32_t address);

  Machine& machine_;
  DecodedCode& code_;
  Registers& regs_ = machine_.regs;
  const CachePort& fetch_cache_ = *machine_.core.fetch_route.cache;
  translate::Block block_;
  BlockPosition at_;
  Cycle now_ = 0;
  Cycle data_cache_free_at_;
  HitCounts counts_;
  std::vector<std::uint32_t> present_lines_;
  std::optional<std::uint32_t> latest_line_used_;

  // The lines of a stretch without a branch are all checked at its start, so that there are fewer
  // exits at which flags have to be up to date.
  std::ptrdiff_t checks_end_ = 0;
  Exit if_absent_;
};

std::optional<translate::Block> BlockWriter::write() && {
  const bool is_taken = at_.kind == Kind::taken_branch;
  if (!is_known(at_.pc) || !is_known(at_.pc + 4) || (is_taken && !is_known(at_.target)))
    return std::nullopt;

  present_lines_ = {line_of(at_.pc), line_of(at_.pc + 4)};
  begin_stretch();
  // Any load that misses is followed by a block of its own, which rejoins the others soon.
  const int least = is_taken || at_.pc % end_alignment == 0 ? usual_instructions : 1;
  bool goes_on = !is_taken || add_taken_branch();
  for (int count = 0; goes_on; ++count) {
    goes_on = count < least || at_.pc % end_alignment != 0 ? add_in_sequence() : end_here();
  }
  drop_dead_flags(block_.steps);
  return std::move(block_);
}

bool BlockWriter::add_taken_branch() {
  const std::uint32_t pc = at_.pc;
  const std::uint32_t target = at_.target;
  const Instruction& in = code_.rely_on(pc);
  const Instruction& slot = code_.rely_on(pc + 4);
  if (!may_stop_at(target) || code_.rely_on(target).op == Op::rfe || slot.op == Op::rfe ||
      machine_.core.watch.covers(pc)) {
    return end_here(Reason::unusual);
  }
  look_up(target);
  look_up(target + 4);

  if (in.op == Op::jal || in.op == Op::jalr) {
    block_.steps.emplace_back(translate::Compute{translate::Operation::move, Width::word,
                                                 variable(regs_.gpr[link_register]),
                                                 constant(pc + call_length)});
  }
  const std::optional<ProfileEvent::Kind> jump = kind_of_jump(in.op, in);
  if (jump) block_.steps.emplace_back(translate::NoteJump{pc, constant(target)});
  retire(0, branch_wait(at_.follows_access, !same_page(pc, target)));

  at_ = {Kind::delay_slot, pc + 4, target};
  if (!add_work(slot)) return false;
  take_word(target);
  take_word(target + 4);
  if (jump && machine_.profile.is_on()) {
    block_.steps.emplace_back(translate::Report{{.pc = pc, .kind = *jump, .length = call_length},
                                                constant(target),
                                                variable(regs_.gpr[stack_pointer_register])});
  }
  at_ = {.pc = target};
  return true;
}

bool BlockWriter::add_in_sequence() {
  const std::uint32_t pc = at_.pc;
  if (!is_known(pc) || !is_known(pc + 4)) return end_here();
  const Instruction& in = code_.rely_on(pc);
  const Op next = code_.rely_on(pc + 4).op;
  if (in.op == Op::rfe || next == Op::rfe) return end_here(Reason::unusual);
  if (is_branch(in.op)) return add_branch(in);

  if (!may_step_over(pc)) return end_here(Reason::unusual);
  if (!add_work(in)) return false;
  look_up(pc + 8);
  if (looks_up_third_word(in.op, next)) look_up(pc + 12);
  take_word(pc + 8);
  at_ = {.pc = pc + 4, .follows_access = is_access(in.op) && is_branch(next)};
  return true;
}

bool BlockWriter::add_branch(const Instruction& in) {
  const std::uint32_t pc = at_.pc;
  Exit taken = exit_to({Kind::taken_branch, pc, pc + in.immediate, at_.follows_access});
  if (in.op != Op::bf && in.op != Op::bnf) {
    if (is_indirect(in.op)) taken.target = variable(regs_.gpr[in.b]);
    block_.end = taken;
    return false;
  }
  block_.steps.emplace_back(translate::ExitIf{taken_condition(in.op, regs_), taken});

  if (!may_step_over(pc) || machine_.core.watch.covers(pc)) return end_here(Reason::unusual);
  begin_stretch();
  look_up(pc + 8);
  take_word(pc + 8);
  retire(0, branch_wait(at_.follows_access, false));
  at_ = {.pc = pc + 4};
  return true;
}

bool BlockWriter::add_work(const Instruction& in) {
  if (!is_computed_or_accessed(in.op) || machine_.core.watch.covers(at_.pc) || !add_frame_check(in))
    return end_here(Reason::unusual);

  const Cycle bubbles = at_.kind == Kind::delay_slot ? 1 : 0;
  if (is_access(in.op)) {
    if (is_store(in.op) && !machine_.core.data_route.cache->geometry().write_back)
      return end_here(Reason::access);
    block_.steps.push_back(access_step(in, regs_, here(Reason::access)));
    ++(is_store(in.op) ? counts_.stores : counts_.loads);
    counts_.data_stalls += data_wait();
    now_ += data_wait();
    retire(1, bubbles);
    return true;
  }

  Cycle wait = is_multiply(in.op) ? multiply_wait : 0;
  if (is_divide(in.op)) {
    block_.steps.emplace_back(
        translate::ExitIf{{Relation::equal, Width::word, variable(regs_.gpr[in.b]), constant(0)},
                          here(Reason::unusual)});
    wait = divide_wait;
  }
  if (in.op != Op::nop) block_.steps.push_back(computation_step(in, regs_));
  counts_.arithmetic_stalls += wait;
  retire(wait, bubbles);
  return true;
}

// A frame that may reach into the heap is left to the pipeline. See StackGuard::crosses_heap_end.
bool BlockWriter::add_frame_check(const Instruction& in) {
  const StackGuard& stack = machine_.core.watch.stack();
  if (!stack.is_active() || !may_lower_stack(in)) return true;
  if (in.op != Op::addi) return false;
  const translate::Operand room = translate::temporary(0);
  block_.steps.emplace_back(translate::Compute{translate::Operation::subtract, Width::doubleword,
                                               room, variable(regs_.gpr[in.a]),
                                               variable(stack.heap_end())});
  block_.steps.emplace_back(translate::ExitIf{
      {Relation::not_greater_unsigned, Width::doubleword, room, constant(-in.immediate)},
      here(Reason::unusual)});
  return true;
}

void BlockWriter::retire(Cycle execute_stalls, Cycle branch_stalls) {
  now_ += 1 + execute_stalls + branch_stalls;
  counts_.branch_stalls += branch_stalls;
  if (!machine_.profile.is_on()) return;
  block_.steps.emplace_back(
      translate::Report{{.pc = at_.pc,
                         .cycles = static_cast<std::uint32_t>(execute_stalls),
                         .bubbles = static_cast<std::uint32_t>(branch_stalls)}});
}

void BlockWriter::begin_stretch() {
  checks_end_ = std::ssize(block_.steps);
  if_absent_ = here(Reason::code_absent);
}

void BlockWriter::look_up(std::uint32_t address) {
  if (std::ranges::count(present_lines_, line_of(address)) != 0) return;
  present_lines_.push_back(line_of(address));
  block_.steps.emplace(block_.steps.begin() + checks_end_++,
                       translate::EnterLine{&code_.at(address).line, if_absent_, true});
}

// Only the order of uses matters for replacement, so a line that is used again needs no new stamp.
void BlockWriter::take_word(std::uint32_t address) {
  if (!fetch_cache_.geometry().tracks_use) return;
  if (std::exchange(latest_line_used_, line_of(address)) != line_of(address))
    block_.steps.emplace_back(translate::EnterLine{&code_.at(address).line, if_absent_});
}

}  // namespace

std::optional<translate::Block> write_block(Machine& machine, DecodedCode& code,
                                            BlockPosition start) {
  return BlockWriter(machine, code, start).write();
}

}  // namespace sealsim::or1200
