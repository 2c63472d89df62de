// What the hart does while it runs ahead of other masters. See RunAhead.
#include <algorithm>

#include "cpu/riscv/generic/hart.hpp"

namespace sealsim::riscv {

void Hart::include_state(Checkpoint& checkpoint) {
  checkpoint.include(pc_, access_due_at_, time_, fast_.regs, fast_.scoreboard, fast_.counts,
                     fast_.bubbles_end, fast_.float_status, fast_.retired);
  fast_.predictor.include_in(checkpoint);
}

Cycle Hart::private_until() {
  if (asleep_ || held_ != nullptr || core_.interrupt_latency.awaits(pc_) ||
      (privileged_.has_interrupt() && privileged_.interrupt())) {
    return 0;
  }
  // The instruction after which the host is served is left out.
  const auto left =
      static_cast<Cycle>(std::min(to_host_.due(), core_.watch.count_due()) - fast_.retired);
  return std::min(next_event(), time_.now() + left - 1);
}

[[gnu::noinline]] bool Hart::issue_privately(Cycle limit, FastPath::UntilJump jump) {
  fast_.is_private = true;
  const std::uint64_t retired = run_fast_path(limit, jump);
  fast_.is_private = false;
  charge_fast_path(retired);
  core_.fetch_route.counts.reads += retired;
  pc_ = fast_.at->pc;
  return fast_.halt == FastPath::Halt::out_of_time;
}

[[gnu::flatten]] Cycle Hart::run_privately(Cycle limit) {
  using enum translate::Reason;
  if (!translated_->is_usable(time_.now())) return run_again(limit);
  while (time_.now() < limit) {
    const translate::Stop& stop = translated_->run(pc_, time_.now(), limit);
    if (stop.now != time_.now()) charge_translated(stop);
    if (stop.reason == access) {
      access_due_at_ = stop.now;
      break;
    }
    const Cycle until = stop.reason == unusual ? std::min(stop.now + 1, limit) : limit;
    if (!issue_privately(until, static_cast<FastPath::UntilJump>(stop.reason != out_of_time)))
      break;
  }
  return time_.now();
}

// This avoids translated code, which might stop at an access that the handlers completed the first
// time.
[[gnu::noinline]] Cycle Hart::run_again(Cycle limit) {
  while (time_.now() < limit && issue_privately(limit, FastPath::UntilJump::no)) continue;
  return time_.now();
}

}  // namespace sealsim::riscv
