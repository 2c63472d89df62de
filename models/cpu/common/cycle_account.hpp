// Keeps a core in step with the rest of the platform, and charges its cycles to its CPI stack.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "cpu/common/inspect/profile_stream.hpp"
#include "sealsim/core.hpp"
#include "sealsim/run_ahead.hpp"

namespace sealsim {

/// Use add() for cycles before the horizon. Use charge() for a stall that the core skips in one
/// step. If such a stall reaches past the horizon, another master may still stop the run or mark
/// the counted region in the middle of it, so it is held back until that is known.
class CycleAccount {
 public:
  struct HeldCycles {
    Cycle from;
    Cycle end;
    std::optional<Stall> cause;  ///< None for the base.
    Waits waits;
    ChargeSite site;
  };

  /// What is not in the stack yet, for a checkpoint.
  struct Pending {
    Cycle horizon = 0;
    std::vector<HeldCycles> held;
  };

  explicit CycleAccount(Core& core)
      : core_(core),
        simulation_(core.simulation()),
        scheduler_(RunAheadScheduler::of(simulation_)) {}

  // These charge cycles before the horizon, to the stack and to the profile's site.
  void add(Stall cause, Cycle cycles) {
    if (profile.is_on()) [[unlikely]]
      profile.stall(profile.site, cause, cycles);
    stack().add(cause, cycles);
  }
  void add(Stall rest, Cycle cycles, Waits& waits) {
    if (profile.is_on()) [[unlikely]]
      profile.stall(profile.site, rest, cycles, waits);
    stack().add(rest, cycles, waits);
  }
  void add_base(Cycle cycles) {
    if (profile.is_on()) [[unlikely]]
      profile.progress(profile.site, cycles);
    stack().add_base(cycles);
  }

  /// The core may go through the cycles before this one without calling reach().
  [[nodiscard]] Cycle horizon() const { return horizon_; }
  /// Call it after anything that may have moved the horizon: a transfer, a hook or a stop.
  void look_ahead() {
    const Cycle others = scheduler_ != nullptr ? scheduler_->next_turn() : simulation_.horizon();
    assume_horizon(std::min(others, core_.region_marks.next()));
  }
  /// Sets the horizon, and charges what was held back before it.
  void assume_horizon(Cycle horizon) {
    horizon_ = horizon;
    if (!held_.empty()) release_before(horizon_);
  }

  /// Lets the rest of the platform catch up with `cycle`, when the core has charged all cycles
  /// before `now`. Returns false if the core's run is over before `cycle`.
  bool reach(Cycle cycle, Cycle now) { return cycle < horizon_ || synchronise(cycle, now); }

  /// Charges the cycles from `from` to before `end` as CpiStack::add does, using up `waits`.
  void charge(Cycle from, Cycle end, Stall cause, Waits& waits) {
    if (end <= from) return;
    if (end <= horizon_) return add(cause, end - from, waits);
    hold_stall(from, end, cause, waits);
  }
  void charge(Cycle from, Cycle end, Stall cause) {
    if (end <= from) return;
    if (end <= horizon_) return add(cause, end - from);
    hold(from, end, cause);
  }
  /// Charges one cycle of progress, which may lie past the horizon.
  void charge_base(Cycle cycle) {
    if (cycle < horizon_) return add_base(1);
    hold(cycle, cycle + 1, std::nullopt);
  }

  /// Charges what was held back, as far as it lies before `end`. See Core::charge_cycles_before.
  void release_before(Cycle end);

  void save(Pending& into) const {
    into.horizon = horizon_;
    if (!held_.empty() || !into.held.empty()) into.held = held_;
  }
  void restore(const Pending& from) {
    horizon_ = from.horizon;
    held_ = from.held;
  }

  /// A core that adds to its stack directly has to report the same cycles here.
  ProfileStream profile;

 private:
  [[nodiscard]] CpiStack& stack() { return core_.cpi_stack; }
  void hold(Cycle from, Cycle end, std::optional<Stall> cause, const Waits& waits = {});
  bool synchronise(Cycle cycle, Cycle now);
  void hold_stall(Cycle from, Cycle end, Stall cause, Waits& waits);

  Core& core_;
  Simulation& simulation_;
  const RunAheadScheduler* scheduler_;
  Cycle horizon_ = 0;
  std::vector<HeldCycles> held_;  ///< In time order.
};

}  // namespace sealsim
