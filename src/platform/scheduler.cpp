#include "platform/scheduler.hpp"

#include <algorithm>
#include <string_view>
#include <utility>

#include "api/failure.hpp"
#include "api/thread.hpp"

namespace sealsim {
namespace {

constexpr std::size_t thread_stack_bytes = 1_MiB;

class Starter final : public sc_core::sc_module {
 public:
  Starter(const sc_core::sc_module_name& name, std::function<void()> action)
      : sc_module(name), action_(std::move(action)) {}

 private:
  void start_of_simulation() override { action_(); }

  std::function<void()> action_;
};

}  // namespace

inline Scheduler::Thread& Scheduler::running_thread() const {
  Thread* const thread = threads_.running();
  return thread != nullptr ? *thread : adopt_running_thread();
}

Scheduler::Thread& Scheduler::adopt_running_thread() const {
  Thread& thread = threads_.add(sc_core::sc_get_current_process_handle());
  // A thread that a model made for itself is named after the module that holds it.
  const std::string_view path = thread.handle.name();
  const auto owner = std::ranges::find(masters_, path.substr(0, path.find('.')), &Master::name);
  if (owner != masters_.end()) thread.master = static_cast<std::size_t>(owner - masters_.begin());
  return thread;
}

inline void Scheduler::heed_flag(Cycle wanted) {
  if (flag_ != nullptr && flag_->load(std::memory_order_relaxed) && running_) [[unlikely]] {
    recall_cores();
    flagged_action_(wanted < horizon() ? wanted : now());
  }
}

class Scheduler::DispatchedWakeup final : public Wakeup {
 public:
  explicit DispatchedWakeup(Scheduler& scheduler)
      : scheduler_(scheduler),
        queue_(scheduler.queue_),
        last_possible_(scheduler.time_.last_representable()) {}
  DispatchedWakeup(const DispatchedWakeup&) = delete;
  DispatchedWakeup& operator=(const DispatchedWakeup&) = delete;
  ~DispatchedWakeup() override {
    if (queue_) queue_->cancel(in_queue_);
  }

  Cycle wait(Cycle deadline) override {
    scheduler_.heed_flag(never);
    std::optional<Instant> until;
    if (deadline <= last_possible_) until = instant_of(deadline, Phase::event);
    Thread& self = scheduler_.running_thread();
    queue_ ? queue_->sleep(self, in_queue_, until)
           : scheduler_.kernel_.sleep(self, in_kernel_, until);
    running_now.cycle = scheduler_.now();
    return scheduler_.has_ended_ ? scheduler_.last_cycle_ + 1 : running_now.cycle;
  }

  void notify(Cycle at) override {
    if (at > last_possible_) return;
    const Instant instant = instant_of(at, Phase::event);
    queue_ ? queue_->notify(in_queue_, instant) : scheduler_.kernel_.notify(in_kernel_, instant);
  }

 private:
  Scheduler& scheduler_;
  std::optional<QueueDispatcher>& queue_;
  Cycle last_possible_;
  QueueDispatcher::Signal in_queue_;
  KernelDispatcher::Signal in_kernel_;
};

Cycle Scheduler::own_last_cycle() const {
  const std::optional<std::size_t> master = running_master();
  return master ? std::min(last_cycle_, masters_[*master].last_cycle) : last_cycle_;
}

bool Scheduler::reach(Cycle cycle, Phase phase) {
  heed_flag(cycle);
  const bool was_in_run = cycle <= last_cycle();
  if (was_in_run && cycle >= horizon()) {
    const Instant at = instant_of(cycle, phase);
    queue_ ? queue_->wait_until(running_thread(), at) : kernel_.wait_until(running_thread(), at);
  }
  running_now.cycle = cycle;
  // A master that was waiting for a bus still makes its transfer if its program exited meanwhile,
  // since the bus may have chosen it, and the losers are woken only when the bus is released.
  const bool keeps_its_turn = was_in_run && phase == Phase::arbitration;
  if (cycle <= (keeps_its_turn ? last_cycle_ : last_cycle())) return true;
  refused_ = refused_ || cycle > last_cycle_;
  if (const std::optional<std::size_t> master = running_master())
    masters_[*master].was_refused = true;
  return false;
}

void Scheduler::wait_ahead(Cycle cycle, Speculation& work) {
  Thread& self = running_thread();
  ahead_.push_back({&self, &work});
  queue_.value().wait_until(self, instant_of(std::min(cycle, last_cycle()), Phase::request));
  std::erase_if(ahead_, [&](const CoreAhead& core) { return core.thread == &self; });
}

void Scheduler::recall_cores() {
  while (!ahead_.empty()) {
    const CoreAhead core = ahead_.back();
    ahead_.pop_back();
    const Turn present = queue_.value().present();
    const Cycle cycle = cycle_of(present.at);
    const Turn own_turn{instant_of(cycle, Phase::request), 0, core.thread->rank};
    const Cycle next = core.work->roll_back(cycle, own_turn.precedes(present));
    queue_.value().move(*core.thread, instant_of(std::min(next, last_cycle_), Phase::request));
  }
}

std::unique_ptr<Wakeup> Scheduler::make_wakeup() {
  return std::make_unique<DispatchedWakeup>(*this);
}

std::size_t Scheduler::current_master() const {
  if (const std::optional<MasterId> master = ActingFor::master()) return *master;
  return running_master().value_or(0);
}

std::optional<std::size_t> Scheduler::running_master() const {
  if (sc_core::sc_get_current_process_b() == nullptr) return std::nullopt;
  return running_thread().master;
}

void Scheduler::add_master(const std::string& name, bool is_core, std::function<void()> body) {
  // The kernel would turn an exception into its own kind of report, and lose the type.
  const auto guarded = [this, name, body = std::move(body)] {
    try {
      if (queue_) QueueDispatcher::await_start(running_thread());
      running_now.cycle = now();
      while_running(name, body);
    } catch (const sc_core::sc_unwind_exception&) {
      throw;
    } catch (...) {
      if (!failure_) failure_ = std::current_exception();
      sc_core::sc_pause();
    }
  };
  Thread& thread = threads_.add(spawn_thread(name + ":run", thread_stack_bytes, guarded));
  thread.master = masters_.size();
  thread.wakes_at_end = is_core;
  masters_.push_back({name, is_core});
}

void Scheduler::bypass_kernel() {
  queue_.emplace(threads_).end_after(instant_of(last_cycle_, Phase::end));
}

void Scheduler::before_start(std::function<void()> action) {
  starter_ = std::make_unique<Starter>(":start", std::move(action));
}

void Scheduler::when_flagged(const std::atomic<bool>& flag, std::function<void(Cycle)> action) {
  flag_ = &flag;
  flagged_action_ = std::move(action);
}

void Scheduler::stop_after(Cycle cycle) {
  last_cycle_ = std::clamp<Cycle>(cycle, 0, last_cycle_);
  if (queue_) queue_->end_after(instant_of(last_cycle_, Phase::end));
  if (running_) stop_.notify(Timebase::until(time_.ticks(last_cycle_, Phase::end) + 1));
}

void Scheduler::stop_master_after(std::size_t master, Cycle cycle) {
  masters_[master].last_cycle = std::max<Cycle>(cycle, 0);
  has_own_ends_ = true;
}

bool Scheduler::run() {
  const SuspendedThread main_thread;
  sc_core::sc_spawn_options options;
  options.spawn_method();
  options.dont_initialize();
  options.set_sensitivity(&stop_);
  sc_core::sc_spawn([] { sc_core::sc_pause(); }, ":stop", &options);

  running_ = true;
  sc_core::sc_start(sc_core::sc_time::from_value(time_.ticks(last_cycle_, Phase::end) + 2),
                    sc_core::SC_EXIT_ON_STARVATION);
  running_ = false;
  const bool work_remains =
      refused_ || sc_core::sc_pending_activity() || (queue_ && queue_->has_work());
  if (work_remains && !failure_) let_cores_finish();
  return_to_main_thread();
  return work_remains;
}

void Scheduler::end_idle_run(Cycle last) {
  const SuspendedThread main_thread;
  stop_after(last);
  let_cores_finish();
  return_to_main_thread();
}

void Scheduler::return_to_main_thread() const {
  return_sanitizer_to_main_stack();
  if (failure_) std::rethrow_exception(failure_);
}

void Scheduler::let_cores_finish() {
  if (std::ranges::none_of(masters_, &Master::is_core)) return;
  has_ended_ = true;
  for (Master& master : masters_) master.was_refused = master.was_refused || master.is_core;
  if (queue_) {
    // Only a stop moves the kernel's time, which it takes to the end of the last cycle.
    queue_->finish(Timebase::now_ticks() != 0 ? instant_of(last_cycle_, Phase::end) : 0);
  } else {
    kernel_.finish();
  }
  while (sc_core::sc_pending_activity_at_current_time()) sc_core::sc_start(sc_core::SC_ZERO_TIME);
}

}  // namespace sealsim
