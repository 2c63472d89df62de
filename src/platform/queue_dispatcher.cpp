#include "platform/queue_dispatcher.hpp"

#include "api/failure.hpp"

namespace sealsim {

QueueDispatcher::QueueDispatcher(const ThreadTable& threads) : threads_(threads) {
  for (const auto& thread : threads.all()) move(*thread, 0);
  sc_core::sc_spawn_options options;
  options.spawn_method();
  options.set_sensitivity(&all_suspended_);
  sc_core::sc_spawn([this] { restart(); }, ":dispatch", &options);
}

inline ScheduledThread* QueueDispatcher::take_next() {
  while (!queue_.empty() && queue_.first().turn.at <= last_) {
    TurnQueue::Entry& entry = queue_.first();
    queue_.remove(entry);
    present_ = entry.turn;
    if (entry.thread != nullptr) return entry.thread;
    for (const auto& thread : threads_.all()) {
      if (thread->sleeps_on == &entry)
        queue_.put(thread->entry, {present_.at, present_.round, thread->rank});
    }
  }
  return nullptr;
}

// Threads resume each other within one delta cycle. The next begins only when none is running: once
// all have started, and whenever one has ended without resuming another.
void QueueDispatcher::restart() {
  // Its first call comes before any thread has started.
  if (sc_core::sc_delta_count() != 0) {
    has_started_ = true;
    ScheduledThread* const next = take_next();
    if (next == nullptr) return;
    next->resumed.notify();
  }
  all_suspended_.notify(sc_core::SC_ZERO_TIME);
}

void QueueDispatcher::suspend(ScheduledThread& self) {
  const SuspendedThread suspended;
  self.is_suspended = true;
  sc_core::wait(self.resumed);
  self.is_suspended = false;
}

void QueueDispatcher::yield(ScheduledThread& self) {
  ScheduledThread* const next = has_started_ ? take_next() : nullptr;
  if (next == &self) return;
  if (next != nullptr) next->resumed.notify();
  suspend(self);
}

void QueueDispatcher::wait_until(ScheduledThread& self, Instant at) {
  if (at <= present_.at) return;
  const Turn turn{at, 0, self.rank};
  if (queue_.empty() || turn.precedes(queue_.first().turn)) {
    present_ = turn;
    return;
  }
  queue_.put(self.entry, turn);
  yield(self);
}

void QueueDispatcher::sleep(ScheduledThread& self, const Signal& signal,
                            std::optional<Instant> deadline) {
  if (deadline) queue_.put(self.entry, turn_at(*deadline, self.rank));
  self.sleeps_on = &signal;
  yield(self);
  self.sleeps_on = nullptr;
}

// Its rank is below any thread's, so it wakes only those who slept before its instant began.
void QueueDispatcher::notify(Signal& signal, Instant at) {
  const Turn turn = turn_at(at, 0);
  if (!signal.is_queued || turn.precedes(signal.turn)) queue_.put(signal, turn);
}

void QueueDispatcher::finish(Instant stopped_at) {
  if (stopped_at > present_.at) present_ = {.at = stopped_at};
  last_ = present_.at;
  for (const auto& thread : threads_.all()) {
    if (thread->wakes_at_end && thread->is_suspended)
      queue_.put(thread->entry, turn_at(last_, thread->rank));
  }
  all_suspended_.notify(sc_core::SC_ZERO_TIME);
}

}  // namespace sealsim
