// Lets a core go on past the horizon for as long as it needs only its registers and cache hits.
#pragma once

#include <cstddef>
#include <vector>

#include "cpu/common/checkpoint.hpp"
#include "cpu/common/cycle_account.hpp"
#include "sealsim/run_ahead.hpp"

namespace sealsim {

class ProcessorCore;

/// What a core's pipeline does for RunAhead. Private work makes no transfer, calls nothing of the
/// Simulation, and changes only what is in the checkpoint or has no effect on results.
class PrivateWork {
 public:
  PrivateWork() = default;
  PrivateWork(const PrivateWork&) = delete;
  PrivateWork& operator=(const PrivateWork&) = delete;
  virtual ~PrivateWork() = default;

  /// Adds the pipeline's state. What ProcessorCore holds, and the caches, are there already.
  virtual void include_state(Checkpoint& checkpoint) = 0;
  /// The first cycle for which something else is due, such as an interrupt. It is not after the
  /// core's own cycle if no private work can begin.
  [[nodiscard]] virtual Cycle private_until() = 0;
  /// Goes through the cycles before `limit`, or up to the first thing that is not private. Returns
  /// the core's next cycle, which a stall may put after `limit`.
  virtual Cycle run_privately(Cycle limit) = 0;
  /// The same once the checkpoint has been restored. All cycles before `limit` are known to be
  /// private, and it has to go through every one of them.
  virtual Cycle run_again(Cycle limit) { return run_privately(limit); }
};

/// The core saves a checkpoint, does a stretch of private work, and waits for the others to catch
/// up. If one of them reaches it meanwhile, it returns to the checkpoint and runs again up to that
/// cycle, which leaves it exactly where it would be had it never gone ahead.
class RunAhead final : private Speculation {
 public:
  RunAhead(const ModelContext& context, ProcessorCore& core);

  /// Call it as the core's thread starts, unless the core uses a tightly coupled memory. It does
  /// nothing if the core is alone, shares a cache, or is being observed.
  void enable(PrivateWork& work);

  /// Whether it was enabled and suits the platform. The core's caches are then its alone.
  [[nodiscard]] bool is_on() const { return work_ != nullptr; }

  /// With fewer cycles before the horizon, a core runs ahead at once. It would soon have to anyway,
  /// and would first have interpreted the block that does not fit. No result depends on this.
  static constexpr Cycle worth_a_start = 256;
  /// Whether try_from(now) is likely to run ahead.
  [[nodiscard]] bool is_due(Cycle now) const {
    return is_on() && tries_to_skip_ == 0 && account_.horizon() - now < worth_a_start;
  }

  /// Runs ahead from the core's next cycle, if its next `cycles` do not fit before the horizon.
  /// Returns whether it did. The core still has to reach its new cycle before it acts in it.
  bool try_from(Cycle now, Cycle cycles = worth_a_start) {
    return is_on() && account_.horizon() - now < cycles && run_stretch(now);
  }
  /// Call it before another thread changes or reads the core, as for an interrupt.
  void recall() {
    if (is_ahead_) scheduler_->recall_cores();
  }

 private:
  [[nodiscard]] bool is_observed() const;
  [[nodiscard]] Cycle limit_from(Cycle now) const;
  bool run_stretch(Cycle now);
  Cycle roll_back(Cycle cycle, bool inclusive) override;
  /// Decides from the cycles that a stretch has gained when to try the next, and how far to go.
  void learn(Cycle gained, bool was_rolled_back);

  ProcessorCore& core_;
  CycleAccount& account_;
  RunAheadScheduler* scheduler_;
  bool suits_wiring_;
  PrivateWork* work_ = nullptr;
  Cycle code_arrives_at_ = 0;  ///< When the latest line of the fetch cache is whole.

  Checkpoint checkpoint_;
  CycleAccount::Pending saved_account_;
  Cycle saved_at_ = 0;
  Cycle ended_at_ = 0;
  Cycle blocked_at_ = -1;  ///< When the latest stretch came to something that is not private.
  bool is_ahead_ = false;

  Cycle break_even_ = 0;  ///< A shorter stretch is not worth its checkpoint.
  Cycle longest_ = 0;
  Cycle length_ = 0;  ///< The most cycles that the next stretch may take.
  Cycle tries_to_skip_ = 0;
  Cycle back_off_ = 0;
};

}  // namespace sealsim
