// Lets threads wait in a queue of its own, for a run that has the SystemC kernel to itself.
#pragma once

#include <algorithm>
#include <optional>
#include <systemc>

#include "platform/thread_table.hpp"
#include "platform/turn_queue.hpp"

namespace sealsim {

/// The kernel's time stands still, and a thread that has to wait resumes the next one directly.
/// Threads that are due in the same phase of a cycle run in the order of their ranks, so the order
/// does not depend on who waited when. That is what allows a core to run ahead.
class QueueDispatcher {
 public:
  /// What a Wakeup's sleepers wait for.
  using Signal = TurnQueue::Entry;

  /// Create it just before the kernel starts. Each of `threads` has to begin with await_start().
  explicit QueueDispatcher(const ThreadTable& threads);
  static void await_start(ScheduledThread& self) { suspend(self); }

  /// The turn that is being taken.
  [[nodiscard]] const Turn& present() const { return present_; }
  [[nodiscard]] Cycle now() const { return cycle_of(present_.at); }
  /// The first cycle in which another thread is due, or `last` if that is earlier.
  [[nodiscard]] Cycle next_cycle(Cycle last) const { return std::min(last, queue_.first_cycle()); }
  [[nodiscard]] bool has_work() const { return !queue_.empty(); }

  /// Returns once all that is due before `at` has happened. `self` is the running thread.
  void wait_until(ScheduledThread& self, Instant at);
  /// Likewise, but returns sooner if `signal` is notified.
  void sleep(ScheduledThread& self, const Signal& signal, std::optional<Instant> deadline);
  /// Of two notifications, the earlier holds.
  void notify(Signal& signal, Instant at);
  void cancel(Signal& signal) { queue_.remove(signal); }
  /// Gives a suspended thread the turn that it would have if it had waited for `at` all along.
  void move(ScheduledThread& thread, Instant at) { queue_.put(thread.entry, {at, 0, thread.rank}); }

  /// No turn after `last` is given.
  void end_after(Instant last) { last_ = last; }
  /// Ends the waits of the threads that wake at the end. From then on time stands still, at
  /// `stopped_at` if that is later than the present.
  void finish(Instant stopped_at);

 private:
  [[nodiscard]] Turn turn_at(Instant at, std::uint32_t rank) const {
    return at > present_.at ? Turn{at, 0, rank} : Turn{present_.at, present_.round + 1, rank};
  }
  /// Takes turns from the queue until one is a thread's. Null if there is none.
  ScheduledThread* take_next();
  /// Resumes the next thread, and returns when `self` has its turn.
  void yield(ScheduledThread& self);
  static void suspend(ScheduledThread& self);
  void restart();

  const ThreadTable& threads_;
  TurnQueue queue_;
  Turn present_;
  Instant last_ = ~Instant{0};
  bool has_started_ = false;
  sc_core::sc_event all_suspended_;
};

}  // namespace sealsim
