// What happens as an instruction enters and leaves the execute stage.
#include <fmt/format.h>

#include <algorithm>
#include <string>

#include "cpu/or1200/isa/hooks.hpp"
#include "cpu/or1200/pipeline/pipeline.hpp"

namespace sealsim::or1200 {

void Pipeline::begin_step() {
  plan_step(now_);
  const Slot& slot = stages_.execute;
  if (slot.is_bubble() && slot.fault == Exception::none) return;
  if (machine_.profile.is_on()) [[unlikely]]
    begin_in_profile(machine_, slot.pc, stages_.branch.has_value());
  if (exceptions_.awaits_handler()) {
    exceptions_.check_handler(slot, now_);
    account_.look_ahead();
  }

  // A word of zero is a jump to itself, and no program has that in its own delay slot.
  const std::optional<TakenBranch>& branch = stages_.branch;
  if (slot.op() == Op::j && slot.word == 0 && branch && branch->target == branch->pc) {
    stop(StopReason::fault, fmt::format("ran into empty memory at {}{}",
                                        machine_.core.place_of(branch->pc), exceptions_.history()));
  }
  if (slot.op() == Op::mfspr || slot.op() == Op::mtspr) begin_spr_access();
  if (now_ >= loop_watch_.next_look()) watch_for_loop();
  if (is_access(slot.op())) data_.start_access(slot.instruction, slot.pc, now_);
}

void Pipeline::plan_step(Cycle first_cycle) {
  step_ = {.begun = true, .first_cycle = first_cycle, .ready_at = first_cycle};
  const Instruction& in = stages_.execute.instruction;
  const Registers& regs = machine_.regs;
  if (is_arithmetic(in.op)) {
    step_.ready_at += arithmetic_wait(in.op, in, regs);
    if (is_accumulate(in.op)) product_ready_at_ = first_cycle + product_delay;
    wait_for_accumulator();
  } else if (in.op == Op::rfe) {
    step_.is_taken = true;
    step_.value = machine_.system.return_address() & ~3U;
    ++step_.ready_at;  // Rule B4.
  } else if (is_branch(in.op)) {
    step_.is_taken = is_taken(in.op, regs);
    step_.value = branch_target(in.op, in, stages_.execute.pc, regs);
  } else {
    step_.awaits_host = host_calls_.serves(in);
  }
}

void Pipeline::wait_for_accumulator() {
  // Rule E4. l.macrc stalls the pipeline from the decode stage on, and so holds a divide too.
  if (stages_.execute.op() == Op::macrc) {
    step_.ready_at =
        std::max({step_.ready_at, product_ready_at_, accumulate_retired_ + accumulator_read_delay});
  } else if (is_divide(stages_.execute.op()) && stages_.decode.op() == Op::macrc) {
    step_.ready_at = std::max(step_.ready_at, product_ready_at_);
  }
}

void Pipeline::begin_spr_access() {
  ++step_.ready_at;  // Rule E2.
  const bool writes = stages_.execute.op() == Op::mtspr;
  // As in the OR1200, a user may read every register, and writes none.
  if (writes && !machine_.system.mode().has(Mode::supervisor)) return;
  const Spr spr = Spr::of(stages_.execute.instruction, machine_.regs);
  step_.spr = spr;
  step_.writes_spr = writes;
  step_.value = machine_.regs.gpr[stages_.execute.instruction.b];
  if (writes && spr.group == SprGroup::data_cache)
    data_.start_control(spr.index, step_.value, now_);
}

void Pipeline::watch_for_loop() {
  const Op op = stages_.execute.op();
  if (loop_watch_.is_stuck(stages_.execute.pc, stages_.branch ? stages_.branch->target : 0, now_)) {
    stop(StopReason::fault,
         fmt::format("stuck in a loop that nothing can end at {}{}",
                     machine_.core.place_of(stages_.execute.pc), exceptions_.history()));
  }
  if (is_access(op)) {
    const auto address = data_.physical_memory_address(
        effective_address(stages_.execute.instruction, machine_.regs));
    if (!address) {
      loop_watch_.give_up(now_);
    } else if (is_store(op)) {
      loop_watch_.note_store(*address);
    }
  } else if (step_.awaits_host || (step_.spr && step_.spr->group != SprGroup::system)) {
    loop_watch_.give_up(now_);
  }
}

void Pipeline::call_host() {
  const auto [last_cycle, fault] = host_calls_.serve(stages_.execute, now_);
  now_ = last_cycle;
  step_.awaits_host = false;
  if (!fault) return;
  stages_.execute.fault = fault->exception;
  step_.value = fault->address;
}

Exception Pipeline::early_exception() const {
  if (stages_.execute.fault != Exception::none) return stages_.execute.fault;
  if (stages_.execute.op() == Op::illegal ||
      (needs_mac(stages_.execute.op()) && !machine_.has_mac)) {
    return Exception::illegal_instruction;
  }
  if (stages_.execute.op() == Op::trap) return Exception::trap;
  return data_.is_busy() && now_ >= data_.done_at() ? data_.fault() : Exception::none;
}

Exception Pipeline::late_exception() {
  const Op op = stages_.execute.op();
  if (op == Op::sys) return Exception::system_call;
  if (machine_.system.mode().has(Mode::overflow_traps) && machine_.regs.overflow &&
      writes_overflow(op)) {
    return Exception::range;
  }
  // Rule X3. An interrupt returns to the instruction in the decode stage, so next to a taken
  // branch, the jump would be lost.
  if (step_.is_taken || stages_.follows_taken_branch || exceptions_.awaits_handler()) {
    return Exception::none;
  }
  return now_ >= exceptions_.alarm_due() ? Exception::alarm
                                         : machine_.system.pending_interrupt(now_);
}

void Pipeline::write_system_registers() {
  const bool is_first_cycle = now_ == step_.first_cycle;
  if (stages_.execute.op() == Op::rfe && is_first_cycle) machine_.system.leave_handler(now_);
  if (!step_.writes_spr || !step_.spr) return;
  // An l.mtspr writes in every cycle of its step. That matters for registers that change by
  // themselves, as the timer's do.
  const Spr spr = *step_.spr;
  if (spr.group == SprGroup::fetch_cache) {
    fetch_.invalidate(step_.value);
  } else if (is_first_cycle || spr.group == SprGroup::timer || spr.group == SprGroup::interrupts) {
    machine_.system.write(spr, step_.value, now_);
  }
}

void Pipeline::retire() {
  if (stages_.execute.is_bubble()) {
    charge_bubble(machine_, stages_.execute);
    return;
  }
  const Instruction& in = stages_.execute.instruction;
  if (is_arithmetic(in.op)) {
    compute(in.op, in, machine_.regs);
    if (is_accumulate(in.op)) accumulate_retired_ = now_;
  } else if (data_.is_busy()) {
    data_.finish(now_);
  } else if (in.op == Op::mfspr && step_.spr) {
    machine_.regs.gpr[in.d] = machine_.system.read(*step_.spr, stages_.execute.pc, now_);
  } else {
    link(in.op, stages_.execute.pc, machine_.regs);
    if (const auto kind = step_.is_taken ? kind_of_jump(in.op, in) : std::nullopt)
      machine_.core.note_jump(*kind, stages_.execute.pc, step_.value, call_length);
  }
  machine_.retire(stages_.execute, now_);
}

void Pipeline::raise(Exception exception) {
  ExceptionUnit::Cause cause{
      .exception = exception, .pc = stages_.execute.pc, .address = stages_.execute.pc};
  const bool data_faulted = data_.is_busy();
  if (data_faulted) {
    cause.address = data_.virtual_address();
    data_.finish(now_);
  } else if (stages_.execute.op() == Op::hook && stages_.execute.fault != Exception::none) {
    cause.address = step_.value;
  }
  const bool is_interrupt =
      exception == Exception::tick || exception == Exception::interrupt ||
      (exception == Exception::alarm && !data_faulted && stages_.execute.fault == Exception::none);
  cause.is_interrupt = is_interrupt;
  if (stages_.branch && !is_interrupt) {
    cause.in_delay_slot = true;
    cause.return_address = stages_.branch->pc;
  } else {
    const bool is_complete = is_interrupt || exception == Exception::system_call;
    cause.return_address = is_complete ? stages_.decode.pc : stages_.execute.pc;
  }
  exceptions_.raise(cause, now_);
  account_.look_ahead();
  empty_stages();
}

void Pipeline::empty_stages() {
  stages_.execute = stages_.decode = {};
  stages_.fetched.reset();
  stages_.branch.reset();
  stages_.follows_taken_branch = false;
  step_ = {};
}

void Pipeline::run_hook(std::uint32_t code) {
  Simulation& simulation = machine_.simulation;
  const std::uint32_t argument = machine_.regs.gpr[3];
  switch (code) {
    case hook::exit:
    case hook::exit_silently:
      simulation.exit(now_, static_cast<std::int32_t>(argument));
      break;
    case hook::print:
      simulation.print(std::string(1, static_cast<char>(argument)));
      break;
    default:
      now_ = machine_.core.call_hook(code, argument, now_, data_.cache_free_at()) - 1;
  }
  account_.look_ahead();
}

}  // namespace sealsim::or1200
