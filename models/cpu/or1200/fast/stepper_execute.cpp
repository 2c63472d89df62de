// The stepper's execute stage: how far it may go, and one step for each kind of instruction. The
// rules that the comments cite are those of docs/reference/or1200-timing.md.
#include <algorithm>
#include <tuple>
#include <utility>

#include "cpu/or1200/fast/instruction_stepper.hpp"
#include "cpu/or1200/fast/stepper_fetch.hpp"
#include "cpu/or1200/pipeline/watched_instruction.hpp"

namespace sealsim::or1200 {

void InstructionStepper::note_data_unit() {
  const std::uint32_t mode = machine_.system.mode().bits & (Mode::data_cache | Mode::data_mmu);
  data_cache_free_at_ = mode == Mode::data_cache ? data_.cache_free_at() : never;
  limit_ = std::min(deadline_, data_.next_transfer());
  plain_until_ = 0;
}

void InstructionStepper::update_deadline(Cycle horizon) {
  // No instruction takes less than a cycle, and the pipeline has to retire the last one allowed.
  const auto instructions_left = static_cast<Cycle>(core_.watch.count_due() - core_.retired());
  const Cycle interrupted = std::min(machine_.system.next_interrupt(), exceptions_.alarm_due());
  const Cycle watched = std::min(loop_watch_.next_look(), now_ + instructions_left - 1);
  deadline_ = std::min(horizon, std::min(interrupted, watched));
  limit_ = std::min(deadline_, data_.next_transfer());
  plain_until_ = std::min(plain_until_, limit_);
}

void InstructionStepper::note_transfer() {
  core_.account.look_ahead();
  // As in the pipeline, a cycle that has made a transfer ends without waiting for other masters.
  update_deadline(std::max(core_.account.horizon(), now_ + 1));
}

// Only a core that runs ahead is known to have caches of its own. In a shared one, a line might
// come or go during the wait, between a lookup and its request.
[[gnu::noinline]] bool InstructionStepper::pass_horizon(Cycle acts_in) {
  if (!core_.run_ahead.is_on() || transfers_ == Transfers::forbidden || must_hand_over_ ||
      now_ < core_.account.horizon() || !core_.account.reach(acts_in, now_)) {
    return false;
  }
  update_deadline(
      std::max(core_.account.horizon(), std::min(acts_in + 1, core_.region_marks.next())));
  return now_ < deadline_;
}

// Exceptions wait for the end of the access, and a fetch that holds a word only repeats its hit.
Cycle InstructionStepper::next_action_in_access() const {
  const bool fetch_is_idle =
      fetched_ != nullptr && schedule_.word_at == never && wanted_->is_cached();
  return fetch_is_idle ? std::max(now_, std::min(data_.next_transfer(), data_.done_at())) : now_;
}

[[gnu::noinline, gnu::flatten]] void InstructionStepper::run_steps() {
  for (;;) {
    if (now_ >= plain_until_) {
      if (now_ >= fast_path_from_ && is_place_for_fast_path()) run_fast_path();
      // Only the pipeline drops the word behind an l.rfe.
      if (now_ >= limit_ || decode_->op() == Op::rfe) return;
      if (execute_->needs_care || wanted_->ends_page) {
        if (!general_step()) return;
        continue;
      }
      if (!decode_->needs_care) plain_until_ = std::min(limit_, fast_path_from_);
    }
    if (!step<Variant::plain>()) return;
  }
}

bool InstructionStepper::is_place_for_fast_path() const {
  const Op op = execute_->op();
  if (is_branch(op)) {
    if (schedule_.lookup != now_ + 1 || schedule_.has_missed || op == Op::rfe) return false;
    if (!fast_path_is_due_ && !is_taken(op, machine_.regs)) return false;
  } else if (!fast_path_is_due_ || schedule_.lookup != now_) {
    return false;
  }
  return data_cache_free_at_ - now_ <= fast_path_.longest_data_wait(now_) &&
         decode_ == execute_ + 1 && wanted_ == decode_ + 1 && !branch_ &&
         !data_.has_buffered_stores() && machine_.tracers.empty();
}

[[gnu::noinline]] bool InstructionStepper::general_step() {
  // Only the pipeline fetches from the QMEM.
  return wanted_->pc + 4 != machine_.qmem.range.base && !is_watched(machine_, *execute_) &&
         step<Variant::general>();
}

template <InstructionStepper::Variant variant>
bool InstructionStepper::step() {
  const Op op = execute_->op();
  if (is_single_cycle(op)) return step_single_cycle<variant>();
  // Most accesses are this one, and the compiler makes a copy for it alone.
  if (variant == Variant::plain && op == Op::lwz) return step_access<variant>(Op::lwz);
  if (op == Op::bubble) return step_bubble<variant>();
  if (is_branch(op)) return step_branch<variant>();
  if (is_access(op)) return step_access<variant>(op);
  return (is_multiply(op) || is_divide(op)) && step_multiply_or_divide();
}

template <InstructionStepper::Variant variant>
bool InstructionStepper::step_single_cycle() {
  begin_step<variant>();
  if (!await_word<variant>()) return false;
  const Instruction& in = execute_->instruction;
  if (in.op != Op::nop) compute(in.op, in, machine_.regs);
  retire<variant>();
  advance(take_word());
  fetch_next<variant>();
  ++now_;
  return true;
}

template <InstructionStepper::Variant variant>
bool InstructionStepper::step_bubble() {
  if (execute_->fault != Exception::none) return false;
  begin_step<Variant::plain>();  // The profile goes on charging the previous instruction.
  if (!await_word<variant>()) return false;
  if constexpr (variant == Variant::plain) {
    core_.cpi_stack.add(execute_->cause, 1);
  } else {
    charge_bubble(machine_, *execute_);
  }
  advance(take_word());
  fetch_next<variant>();
  ++now_;
  return true;
}

template <InstructionStepper::Variant variant>
bool InstructionStepper::step_branch() {
  const Op op = execute_->op();
  // A word of zero may be empty memory, which ends the run.
  if (op == Op::rfe || execute_->word == 0) return false;
  const std::uint32_t pc = execute_->pc;
  const bool taken = is_taken(op, machine_.regs);
  const std::uint32_t target = branch_target(op, execute_->instruction, pc, machine_.regs);
  const bool turns_now = taken && !decode_->is_bubble();  // Rules B1 and B2.
  // A lookup that has started already may become a burst that is cut short (rule F6).
  if (turns_now && schedule_.lookup <= now_) return false;
  if (taken && machine_.qmem.range.contains(target)) return false;

  begin_step<variant>();
  if (turns_now) turn_to(target);
  if (fetch_waits_for_access_ && schedule_.lookup > now_)
    schedule_.delay_lookup_until(now_ + lookup_restart_delay);  // Rule B3.
  if (!await_word<variant>()) return false;

  if (const auto kind = kind_of_jump(op, execute_->instruction)) {
    link(op, pc, machine_.regs);
    core_.note_jump(*kind, pc, target, call_length);
  }
  retire<variant>();
  fetch_waits_for_access_ = false;
  if (!taken) {
    advance(take_word());
    fetch_next<variant>();
  } else {
    if (turns_now) receive_word();
    branch_bubble_.pc = target;
    advance(turns_now ? &branch_bubble_ : take_word());
    if (!turns_now) turn_to(target);
    branch_ = {pc, target};
    follows_taken_branch_ = true;
  }
  ++now_;
  return true;
}

template <InstructionStepper::Variant variant>
bool InstructionStepper::step_access(Op op) {
  const bool precedes_branch = is_branch(decode_->op());
  // Ahead of a branch, the fetch pauses (rule B3), and may cancel a miss (rule F6).
  if (precedes_branch && !schedule_.follows_hit && schedule_.lookup <= now_ + 1 &&
      (schedule_.word_at != never || !wanted_->is_cached())) {
    return false;
  }
  if constexpr (variant == Variant::general) return step_access_in_data_unit();

  // The data unit would do the same for a hit, at several times the cost.
  const std::uint32_t address = effective_address(execute_->instruction, machine_.regs);
  CachePort::Line* const line = line_of_hit(op, address);
  if (line == nullptr) return step_access_in_data_unit();
  data_cache_.touch(*line);
  std::uint8_t* const bytes = line->bytes + (address - line->base);
  const std::uint32_t loaded = is_load(op) ? load_value(op, bytes) : 0;
  if (is_load(op)) {
    ++core_.data_route.counts.reads;
  } else {
    core_.line_backups.before_store(*line);
    store_value(op, machine_.regs.gpr[execute_->instruction.b], bytes);
    line->dirty = true;
    ++core_.data_route.counts.writes;
  }

  const Cycle began = step_began_ = now_;
  const Cycle done = std::max(began, data_cache_free_at_) + 1;  // Rules D1 and D5.
  fetch_until<variant>(std::min(done + 1, limit_));
  if (now_ <= done) [[unlikely]] {
    data_.adopt_hit(execute_->instruction, address, loaded, began, done);
    return false;
  }

  if (is_load(op)) {
    machine_.regs.gpr[execute_->instruction.d] = loaded;
    ++core_.loads;
  } else {
    ++core_.stores;
  }
  core_.cpi_stack.add(Stall::execute, 1);
  if (done > began + 1) data_.charge_wait_for_cache(done - began - 1);
  now_ = done;
  fetch_waits_for_access_ = precedes_branch;
  retire<variant>();
  advance_after_work();
  return true;
}

CachePort::Line* InstructionStepper::line_of_hit(Op op, std::uint32_t address) {
  if (data_cache_free_at_ == never || (address & (first_uncached | (access_bytes(op) - 1))) != 0 ||
      machine_.qmem.range.contains(address) ||
      (is_store(op) && !data_cache_.geometry().write_back)) {
    return nullptr;
  }
  return data_cache_.probe(address);
}

[[gnu::noinline, gnu::flatten]] bool InstructionStepper::step_access_in_data_unit() {
  if (transfers_ == Transfers::forbidden) return false;
  begin_step<Variant::general>();
  data_.start_access(execute_->instruction, execute_->pc, now_);
  while (now_ <= data_.done_at()) {
    if (data_.fault() != Exception::none) return false;
    if (now_ >= deadline_ && !pass_horizon(next_action_in_access())) return false;
    if (now_ < data_.next_transfer()) {
      fetch_until<Variant::general>(
          std::min({deadline_, data_.next_transfer(), data_.done_at() + 1}));
    } else {
      data_.transfer(now_);
      note_transfer();
    }
  }
  data_.finish(--now_);
  note_data_unit();
  fast_path_is_due_ = true;
  fetch_waits_for_access_ = is_branch(decode_->op());
  retire<Variant::general>();
  advance_after_work();
  return !core_.run_ahead.is_due(now_);  // The fast path can start here, so run ahead from here.
}

[[gnu::noinline]] bool InstructionStepper::step_multiply_or_divide() {
  // Ahead of a branch, the fetch would pause and restart in every other cycle (rule F2).
  if (is_branch(decode_->op())) return false;
  constexpr Variant general = Variant::general;
  begin_step<general>();
  const Instruction in = execute_->instruction;
  const Cycle ready = now_ + arithmetic_wait(in.op, in, machine_.regs);
  fetch_until<general>(std::min(ready, limit_));
  core_.account.add(Stall::execute, now_ - step_began_);
  if (now_ < ready || now_ >= limit_) return false;

  if (fetched_ != nullptr) {
    fetch_until<general>(ready + 1);
    if (now_ == ready) return false;
    now_ = ready;
  } else {
    if (!await_word<general>()) return false;
    fetched_ = take_word();
    fetch_next<general>();
  }
  compute(in.op, in, machine_.regs);
  retire<general>();
  advance_after_work();
  return true;
}

template <InstructionStepper::Variant variant>
void InstructionStepper::begin_step() {
  step_began_ = now_;
  if (variant == Variant::general && machine_.profile.is_on())
    begin_in_profile(machine_, execute_->pc, branch_.has_value());
}

template <InstructionStepper::Variant variant>
void InstructionStepper::retire() {
  if constexpr (variant == Variant::plain) {
    core_.count_retired(1);
    // An instruction that is not watched cannot end the watch on a place.
    std::ignore = core_.retirements.note(execute_->pc, now_, is_store(execute_->op()));
  } else {
    machine_.retire(*execute_, now_);
  }
  branch_.reset();
}

void InstructionStepper::advance(const Decoded* next) {
  execute_ = std::exchange(decode_, next);
  step_began_ = never;
  follows_taken_branch_ = false;
}

void InstructionStepper::advance_after_work() {
  if (fetched_ != nullptr) {
    advance(std::exchange(fetched_, nullptr));
  } else {
    fetch_bubble_.pc = wanted_->pc;
    advance(&fetch_bubble_);  // Rule E3.
  }
  ++now_;
}

}  // namespace sealsim::or1200
