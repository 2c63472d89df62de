#include "platform/kernel_dispatcher.hpp"

#include <algorithm>

#include "api/failure.hpp"

namespace sealsim {

Cycle KernelDispatcher::next_cycle(Cycle last) const {
  const sc_core::sc_simcontext& kernel = *sc_core::sc_get_curr_simcontext();
  if (kernel.pending_activity_at_current_time()) return std::min(last, time_.now());
  sc_core::sc_time next;
  if (!kernel.next_time(next) || next.value() >= time_.ticks(last)) return last;
  return time_.cycle_at(next.value());
}

void KernelDispatcher::wait_until(const ScheduledThread& self, Instant at) const {
  const sc_core::sc_time delay = time_until(at);
  if (delay == sc_core::SC_ZERO_TIME) return;
  const SuspendedThread suspended;
  self.wakes_at_end ? sc_core::wait(delay, ended_) : sc_core::wait(delay);
}

void KernelDispatcher::sleep(const ScheduledThread& self, Signal& signal,
                             std::optional<Instant> deadline) const {
  const auto wait_for = [&](const auto& events) {
    const SuspendedThread suspended;
    deadline ? sc_core::wait(time_until(*deadline), events) : sc_core::wait(events);
  };
  if (!self.wakes_at_end) return wait_for(signal.event);
  // NOLINTNEXTLINE(readability-container-size-empty): its empty() is not public
  if (signal.event_or_end.size() == 0) {
    signal.event_or_end |= signal.event;
    signal.event_or_end |= ended_;
  }
  wait_for(signal.event_or_end);
}

}  // namespace sealsim
