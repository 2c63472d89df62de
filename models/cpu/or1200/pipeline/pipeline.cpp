// How the stages move. What happens as an instruction enters and leaves the execute stage is in
// execute_stage.cpp.
#include "cpu/or1200/pipeline/pipeline.hpp"

#include <algorithm>
#include <utility>

#include "cpu/or1200/isa/hooks.hpp"
#include "cpu/or1200/pipeline/watched_instruction.hpp"
#include "sealsim/short_cuts.hpp"

namespace sealsim::or1200 {

Pipeline::Pipeline(Machine& machine, HostCalls& host_calls, const Options& options)
    : machine_(machine),
      host_calls_(host_calls),
      fetch_(machine, options.boot_address),
      data_(machine, options.store_buffer_entries),
      exceptions_(machine, options.alarm_vector) {}

void Pipeline::choose_short_cuts() {
  for (Observer* observer : machine_.simulation.observers()) {
    if (observer->wants_retirements()) machine_.tracers.push_back(observer);
  }
  if (short_cuts().fast_paths && InstructionStepper::suits(machine_) &&
      !machine_.core.debug.is_attached()) {
    stepper_.emplace(InstructionStepper::Units{machine_, fetch_, data_, exceptions_, loop_watch_});
  }
}

void Pipeline::take_short_cuts(InstructionStepper& stepper,
                               InstructionStepper::Transfers transfers) {
  if (now_ < product_ready_at_) return;  // The stepper does not know rule E4.
  if (const std::optional<Cycle> began = stepper.run(stages_, now_, transfers)) plan_step(*began);
}

Cycle Pipeline::run() {
  choose_short_cuts();
  RunAhead& run_ahead = machine_.core.run_ahead;
  if (stepper_ && machine_.qmem.range.size == 0) run_ahead.enable(*this);
  const bool is_debugged = machine_.core.debug.is_attached();
  machine_.profile.site.pc = next_pc();
  for (;;) {
    if (run_ahead.try_from(now_)) continue;
    if (!step_.begun && stepper_)
      take_short_cuts(*stepper_, InstructionStepper::Transfers::allowed);
    if (run_ahead.try_from(now_)) continue;
    if (!account_.reach(now_, now_)) return now_ - 1;
    if (is_debugged && !step_.begun) stop_for_debugger();
    if (!is_debugged || account_.reach(now_, now_)) cycle();
  }
}

void Pipeline::charge_open_stall(Cycle end) {
  if (data_.is_busy()) data_.charge_until(std::min(now(), end));
}

[[gnu::flatten]] void Pipeline::cycle() {
  if (!step_.begun) begin_step();
  // The core stands still during the call, so no transfer of its own may be due. The step goes on
  // in the call's last cycle.
  if (step_.awaits_host && data_.is_drained(now_) && !fetch_.bus().is_transferring()) {
    call_host();
    return;
  }
  start_transfers();

  // The fetch: the unit answers for its address, and is given the next one.
  const FetchUnit::Answer answer = fetch_.answer(now_);
  const std::uint32_t next_address = next_fetch_address(answer);
  Exception fetch_fault = fetch_.translation_fault(next_address);
  if (fetch_fault == Exception::none) fetch_fault = answer.error;
  const bool answered = answer.has_word || fetch_fault != Exception::none;
  const bool keeps_word = answered && !stages_.fetched && !exceptions_.is_redirecting(now_);
  if (keeps_word) stages_.fetched = fetched_slot(answer.has_word, fetch_fault);
  const std::uint32_t unanswered_address = fetch_.address();
  const bool fetch_is_steady = fetch_.end_cycle(now_, fetch_demand(next_address, answer.given()));

  // The execute stage: whether its instruction retires (rules E1 and E3), fails or stalls.
  Exception exception = early_exception();
  const bool is_aborted = exception != Exception::none && exception != Exception::trap;
  const bool moves =
      !is_aborted && is_ready() && (stages_.fetched || is_access(stages_.execute.op()));
  const bool was_waiting = stages_.fetch_waits_for_access;
  stages_.fetch_waits_for_access =
      stages_.access_precedes_branch() && exception != Exception::alignment;

  std::optional<WatchedInstruction> watched;
  if (moves) {
    if (is_watched(machine_, stages_.execute))
      watched = watched_instruction(machine_, stages_.execute);
    retire();
    if (exception == Exception::none) exception = late_exception();
  } else if (is_aborted) {
    account_.add(Stall::branch, 1);
  } else {
    charge_stall(unanswered_address, 1);
  }
  write_system_registers();

  // The end of the cycle: the stages move on, or are emptied.
  const Instruction executed = stages_.execute.instruction;
  const bool fences = moves && is_fence();
  if (exception != Exception::none) {
    raise(exception);
  } else if (moves) {
    advance(unanswered_address);
  }
  const bool is_flushing = exceptions_.end_cycle(now_, answered);

  // What follows is the simulator's business, and no part of the RTL.
  if (moves && executed.op == Op::hook) run_hook(executed.immediate);
  if (fences) now_ = machine_.core.await_posted_writes(now_ + 1) - 1;
  ProgramWatch& watch = machine_.core.watch;
  if (watched) watch.note_retired(*watched, now_);
  if (moves && machine_.core.retired() >= watch.count_due()) watch.note_count(now_);
  ++now_;
  if (!moves && !keeps_word && !is_flushing && fetch_is_steady &&
      was_waiting == stages_.fetch_waits_for_access) {
    skip_idle_cycles();
  }
}

void Pipeline::stop(StopReason reason, std::string message) {
  machine_.simulation.stop(now_, reason, std::move(message));
  account_.look_ahead();
}

void Pipeline::start_transfers() {
  const bool data_due = data_.next_transfer() <= now_;
  const bool fetch_due = fetch_.bus().has_request();
  if (data_due) data_.transfer(now_);  // The data side wins a tie.
  if (fetch_due) fetch_.bus().issue(now_, fetch_.address());
  if (data_due || fetch_due) account_.look_ahead();
}

bool Pipeline::is_ready() {
  if (now_ < ready_at() || step_.awaits_host) return false;
  // Emptying the caches and a fence each skip many cycles, so the core's own transfers end first.
  const bool empties_caches = stages_.execute.op() == Op::hook &&
                              stages_.execute.instruction.immediate == hook::empty_caches;
  return (!empties_caches && !is_fence()) ||
         (!fetch_.bus().is_transferring() && !data_.has_buffered_stores());
}

bool Pipeline::is_fence() const {
  if (!machine_.core.posts_writes()) return false;
  if (stages_.execute.op() >= Op::msync && stages_.execute.op() <= Op::csync) return true;
  return step_.writes_spr && step_.spr &&
         (step_.spr->group == SprGroup::data_cache || step_.spr->group == SprGroup::fetch_cache);
}

std::uint32_t Pipeline::next_fetch_address(const FetchUnit::Answer& answer) const {
  if (exceptions_.is_redirecting(now_)) return exceptions_.vector();
  if (drops_next_word()) return step_.value;
  // Rule F5: a word that comes while another is held is fetched again.
  if (!answer.given() || (answer.has_word && stages_.fetched)) return fetch_.address();
  return step_.is_taken ? step_.value : fetch_.address() + 4;
}

FetchUnit::Demand Pipeline::fetch_demand(std::uint32_t address, bool answered) const {
  // Rules F2 and B3: nothing is fetched past a delay slot until its branch executes.
  const bool pauses =
      (answered && is_branch(stages_.decode.op())) || stages_.fetch_waits_for_access;
  const auto names = [this](SprGroup group) { return step_.spr && step_.spr->group == group; };
  return {.address = address,
          .wanted = !pauses && !exceptions_.holds_fetch(),
          .translated =
              machine_.system.mode().has(Mode::fetch_mmu) && !exceptions_.is_redirecting(now_),
          .qmem_taken = data_.has_qmem(now_),
          .tlb_addressed = names(SprGroup::fetch_mmu),
          .tags_addressed = step_.writes_spr && names(SprGroup::fetch_cache)};
}

Slot Pipeline::fetched_slot(bool has_word, Exception fault) {
  const std::uint32_t pc = fetch_.address();
  if (drops_next_word() || stages_.decode.op() == Op::rfe) return {.pc = pc};
  if (fault != Exception::none || !has_word) return {.pc = pc, .fault = fault};
  const std::uint32_t word = fetch_.take_word();
  return {.instruction = decode(word), .pc = pc, .word = word};
}

void Pipeline::advance(std::uint32_t unanswered_address) {
  if (step_.is_taken && stages_.execute.op() != Op::rfe) {
    stages_.branch = TakenBranch{stages_.execute.pc, step_.value};
  } else if (!stages_.execute.is_bubble()) {
    stages_.branch.reset();
  }
  stages_.follows_taken_branch = step_.is_taken;
  stages_.execute = stages_.decode;
  if (stages_.fetched) {
    stages_.decode = *stages_.fetched;
  } else {
    stages_.decode = {.pc = unanswered_address, .cause = Stall::fetch};
  }
  stages_.fetched.reset();
  step_ = {};
}

void Pipeline::charge_stall(std::uint32_t awaited, Cycle cycles) {
  if (exceptions_.is_redirecting(now_)) {
    account_.add(Stall::branch, cycles);
  } else if (step_.awaits_host && !data_.is_drained(now_)) {
    data_.charge_drain(cycles);
  } else if (now_ >= ready_at()) {
    // The word behind an l.rfe is dropped, and a taken branch waits only for its target's.
    if (stages_.decode.op() == Op::rfe) awaited = stages_.decode.pc;
    fetch_.charge(drops_next_word() ? step_.value : awaited, cycles);
  } else if (!data_.is_busy()) {  // The data unit charges its own stalls.
    account_.add(Stall::execute, cycles);
  }
}

void Pipeline::skip_idle_cycles() {
  // SPR accesses, hooks and fences may act in any cycle, and so may any step in its first two.
  if (step_.spr || stages_.execute.op() == Op::hook || is_fence() || now_ <= step_.first_cycle + 1)
    return;
  Cycle until = std::min({account_.horizon(), fetch_.bus().next_change(), data_.next_transfer()});
  if (ready_at() >= now_) until = std::min(until, ready_at());
  if (until <= now_) return;
  charge_stall(fetch_.address(), until - now_);
  now_ = until;
}

}  // namespace sealsim::or1200
