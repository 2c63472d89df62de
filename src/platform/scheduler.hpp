// The masters' threads: how far each may run ahead, and when all stop.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <systemc>
#include <vector>

#include "platform/kernel_dispatcher.hpp"
#include "platform/queue_dispatcher.hpp"
#include "platform/thread_table.hpp"
#include "platform/timebase.hpp"
#include "sealsim/run_ahead.hpp"
#include "sealsim/simulation.hpp"

namespace sealsim {

class Scheduler {
 public:
  explicit Scheduler(std::uint64_t clock_hertz)
      : time_(clock_hertz), last_cycle_(time_.last_representable()) {}

  [[nodiscard]] const Timebase& time() const { return time_; }
  /// The cycle that all threads have come to. The running one may be further on.
  [[nodiscard]] Cycle now() const { return queue_ ? queue_->now() : kernel_.now(); }

  // These five do what Simulation's functions of the same names promise.
  [[nodiscard]] Cycle last_cycle() const { return has_own_ends_ ? own_last_cycle() : last_cycle_; }
  [[nodiscard]] Cycle horizon() const {
    return ahead_.empty() ? next_turn() : horizon_behind_cores();
  }
  bool reach(Cycle cycle, Phase phase);
  /// The run then ends after its last cycle even if no thread asks for a later one.
  void expect_last_cycle() {
    refused_ = true;
    kernel_.expect_end();
  }
  [[nodiscard]] std::unique_ptr<Wakeup> make_wakeup();
  [[nodiscard]] std::size_t current_master() const;

  // And these four what RunAheadScheduler's do.
  [[nodiscard]] bool allows_run_ahead() const { return queue_.has_value(); }
  [[nodiscard]] Cycle next_turn() const {
    return queue_ && !has_own_ends_ && !has_ended_ ? queue_->next_cycle(last_cycle_)
                                                   : next_turn_in_general();
  }
  void wait_ahead(Cycle cycle, Speculation& work);
  void recall_cores();

  /// Nothing for a thread that belongs to no master, such as that of a device without DMA.
  [[nodiscard]] std::optional<std::size_t> running_master() const;
  /// The last cycle of the whole run, whichever thread asks.
  [[nodiscard]] Cycle last_cycle_of_run() const { return last_cycle_; }
  /// Whether the end of the run has kept the master from doing something.
  [[nodiscard]] bool was_cut_off(std::size_t master) const { return masters_[master].was_refused; }
  /// The latest cycle that any thread has reached; -1 if none has.
  [[nodiscard]] Cycle latest_reached() const { return latest_reached_; }

  enum class MasterKind : std::uint8_t {
    core,
    outside,  ///< Stands for initiators outside an embedded platform.
    other,
  };
  /// Masters are numbered in the order in which they are added. A thread that the model makes for
  /// itself in `module` counts as the master's too. Among masters that are due together, the
  /// lowest `precedence` goes first.
  void add_master(const sc_core::sc_object& module, MasterKind kind, std::size_t precedence,
                  std::function<void()> body);
  /// Call it between the last add_master() and run(), if no process but the models' threads will
  /// exist and those wait only through this class. See QueueDispatcher.
  void bypass_kernel();
  /// Both run once, in this order, when elaboration has ended and no thread has started.
  void before_start(std::function<void()> load, std::function<void()> start);
  /// While `flag` is set, `action` runs at the start of every reach() and Wakeup::wait. It gets
  /// the cycle that the thread has come to.
  void when_flagged(const std::atomic<bool>& flag, std::function<void(Cycle)> action);
  /// Lets nothing run after `cycle`.
  void stop_after(Cycle cycle);
  /// Likewise for one master.
  void stop_master_after(std::size_t master, Cycle cycle);
  /// For a master whose thread is about to wait for the processes that do its work.
  void leave_work_to_foreign_processes();
  /// From now on the run is over once its own threads are idle, though a foreign clock goes on.
  void end_when_idle() { kernel_.end_when_idle(); }

  /// Why no thread goes on.
  enum class Halt : std::uint8_t {
    idle,            ///< None has anything left to do.
    last_cycle,      ///< The last cycle has passed.
    kernel_stopped,  ///< sc_stop() was called, so those that are waiting can never be woken.
  };

  /// For a run that has the kernel to itself. Rethrows what a thread threw.
  Halt run();
  /// For a run that is idle: wakes the sleeping cores, to go through its cycles to `last`.
  void end_idle_run(Cycle last);

  /// Takes the place of run() for a platform inside `home`, whose owner calls sc_start.
  struct Embedding {
    const sc_core::sc_object* home = nullptr;
    std::function<void(Halt)> halted{};
    /// Called while the exception of a master's thread is being handled.
    std::function<void()> failed{};
  };
  void embed(Embedding embedding);
  void decouple() { kernel_.decouple(); }
  /// Ends an embedded run after `last`, at once. `halted` is not called.
  void abandon(Cycle last);

 private:
  class DispatchedWakeup;
  using Thread = ScheduledThread;

  struct Master {
    const sc_core::sc_object* module;
    MasterKind kind;
    Cycle last_cycle = never;
    bool was_refused = false;
  };
  struct CoreAhead {
    Thread* thread;
    Speculation* work;
  };

  /// Adds a thread that is no master's own to the table, the first time that it asks.
  [[nodiscard]] Thread& running_thread() const;
  [[nodiscard]] Thread& adopt_running_thread() const;
  void heed_flag(Cycle wanted);
  [[nodiscard]] Cycle own_last_cycle() const;
  [[nodiscard]] Cycle next_turn_in_general() const;
  [[nodiscard]] Cycle horizon_behind_cores() const;
  void note_failure();
  void start_dispatching();
  /// The kernel has got past the run's last turn.
  void pass_end();
  void run_kernel();
  /// Wakes the cores that are still waiting when the run stops, so that they count their last
  /// cycles. From here on, the horizon lies after the last cycle.
  void wake_for_end();
  /// Likewise, from outside the kernel, and returns when they have done so.
  void let_cores_finish();
  void return_to_main_thread() const;

  Timebase time_;
  Cycle last_cycle_;
  mutable ThreadTable threads_;
  KernelDispatcher kernel_{time_, threads_};
  std::optional<QueueDispatcher> queue_;  ///< Takes the place of `kernel_`.
  std::vector<Master> masters_;
  std::vector<CoreAhead> ahead_;
  std::unique_ptr<sc_core::sc_module> starter_;
  Embedding embedding_;
  std::optional<Halt> halt_;
  Cycle latest_reached_ = -1;
  bool running_ = false;
  bool was_stopped_ = false;  ///< By stop_after(), while it was running.
  bool has_ended_ = false;
  bool has_own_ends_ = false;  ///< Some master ends before the run does.
  bool refused_ = false;       ///< Set by expect_last_cycle(), as when a thread is refused.
  std::exception_ptr failure_;
  const std::atomic<bool>* flag_ = nullptr;
  std::function<void(Cycle)> flagged_action_;
};

}  // namespace sealsim
