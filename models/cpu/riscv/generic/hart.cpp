#include "cpu/riscv/generic/hart.hpp"

#include <algorithm>
#include <utility>

#include "cpu/riscv/isa/abi_registers.hpp"
#include "cpu/riscv/isa/csr.hpp"
#include "sealsim/short_cuts.hpp"

namespace sealsim::riscv {

Hart::Hart(ProcessorCore& core, CoupledMemories& coupled, HostInterface& host, HostedKernel* kernel,
           const Options& options)
    : core_(core),
      simulation_(core.simulation()),
      splits_misaligned_(options.splits_misaligned),
      time_(core.account),
      fetch_(core.fetch_route, coupled, time_),
      data_(core.data_route, coupled, time_),
      privileged_(options.xlen, options.id, options.timer, options.extensions, options.pmp_regions),
      fast_(options.xlen, options.extensions, options.pipeline, privileged_, core, coupled),
      semihosting_(host.semihosting),
      to_host_(host.to_host),
      kernel_(kernel),
      dead_ends_(core, host.to_host),
      wakeup_(simulation_.make_wakeup()),
      pc_(core.program != nullptr ? align_down(core.program->entry, 2) : 0) {
  fast_.fences_wait = core.posts_writes();
  if (options.device_tree != 0) {
    write_register(a0, options.id);
    write_register(a0 + 1, options.device_tree);
  }
  if (to_host_.range().size != 0) fast_.watch(to_host_.range());
  translated_.emplace(fast_);
}

Cycle Hart::run() {
  for (Observer* observer : simulation_.observers()) {
    if (observer->wants_retirements()) watchers_.push_back(observer);
  }
  steps_singly_ = !watchers_.empty() || !short_cuts().fast_paths;
  if (kernel_ != nullptr) {
    const Value isa = privileged_.peek(csr::misa, {}).value_or(0);
    privileged_.start_in_user_mode();
    fast_.note_privileged_change();
    write_register(stack_pointer_register, kernel_->start_process(isa));
  }
  if (!fast_.has_coupled && !steps_singly_) core_.run_ahead.enable(*this);
  ProgramWatch& watch = core_.watch;
  profile_.site = {pc_, fast_.stack_pointer()};
  time_.look_ahead();
  time_.stall_until(fast_.pipeline.refill, Stall::branch);
  for (;;) {
    if (fast_.retired >= std::min(watch.count_due(), to_host_.due())) {
      if (fast_.retired >= to_host_.due()) serve_to_host();
      if (fast_.retired >= watch.count_due()) watch.note_count(time_.now() - 1);
      time_.look_ahead();
    }
    core_.run_ahead.try_from(time_.now());
    if (!time_.reach(time_.now())) return time_.now() - 1;
    // No instruction takes less than a cycle, so a limit on time also limits the count.
    const auto left =
        static_cast<Cycle>(std::min(watch.count_due(), to_host_.due()) - fast_.retired);
    step(time_.now() + left);
  }
}

void Hart::step(Cycle limit) {
  const Cycle now = time_.now();
  if (inputs_.next_change() <= now) {
    inputs_.advance(now);
    privileged_.set_lines(inputs_.levels());
  }
  if (alarm_ && alarm_->cycle <= now) return take({Exception::hardware_error, 0});
  if (privileged_.has_interrupt()) {
    asleep_ = false;
    if (const std::optional<Trap> interrupt = privileged_.interrupt()) return take(*interrupt);
  }
  if (asleep_) return sleep();

  if (held_ != nullptr || steps_singly_ || core_.interrupt_latency.awaits(pc_))
    return issue_until(now + 1);
  if (now == access_due_at_) return serve_due_access();
  limit = std::min({limit, next_event(), std::max(time_.horizon(), now + 1)});
  if (limit - now >= TranslatedPath::shortest_run && translated_->is_usable(now))
    return issue_translated(limit);
  issue_until(limit);
}

[[gnu::noinline]] void Hart::issue_until(Cycle limit, FastPath::UntilJump jump) {
  const Cycle start = time_.now();
  if (profile_.is_on()) [[unlikely]]
    profile_.begin(pc_, fast_.stack_pointer());
  const std::uint64_t retired = run_fast_path(limit, jump);
  if (retired != 0 && !watchers_.empty()) announce(fast_.code.at(pc_), start);
  if (profile_.is_on()) [[unlikely]] {
    charge_and_report_fast_path(retired);
  } else {
    charge_fast_path(retired);
  }

  const bool is_unusual = fast_.halt == FastPath::Halt::unusual;
  const std::uint64_t unretired = is_unusual ? 1 : 0;
  const std::uint64_t issued = retired + unretired;
  if (core_.interrupt_latency.awaits(pc_) && issued != 0) core_.interrupt_latency.note_begun(start);
  pc_ = fast_.at->pc;
  const std::uint64_t not_coupled = issued - fast_.count_coupled_fetches(fast_.retired + unretired);
  MemoryRoute& route = core_.fetch_route;
  if (held_ == nullptr || route.is_cached(held_->pc)) route.counts.reads += not_coupled;
  if (issued != 0) release_held();
  if (is_unusual) execute(Decoded(*fast_.at));
  if (fast_.halt == FastPath::Halt::fetch) fetch();
  if (fast_.halt == FastPath::Halt::debugger) stop_for_debugger();
  if (fast_.to_report) [[unlikely]]
    report_watched();
}

void Hart::report_watched() {
  const FastPath::Watched watched = *std::exchange(fast_.to_report, std::nullopt);
  if (fast_.retired == watched.retired_before) return;
  if (fast_.halt != FastPath::Halt::unusual &&
      core_.retirements.note(watched.instruction.pc, watched.begun,
                             watched.instruction.store.has_value())) {
    translated_->forget_all();
  }
  core_.watch.note_retired(watched.instruction, time_.now() - 1);
  time_.look_ahead();
}

void Hart::charge_fast_path(std::uint64_t retired) {
  core_.count_retired(retired);
  time_.skip_to(time_.now() + static_cast<Cycle>(retired));
  charge_fast_stalls();
}

// The last instruction's stall is charged last, since the run may end within it.
void Hart::charge_fast_stalls() {
  const Cycle bubbles = std::exchange(fast_.counts.bubbles, 0);
  if (fast_.bubbles_end == fast_.now) {
    time_.stall_until(fast_.now - bubbles, Stall::execute);
    time_.stall_until(fast_.now, Stall::branch);
  } else {
    time_.stall_until(time_.now() + bubbles, Stall::branch);
    time_.stall_until(fast_.now, Stall::execute);
  }
}

[[gnu::noinline, gnu::flatten]] bool Hart::fetch() {
  if (profile_.is_on()) profile_.begin(pc_, fast_.stack_pointer());
  std::array<std::uint8_t, 4> bytes{};
  for (unsigned done = 0; done < length_of(bytes[0]); done += 2) {
    const Address address = (pc_ + done) & fast_.address_mask;
    if (!fast_.pmp.allows(address, 2, Pmp::Access::execute)) {
      take(Trap::denial(Exception::fetch_fault, address));
      return false;
    }
    const Status status =
        fetch_.fetch(address, std::span(bytes).subspan(done).first<2>(), privileged_.mode());
    if (status != Status::ok) {
      take(trap_for(status, Exception::fetch_fault, address));
      return false;
    }
  }
  fast_.code.drop_if_large();
  if (fast_.has_code(pc_, time_.now())) return true;
  held_ = &fast_.code.at(pc_);
  fast_.decode_word(*held_, low_unsigned(loaded_value(Op::lwu, bytes.data())));
  return false;
}

void Hart::release_held() {
  if (held_ != nullptr) fast_.code.forget(*std::exchange(held_, nullptr));
}

// If a check fails, its alarm traps before the next instruction.
void Hart::serve_to_host() {
  if (!time_.reach(time_.now())) return;
  const Cycle last = to_host_.serve(time_.now()).last_cycle;
  time_.skip_to(last);
  time_.stall_until(last + 1, Stall::data);
}

void Hart::sleep() {
  if (to_host_.is_waiting()) return serve_to_host();
  time_.stall_until(dead_ends_.sleep(*wakeup_, pc_, time_.now(), next_event()), Stall::idle);
}

void Hart::set_interrupt(unsigned line, bool level, Cycle at) {
  core_.run_ahead.recall();
  inputs_.set(line, level, at);
  if (asleep_) wakeup_->notify(at);
}

void Hart::trap_alarm(const Alarm& alarm) {
  if (!alarm_ || alarm.cycle < alarm_->cycle) alarm_ = alarm;
  if (asleep_) wakeup_->notify(alarm.cycle);
}

[[gnu::cold, gnu::noinline]] Trap Hart::trap_for(Status status, Exception fault, Address address) {
  if (status != Status::rejected || !alarm_) return {fault, address};
  time_.stall_until(alarm_->cycle, Stall::tag);
  return {Exception::hardware_error, address};
}

[[gnu::noinline]] void Hart::take(const Trap& trap) {
  release_held();
  asleep_ = false;
  if (!time_.reach(time_.now())) return;
  const std::optional<Address> handler = privileged_.handler_of(trap);
  const Alarm* const alarm = trap.is(Exception::hardware_error) && alarm_ ? &*alarm_ : nullptr;
  if (kernel_ != nullptr && alarm == nullptr) {
    kernel_->kill(trap, registers(), pc_, time_.now());
    time_.look_ahead();
  } else if (dead_ends_.admit_trap({trap, pc_, handler.has_value(), alarm}, time_.now()) &&
             handler) {
    ++core_.exceptions;
    if (trap.is_interrupt) ++core_.interrupts;
    if (trap.is(Exception::hardware_error)) alarm_.reset();
    core_.note_trap({.cycle = time_.now(),
                     .cause = name_of(trap),
                     .is_interrupt = trap.is_interrupt,
                     .pc = pc_,
                     .handler = *handler,
                     .address = address_of(trap)},
                    fast_.stack_pointer(),
                    inputs_.claim_rise(trap.is_interrupt ? Privileged::lines_of(trap) : 0));
    privileged_.enter(trap, std::exchange(pc_, *handler));
    fast_.note_privileged_change();
    reservation_.reset();
  }
  time_.stall_until(time_.now() + 1 + fast_.pipeline.refill, Stall::branch);
}

bool Hart::retire(const Decoded& entry) {
  if (!time_.reach(time_.now())) return false;
  announce(entry, time_.now());
  return count_retirement(entry.instruction.op, length_of(entry.word));
}

}  // namespace sealsim::riscv
