#include "platform/scheduler.hpp"

#include <algorithm>
#include <utility>

#include "api/failure.hpp"
#include "api/thread.hpp"
#include "platform/start_steps.hpp"

namespace sealsim {
namespace {

constexpr std::size_t thread_stack_bytes = 1_MiB;

/// The kernel does not tell where a call of sc_start will end, so an embedded platform must not
/// run far ahead of it. A wait costs about as much as a hundred cycles of a core.
constexpr Cycle most_cycles_ahead_of_kernel = 1'000;

// Among threads that are due together, the masters go first. The models' other threads
// follow in the order of elaboration, and foreign ones in the order of their first calls.
constexpr std::uint32_t first_model_rank = 1U << 16U;
constexpr std::uint32_t first_foreign_rank = 1U << 30U;

bool lies_within(const sc_core::sc_object* object, const sc_core::sc_object* module) {
  while (object != nullptr && object != module) object = object->get_parent_object();
  return object != nullptr;
}

}  // namespace

inline Scheduler::Thread& Scheduler::running_thread() const {
  Thread* const thread = threads_.running();
  return thread != nullptr ? *thread : adopt_running_thread();
}

Scheduler::Thread& Scheduler::adopt_running_thread() const {
  Thread& thread = threads_.add(sc_core::sc_get_current_process_handle());
  const std::optional<std::size_t> spawn_order = spawn_order_of(thread.handle);
  thread.rank = spawn_order ? first_model_rank + static_cast<std::uint32_t>(*spawn_order)
                            : first_foreign_rank + thread.rank;
  const auto owner = std::ranges::find_if(
      masters_, [&](const Master& master) { return lies_within(thread.process, master.module); });
  if (owner != masters_.end()) thread.master = static_cast<std::size_t>(owner - masters_.begin());
  // The user's simulation outlives the run, so no initiator of its may be left waiting in here.
  thread.wakes_at_end =
      thread.master ? owner->kind == MasterKind::outside
                    : embedding_.home != nullptr && !lies_within(thread.process, embedding_.home);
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
      : scheduler_(scheduler), queue_(scheduler.queue_) {}
  DispatchedWakeup(const DispatchedWakeup&) = delete;
  DispatchedWakeup& operator=(const DispatchedWakeup&) = delete;
  ~DispatchedWakeup() override {
    if (queue_) queue_->cancel(in_queue_);
    scheduler_.kernel_.cancel(in_kernel_);
  }

  Cycle wait(Cycle deadline) override {
    scheduler_.heed_flag(never);
    std::optional<Instant> until;
    if (deadline <= scheduler_.time_.last_representable())
      until = instant_of(deadline, Phase::event);
    Thread& self = scheduler_.running_thread();
    queue_ ? queue_->sleep(self, in_queue_, until)
           : scheduler_.kernel_.sleep(self, in_kernel_, until);
    running_now.cycle = scheduler_.now();
    return scheduler_.has_ended_ ? scheduler_.last_cycle_ + 1 : running_now.cycle;
  }

  void notify(Cycle at) override {
    if (at > scheduler_.time_.last_representable()) return;
    const Instant instant = instant_of(at, Phase::event);
    queue_ ? queue_->notify(in_queue_, instant) : scheduler_.kernel_.notify(in_kernel_, instant);
  }

 private:
  Scheduler& scheduler_;
  std::optional<QueueDispatcher>& queue_;
  QueueDispatcher::Signal in_queue_;
  KernelDispatcher::Signal in_kernel_;
};

Cycle Scheduler::own_last_cycle() const {
  const std::optional<std::size_t> master = running_master();
  return master ? std::min(last_cycle_, masters_[*master].last_cycle) : last_cycle_;
}

[[gnu::noinline]] Cycle Scheduler::next_turn_in_general() const {
  const Cycle last = last_cycle();
  if (has_ended_) return last + 1;
  return queue_ ? queue_->next_cycle(last) : kernel_.next_cycle(last);
}

// A core that is ahead counts as acting in every cycle. The others therefore call reach() for all
// that they share, and recall_cores() knows exactly how far they have come.
Cycle Scheduler::horizon_behind_cores() const { return std::min(next_turn(), now()); }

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
  if (cycle <= (keeps_its_turn ? last_cycle_ : last_cycle())) {
    latest_reached_ = std::max(latest_reached_, cycle);
    return true;
  }
  if (cycle > last_cycle_ && !refused_) expect_last_cycle();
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
  if (threads_.running_process() == nullptr) return std::nullopt;
  return running_thread().master;
}

void Scheduler::add_master(const sc_core::sc_object& module, MasterKind kind,
                           std::size_t precedence, std::function<void()> body) {
  const std::string name = module.basename();
  // The kernel would turn an exception into its own kind of report, and lose the type.
  const auto guarded = [this, name, body = std::move(body)] {
    Thread& self = running_thread();
    try {
      queue_ ? QueueDispatcher::await_start(self) : kernel_.await_start(self);
      running_now.cycle = now();
      while_running(name, body);
    } catch (const sc_core::sc_unwind_exception&) {
      throw;
    } catch (...) {
      note_failure();
    }
    if (!queue_) kernel_.retire(self);
  };
  Thread& thread = threads_.add(spawn_thread(name + ":run", thread_stack_bytes, guarded));
  thread.master = masters_.size();
  thread.rank = 1 + static_cast<std::uint32_t>(precedence);
  thread.wakes_at_end = kind == MasterKind::core;
  masters_.push_back({&module, kind});
}

void Scheduler::leave_work_to_foreign_processes() { kernel_.excuse_from_end(running_thread()); }

void Scheduler::note_failure() {
  if (embedding_.failed) return embedding_.failed();
  if (!failure_) failure_ = std::current_exception();
  sc_core::sc_pause();
}

void Scheduler::bypass_kernel() {
  queue_.emplace(threads_).end_after(instant_of(last_cycle_, Phase::end));
}

void Scheduler::embed(Embedding embedding) {
  embedding_ = std::move(embedding);
  kernel_.synchronise_every(most_cycles_ahead_of_kernel);
}

void Scheduler::before_start(std::function<void()> load, std::function<void()> start) {
  const auto start_all = [this, start = std::move(start)] {
    start();
    running_ = true;
  };
  starter_ = std::make_unique<StartSteps>(
      ":start", std::deque<std::function<void()>>{[this] { start_dispatching(); }, std::move(load),
                                                  start_all});
}

void Scheduler::start_dispatching() {
  time_.read_resolution();
  stop_after(time_.last_representable());
  if (queue_) return;
  kernel_.at_end([this] { pass_end(); });
  kernel_.start();
}

void Scheduler::when_flagged(const std::atomic<bool>& flag, std::function<void(Cycle)> action) {
  flag_ = &flag;
  flagged_action_ = std::move(action);
}

void Scheduler::stop_after(Cycle cycle) {
  last_cycle_ = std::clamp<Cycle>(cycle, 0, last_cycle_);
  const Instant last = instant_of(last_cycle_, Phase::end);
  queue_ ? queue_->end_after(last) : kernel_.end_after(last);
  if (!running_) return;
  was_stopped_ = true;
  kernel_.expect_end();
}

void Scheduler::stop_master_after(std::size_t master, Cycle cycle) {
  masters_[master].last_cycle = std::max<Cycle>(cycle, 0);
  has_own_ends_ = true;
}

void Scheduler::pass_end() {
  const Halt halt = refused_ || was_stopped_ || kernel_.has_work() ? Halt::last_cycle : Halt::idle;
  const auto announce = [this, halt] {
    halt_ = halt;
    running_ = false;
    embedding_.halted ? embedding_.halted(halt) : sc_core::sc_pause();
  };
  if (halt == Halt::idle) return announce();
  wake_for_end();
  kernel_.at_end(announce);
}

void Scheduler::abandon(Cycle last) {
  running_ = false;
  kernel_.at_end(nullptr);
  stop_after(last);
  if (!has_ended_ && !kernel_was_stopped()) wake_for_end();
}

// A foreign model may pause the kernel, and the time of the last cycle is known only once the
// simulation has started.
void Scheduler::run_kernel() {
  if (queue_) return sc_core::sc_start();
  sc_core::sc_start(sc_core::SC_ZERO_TIME);
  while (!halt_ && !failure_ && !kernel_was_stopped() && sc_core::sc_pending_activity()) {
    const sc_core::sc_time left = Timebase::until(time_.ticks(last_cycle_ + 1));
    if (sc_core::sc_time_to_pending_activity() < left) {
      sc_core::sc_start(left, sc_core::SC_EXIT_ON_STARVATION);
    } else {
      expect_last_cycle();
      sc_core::sc_start();
    }
  }
}

Scheduler::Halt Scheduler::run() {
  const SuspendedThread main_thread;
  run_kernel();
  running_ = false;
  kernel_.at_end(nullptr);
  if (kernel_was_stopped()) halt_ = Halt::kernel_stopped;
  if (!halt_) {
    const bool work_remains =
        refused_ || sc_core::sc_pending_activity() || (queue_ && queue_->has_work());
    halt_ = work_remains ? Halt::last_cycle : Halt::idle;
    if (work_remains && !failure_) let_cores_finish();
  }
  return_to_main_thread();
  return *halt_;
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

void Scheduler::wake_for_end() {
  has_ended_ = true;
  for (Master& master : masters_) master.was_refused |= master.kind == MasterKind::core;
  if (!queue_) return kernel_.finish();
  queue_->finish(was_stopped_ ? instant_of(last_cycle_, Phase::end) : 0);
}

void Scheduler::let_cores_finish() {
  if (std::ranges::count(masters_, MasterKind::core, &Master::kind) == 0) return;
  wake_for_end();
  while (sc_core::sc_pending_activity_at_current_time() && !kernel_was_stopped())
    sc_core::sc_start(sc_core::SC_ZERO_TIME);
}

}  // namespace sealsim
