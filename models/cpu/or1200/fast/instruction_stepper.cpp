// The rules that the comments cite are those of docs/or1200-timing.md.
#include "cpu/or1200/fast/instruction_stepper.hpp"

#include <algorithm>
#include <utility>

#include "cpu/or1200/pipeline/watched_instruction.hpp"
#include "sealsim/short_cuts.hpp"

namespace sealsim::or1200 {
namespace {

/// The cycles without a fetch miss after which the fast path is tried again. Fitted to Embench.
constexpr Cycle usual_pause_after_miss = 24;

}  // namespace

bool InstructionStepper::suits(const Machine& machine) {
  const CachePort* const fetch = machine.core.fetch_route.cache;
  const CachePort* const data = machine.core.data_route.cache;
  return fetch != nullptr && data != nullptr && fetch != data &&
         fetch->geometry().line_bytes <= page_bytes;
}

InstructionStepper::InstructionStepper(const Units& units)
    : pause_after_miss_(short_cuts().eager_translation ? 0 : usual_pause_after_miss),
      machine_(units.machine),
      fetch_(units.fetch),
      data_(units.data),
      exceptions_(units.exceptions),
      loop_watch_(units.loop_watch),
      code_(*core_.fetch_route.cache, machine_.qmem.range),
      fast_path_(machine_, code_) {}

[[gnu::flatten]] std::optional<Cycle> InstructionStepper::run(Stages& stages, Cycle& now) {
  if (!can_start()) return std::nullopt;
  now_ = now;
  update_deadline(core_.account.horizon());
  if (now_ >= deadline_) return std::nullopt;

  stages_ = stages;
  schedule_ = fetch_.schedule(now_);
  if (std::exchange(machine_.watches_fewer_places, false)) code_.drop_all();
  code_.drop_if_large();
  wanted_ = &code_.at(schedule_.address);
  data_is_plain_ =
      (machine_.system.mode().bits & (Mode::data_cache | Mode::data_mmu)) == Mode::data_cache;
  is_in_step_ = false;
  is_running_ = true;
  do {
    if (now_ >= fast_path_from_ && is_place_for_fast_path()) run_fast_path();
  } while (now_ < limit() && step());
  is_running_ = false;

  if (is_in_step_ && now_ > step_began_)
    stages_.fetch_waits_for_access = stages_.access_precedes_branch();
  fetch_.resume(schedule_, now_);
  stages = stages_;
  now = now_;
  return is_in_step_ ? std::optional(step_began_) : std::nullopt;
}

bool InstructionStepper::can_start() const {
  constexpr std::uint32_t mode_bits = Mode::fetch_cache | Mode::fetch_mmu | Mode::overflow_traps;
  return (machine_.system.mode().bits & mode_bits) == Mode::fetch_cache &&
         !exceptions_.awaits_handler() && fetch_.can_follow_schedule();
}

void InstructionStepper::update_deadline(Cycle horizon) {
  // No instruction takes less than a cycle, and the pipeline has to retire the last one allowed.
  const auto instructions_left = static_cast<Cycle>(core_.watch.count_due() - core_.retired());
  const Cycle interrupted = std::min(machine_.system.next_interrupt(), exceptions_.alarm_due());
  const Cycle watched = std::min(loop_watch_.next_look(), now_ + instructions_left - 1);
  deadline_ = std::min(horizon, std::min(interrupted, watched));
}

void InstructionStepper::note_transfer() {
  core_.account.look_ahead();
  // As in the pipeline, a cycle that has made a transfer ends without waiting for other masters.
  update_deadline(std::max(core_.account.horizon(), now_ + 1));
}

bool InstructionStepper::is_place_for_fast_path() const {
  const Slot& execute = stages_.execute;
  if (is_branch(execute.op())) {
    if (schedule_.lookup != now_ + 1 || fetch_.has_missed() || execute.op() == Op::rfe)
      return false;
    if (!fast_path_is_due_ && !is_taken(execute.op(), machine_.regs)) return false;
  } else if (!fast_path_is_due_ || schedule_.lookup != now_) {
    return false;
  }
  const bool in_sequence = schedule_.address == execute.pc + 8 &&
                           stages_.decode.pc == execute.pc + 4 && !execute.is_bubble() &&
                           !stages_.decode.is_bubble() && !stages_.branch;
  return in_sequence && now_ >= data_.cache_free_at() && data_is_plain_ &&
         !data_.has_buffered_stores() && machine_.tracers.empty();
}

void InstructionStepper::run_fast_path() {
  const FastPath::End end = fast_path_.run(stages_, now_, deadline_);
  fast_path_is_due_ = end.may_resume;
  if (end.now == now_) return;

  now_ = end.now;
  stages_.execute = end.execute->slot();
  stages_.follows_taken_branch = end.target != nullptr;
  if (end.target != nullptr) {
    stages_.decode = {};
    stages_.branch = {end.execute->pc - 4, end.target->pc};
    wanted_ = end.target;
  } else {
    stages_.decode = end.execute[1].slot();
    wanted_ = end.execute + 2;
  }
  const bool at_branch = is_branch(end.execute->op());
  stages_.fetch_waits_for_access = at_branch && end.follows_access;
  schedule_ = {
      .address = wanted_->pc, .lookup = at_branch ? now_ + 1 : now_, .follows_hit = !at_branch};
  fetch_.note_hit();
}

bool InstructionStepper::step() {
  // Only the pipeline fetches from the QMEM, and drops the word behind an l.rfe.
  if (schedule_.address + 4 == machine_.qmem.range.base || stages_.decode.op() == Op::rfe ||
      is_watched(machine_, stages_.execute)) [[unlikely]] {
    return false;
  }
  const Op op = stages_.execute.op();
  if (is_single_cycle(op)) return step_single_cycle();
  if (is_access(op)) return step_access();
  if (op == Op::bubble) return step_bubble();
  if (is_branch(op)) return step_branch();
  return (is_multiply(op) || is_divide(op)) && step_multiply_or_divide();
}

bool InstructionStepper::step_single_cycle() {
  begin_step();
  if (!await_word()) return false;
  const Instruction& in = stages_.execute.instruction;
  const Slot& next = take_word();
  compute(in.op, in, machine_.regs);
  retire();
  advance(next);
  fetch_next();
  ++now_;
  return true;
}

bool InstructionStepper::step_bubble() {
  if (stages_.execute.fault != Exception::none) return false;
  step_began_ = now_;
  is_in_step_ = true;
  if (!await_word()) return false;
  const Slot& next = take_word();
  charge_bubble(machine_, stages_.execute);
  advance(next);
  fetch_next();
  ++now_;
  return true;
}

bool InstructionStepper::step_branch() {
  const Slot& branch = stages_.execute;
  const Op op = branch.op();
  // A word of zero may be empty memory, which ends the run.
  if (op == Op::rfe || branch.word == 0) return false;
  const std::uint32_t pc = branch.pc;
  const bool taken = is_taken(op, machine_.regs);
  const std::uint32_t target = branch_target(op, branch.instruction, pc, machine_.regs);
  const bool turns_now = taken && !stages_.decode.is_bubble();  // Rules B1 and B2.
  // A lookup that has started already may become a burst that is cut short (rule F6).
  if (turns_now && schedule_.lookup <= now_) return false;
  if (taken && machine_.qmem.range.contains(target)) return false;

  begin_step();
  if (turns_now) turn_to(target);
  if (stages_.fetch_waits_for_access && schedule_.lookup > now_)
    schedule_.delay_lookup_until(now_ + lookup_restart_delay);  // Rule B3.
  if (!await_word()) return false;

  if (taken) {
    link(op, pc, machine_.regs);
    if (const auto kind = kind_of_jump(op, branch.instruction))
      core_.note_jump(*kind, pc, target, call_length);
  }
  retire();
  if (turns_now) {
    receive_word();
    advance({.pc = target});
  } else {
    advance(take_word());
    if (taken) {
      turn_to(target);
    } else {
      fetch_next();
    }
  }
  if (taken) stages_.branch = {pc, target};
  stages_.follows_taken_branch = taken;
  stages_.fetch_waits_for_access = false;
  ++now_;
  return true;
}

[[gnu::noinline]] bool InstructionStepper::step_multiply_or_divide() {
  // Ahead of a branch, the fetch would pause and restart in every other cycle (rule F2).
  if (is_branch(stages_.decode.op())) return false;
  begin_step();
  const Instruction& in = stages_.execute.instruction;
  const Cycle ready = now_ + arithmetic_wait(in.op, in, machine_.regs);
  fetch_until(std::min(ready, limit()));
  core_.account.add(Stall::execute, now_ - step_began_);
  if (now_ < ready || now_ >= limit()) return false;

  if (stages_.fetched) {
    fetch_until(ready + 1);
    if (now_ == ready) return false;
    now_ = ready;
  } else {
    if (!await_word()) return false;
    stages_.fetched = take_word();
    fetch_next();
  }
  compute(in.op, in, machine_.regs);
  retire();
  advance_after_work();
  return true;
}

bool InstructionStepper::step_access() {
  const Instruction& in = stages_.execute.instruction;
  const Op op = in.op;
  const bool precedes_branch = is_branch(stages_.decode.op());
  // Ahead of a branch, the fetch pauses (rule B3), and may cancel a miss (rule F6).
  if (precedes_branch && !schedule_.follows_hit && schedule_.lookup <= now_ + 1 &&
      (schedule_.word_at != never || !wanted_->is_cached())) {
    return false;
  }

  const std::uint32_t address = effective_address(in, machine_.regs);
  CachePort::Line* const line = line_of_plain_hit(address);
  if (line == nullptr) return step_access_in_data_unit();

  core_.data_route.cache->touch(*line);
  std::uint8_t* const bytes = line->bytes + (address - line->base);
  if (is_load(op)) {
    machine_.regs.gpr[in.d] = load_value(op, bytes);
    ++core_.data_route.counts.reads;
    ++core_.loads;
  } else {
    store_value(op, machine_.regs.gpr[in.b], bytes);
    line->dirty = true;
    ++core_.data_route.counts.writes;
    ++core_.stores;
  }
  core_.cpi_stack.add(Stall::execute, 1);
  step_began_ = now_;
  fetch_until(now_ + 2);
  --now_;
  stages_.fetch_waits_for_access = precedes_branch;
  retire();
  advance_after_work();
  return true;
}

CachePort::Line* InstructionStepper::line_of_plain_hit(std::uint32_t address) {
  const Op op = stages_.execute.op();
  CachePort& cache = *core_.data_route.cache;
  const bool line_is_due = schedule_.lookup < now_ && schedule_.word_at == never;
  if (!data_is_plain_ || machine_.profile.is_on() || line_is_due || now_ + 2 > limit() ||
      now_ < data_.cache_free_at() || (address & (first_uncached | (access_bytes(op) - 1))) != 0 ||
      machine_.qmem.range.contains(address) || (is_store(op) && !cache.geometry().write_back)) {
    return nullptr;
  }
  return cache.probe(address);
}

[[gnu::noinline, gnu::flatten]] bool InstructionStepper::step_access_in_data_unit() {
  begin_step();
  data_.start_access(stages_.execute.instruction, stages_.execute.pc, now_);
  while (now_ <= data_.done_at()) {
    if (now_ >= deadline_ || data_.fault() != Exception::none) return false;
    if (now_ >= data_.next_transfer()) {
      data_.transfer(now_);
      note_transfer();
    } else {
      fetch_until(std::min(limit(), data_.done_at() + 1));
    }
  }
  data_.finish(--now_);
  fast_path_is_due_ = true;
  stages_.fetch_waits_for_access = stages_.access_precedes_branch();
  retire();
  advance_after_work();
  return true;
}

void InstructionStepper::begin_step() {
  step_began_ = now_;
  is_in_step_ = true;
  if (machine_.profile.is_on()) [[unlikely]]
    begin_in_profile(machine_, stages_);
}

void InstructionStepper::retire() {
  machine_.retire(stages_.execute, now_);
  stages_.branch.reset();
}

void InstructionStepper::advance(const Slot& next) {
  stages_.execute = stages_.decode;
  stages_.decode = next;
  stages_.follows_taken_branch = false;
  is_in_step_ = false;
}

void InstructionStepper::advance_after_work() {
  if (stages_.fetched) {
    advance(*stages_.fetched);
    stages_.fetched.reset();
  } else {
    advance({.pc = schedule_.address, .cause = Stall::fetch});  // Rule E3.
  }
  ++now_;
}

bool InstructionStepper::await_word() {
  if (schedule_.word_at != never || !wanted_->is_cached()) return await_miss();
  return schedule_.lookup <= now_ || stall_until(schedule_.lookup);
}

bool InstructionStepper::await_miss() {
  if (schedule_.word_at == never) {
    if (!stall_until(schedule_.lookup)) return false;
    fetch_.note_miss();
    if (!stall_until(schedule_.lookup + request_delay) || !request_line()) return false;
  }
  return stall_until(schedule_.word_at);
}

bool InstructionStepper::stall_until(Cycle cycle) {
  const Cycle end = std::min(cycle, limit());
  if (end > now_) {
    fetch_.charge(schedule_.address, end - now_);
    now_ = end;
  }
  return now_ < limit();
}

void InstructionStepper::fetch_until(Cycle end) {
  const bool pauses = is_branch(stages_.decode.op());
  for (;;) {
    // Rule B3: no lookup starts after the access's second cycle.
    if (pauses && schedule_.lookup > step_began_ + 1) schedule_.delay_lookup_until(end + 1);
    if (schedule_.word_at == never) {
      if (schedule_.lookup >= end) break;
      if (!wanted_->is_cached()) {
        fetch_.note_miss();
        now_ = std::min(schedule_.lookup + request_delay, end);
        if (now_ == end || !request_line()) return;
        end = std::min(end, deadline_);
      }
    }
    if (schedule_.word_at != never) {
      if (schedule_.word_at >= end) break;
      now_ = schedule_.word_at;
    } else {
      // A hit that the pipeline has no room for is repeated in every cycle (rule F5).
      now_ = stages_.fetched ? end - 1 : schedule_.lookup;
    }
    if (stages_.fetched) {
      receive_word();
    } else {
      stages_.fetched = take_word();
      fetch_next();
    }
  }
  now_ = std::max(now_, end);
}

[[gnu::noinline, gnu::flatten]] bool InstructionStepper::request_line() {
  if (core_.fetch_route.cache->is_cached(schedule_.address)) {
    const Response& response = fetch_.bus().fill(schedule_.address, now_);
    schedule_.word_at = response.first_word;
    fast_path_from_ = response.last_word + pause_after_miss_;
    fast_path_is_due_ = true;
    note_transfer();
    if (response.ok()) return true;
  }
  deadline_ = now_;
  return false;
}

bool InstructionStepper::receive_word() {
  if (schedule_.word_at != never) {
    schedule_.word_at = never;
    schedule_.delay_lookup_until(fetch_.bus().last_word() + lookup_restart_delay);  // Rule F3.
    return false;
  }
  fetch_.note_hit();
  schedule_.follows_hit = !is_branch(stages_.decode.op());
  schedule_.lookup = now_ + (schedule_.follows_hit ? 1 : lookup_restart_delay);  // Rules F1 and F2.
  return true;
}

const Slot& InstructionStepper::take_word() {
  if (receive_word()) fetch_.count_hit(schedule_.address);
  return wanted_->slot();
}

void InstructionStepper::fetch_next() {
  if ((schedule_.address + 4) % page_bytes == 0) [[unlikely]] {
    turn_to(schedule_.address + 4);
  } else {
    schedule_.address += 4;
    ++wanted_;
  }
}

void InstructionStepper::turn_to(std::uint32_t address) {
  if (!same_page(schedule_.address, address)) {
    schedule_.delay_lookup_until(now_ + lookup_restart_delay);  // Rule F4.
    code_.drop_if_large();
  }
  schedule_.address = address;
  wanted_ = &code_.at(address);
}

}  // namespace sealsim::or1200
