// Lets threads wait in the SystemC kernel, among whatever other processes it has.
#pragma once

#include <systemc>

#include "platform/thread_table.hpp"
#include "platform/timebase.hpp"

namespace sealsim {

/// QueueDispatcher has the same functions, and is faster where it can be used.
class KernelDispatcher {
 public:
  /// What a Wakeup's sleepers wait for.
  struct Signal {
    sc_core::sc_event event;
    sc_core::sc_event_or_list event_or_end;
  };

  explicit KernelDispatcher(const Timebase& time) : time_(time) {}

  [[nodiscard]] Cycle now() const { return time_.now(); }
  /// The first cycle in which another process is due, or `last` if that is earlier.
  [[nodiscard]] Cycle next_cycle(Cycle last) const;

  /// Returns once all that is due before `at` has happened. `self` is the running thread.
  void wait_until(const ScheduledThread& self, Instant at) const;
  /// Likewise, but returns sooner if `signal` is notified.
  void sleep(const ScheduledThread& self, Signal& signal, std::optional<Instant> deadline) const;
  void notify(Signal& signal, Instant at) const { signal.event.notify(time_until(at)); }
  /// Ends the waits of the threads that wake at the end.
  void finish() { ended_.notify(sc_core::SC_ZERO_TIME); }

 private:
  [[nodiscard]] sc_core::sc_time time_until(Instant at) const {
    return Timebase::until(time_.ticks(cycle_of(at), phase_of(at)));
  }

  const Timebase& time_;
  sc_core::sc_event ended_;
};

}  // namespace sealsim
