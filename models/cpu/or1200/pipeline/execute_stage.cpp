// What happens as an instruction enters and leaves the execute stage.
#include <fmt/format.h>

#include <algorithm>
#include <string>

#include "cpu/or1200/isa/hooks.hpp"
#include "cpu/or1200/pipeline/pipeline.hpp"

namespace sealsim::or1200 {

void Pipeline::begin_step() {
  step_ = {.begun = true, .first_cycle = now_, .ready_at = now_};
  if (execute_.is_bubble() && execute_.fault == Exception::none) return;
  const Instruction& in = execute_.instruction;
  const Registers& regs = machine_.regs;
  if (machine_.profile.is_on()) [[unlikely]]
    begin_in_profile();
  if (exceptions_.awaits_handler()) {
    exceptions_.check_handler(execute_, now_);
    account_.look_ahead();
  }

  if (is_arithmetic(in.op)) {
    step_.ready_at += arithmetic_wait(in.op, in, regs);
    if (is_accumulate(in.op)) product_ready_at_ = now_ + product_delay;
    wait_for_accumulator();
  } else if (in.op == Op::rfe) {
    step_.is_taken = true;
    step_.value = machine_.system.return_address() & ~3U;
    ++step_.ready_at;
  } else if (is_branch(in.op)) {
    step_.is_taken = is_taken(in.op, regs);
    step_.value = branch_target(in.op, in, execute_.pc, regs);
    // A word of zero is a jump to itself, and no program has that in its own delay slot.
    if (execute_.word == 0 && jump_ && jump_->target == jump_->pc) {
      stop(StopReason::fault,
           fmt::format("ran into empty memory at {}{}", machine_.core.place_of(jump_->pc),
                       exceptions_.history()));
    }
  } else if (in.op == Op::mfspr || in.op == Op::mtspr) {
    begin_spr_access();
  } else {
    step_.awaits_host = host_calls_.serves(in);
  }

  if (now_ >= loop_watch_.next_look()) watch_for_loop();
  // The fast path may have started the access already.
  if (is_access(in.op) && !data_.is_busy()) data_.start_access(in, execute_.pc, now_);
}

void Pipeline::wait_for_accumulator() {
  // The stall that l.macrc asks for from the decode stage also holds a divide ahead of it.
  if (execute_.op() == Op::macrc) {
    step_.ready_at = std::max({step_.ready_at, product_ready_at_, accumulate_retired_ + 3});
  } else if (is_divide(execute_.op()) && decode_.op() == Op::macrc) {
    step_.ready_at = std::max(step_.ready_at, product_ready_at_);
  }
}

void Pipeline::begin_spr_access() {
  ++step_.ready_at;
  const bool writes = execute_.op() == Op::mtspr;
  // As in the OR1200, a user may read every register, and writes none.
  if (writes && !machine_.system.mode().has(Mode::supervisor)) return;
  const Spr spr = Spr::of(execute_.instruction, machine_.regs);
  step_.spr = spr;
  step_.writes_spr = writes;
  step_.value = machine_.regs.gpr[execute_.instruction.b];
  if (writes && spr.group == SprGroup::data_cache)
    data_.start_control(spr.index, step_.value, now_);
}

void Pipeline::watch_for_loop() {
  const Op op = execute_.op();
  if (loop_watch_.is_stuck(execute_.pc, jump_ ? jump_->target : 0, now_)) {
    stop(StopReason::fault,
         fmt::format("stuck in a loop that nothing can end at {}{}",
                     machine_.core.place_of(execute_.pc), exceptions_.history()));
  }
  if (is_access(op)) {
    const auto address =
        data_.memory_behind(effective_address(execute_.instruction, machine_.regs));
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
  const auto [last_cycle, fault] = host_calls_.serve(execute_, now_);
  now_ = last_cycle;
  step_.awaits_host = false;
  if (!fault) return;
  execute_.fault = fault->exception;
  step_.value = fault->address;
}

Exception Pipeline::early_exception() const {
  if (execute_.fault != Exception::none) return execute_.fault;
  if (execute_.op() == Op::illegal || (needs_mac(execute_.op()) && !machine_.has_mac)) {
    return Exception::illegal_instruction;
  }
  if (execute_.op() == Op::trap) return Exception::trap;
  return data_.is_busy() && now_ >= data_.done_at() ? data_.fault() : Exception::none;
}

Exception Pipeline::late_exception() {
  const Op op = execute_.op();
  if (op == Op::sys) return Exception::system_call;
  if (machine_.system.mode().has(Mode::overflow_traps) && machine_.regs.overflow &&
      writes_overflow(op)) {
    return Exception::range;
  }
  // An interrupt returns to what is in the decode stage, which next to a jump would lose it.
  if (step_.is_taken || follows_taken_branch_ || exceptions_.awaits_handler()) {
    return Exception::none;
  }
  return now_ >= exceptions_.alarm_due() ? Exception::alarm
                                         : machine_.system.pending_interrupt(now_);
}

void Pipeline::write_system_registers() {
  const bool is_first_cycle = now_ == step_.first_cycle;
  if (execute_.op() == Op::rfe && is_first_cycle) machine_.system.leave_handler(now_);
  if (!step_.writes_spr || !step_.spr) return;
  // An l.mtspr writes in every cycle that it spends in the stage, which a moving register shows.
  const Spr spr = *step_.spr;
  if (spr.group == SprGroup::fetch_cache) {
    fetch_.invalidate(step_.value);
  } else if (is_first_cycle || spr.group == SprGroup::timer || spr.group == SprGroup::interrupts) {
    machine_.system.write(spr, step_.value, now_);
  }
}

void Pipeline::retire() {
  if (execute_.is_bubble()) {
    if (execute_.cause == Stall::fetch) {
      Waits none;
      machine_.charge_fetch(execute_.pc, 1, none);
    } else {
      account_.add(execute_.cause, 1);
    }
    return;
  }
  const Instruction& in = execute_.instruction;
  if (is_arithmetic(in.op)) {
    compute(in.op, in, machine_.regs);
    if (is_accumulate(in.op)) accumulate_retired_ = now_;
  } else if (data_.is_busy()) {
    data_.finish(now_);
  } else if (in.op == Op::mfspr && step_.spr) {
    machine_.regs.gpr[in.d] = machine_.system.read(*step_.spr, execute_.pc, now_);
  } else {
    link(in.op, execute_.pc, machine_.regs);
    if (const auto kind = step_.is_taken ? kind_of_jump(in.op, in) : std::nullopt)
      machine_.core.note_jump(*kind, execute_.pc, step_.value, call_length);
  }

  machine_.core.retire_one();
  if (machine_.core.retirements.note(execute_.pc, now_, is_store(in.op)) && fast_path_)
    fast_path_->code().forget_all();
  for (Observer* tracer : tracers_) {
    tracer->retired({now_, execute_.pc, execute_.word, &disassemble, is_store(in.op)});
  }
}

void Pipeline::raise(Exception exception) {
  ExceptionUnit::Cause cause{.exception = exception, .pc = execute_.pc, .address = execute_.pc};
  const bool data_faulted = data_.is_busy();
  if (data_faulted) {
    cause.address = data_.virtual_address();
    data_.finish(now_);
  } else if (execute_.op() == Op::hook && execute_.fault != Exception::none) {
    cause.address = step_.value;
  }
  const bool is_interrupt =
      exception == Exception::tick || exception == Exception::interrupt ||
      (exception == Exception::alarm && !data_faulted && execute_.fault == Exception::none);
  cause.is_interrupt = is_interrupt;
  if (jump_ && !is_interrupt) {
    cause.in_delay_slot = true;
    cause.return_address = jump_->pc;
  } else {
    const bool is_complete = is_interrupt || exception == Exception::system_call;
    cause.return_address = is_complete ? decode_.pc : execute_.pc;
  }
  exceptions_.raise(cause, now_);
  account_.look_ahead();
  empty_stages();
}

void Pipeline::empty_stages() {
  execute_ = decode_ = {};
  fetched_.reset();
  jump_.reset();
  follows_taken_branch_ = false;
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
