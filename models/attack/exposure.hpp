// Counts what the cores retire while they may be working on bad data: from the release of the first
// wrong byte to the first alarm that halts or traps.
#pragma once

#include <vector>

#include "sealsim/model.hpp"
#include "sealsim/observer.hpp"
#include "sealsim/retirement_probe.hpp"

namespace sealsim::attack {

/// Transfers and alarms do not come in the order of their cycles, so the earliest of each holds.
class Exposure final : private Observer {
 public:
  /// Call it once all components exist, and before any has started.
  void watch_cores(ModelContext& context);

  void note_bad_release(Cycle at);
  void note_containment(Cycle at);

  /// `never` if there was none.
  [[nodiscard]] Cycle first_bad_release() const { return released_; }
  [[nodiscard]] bool has_occurred() const { return released_ < contained_; }
  /// Of all cores together, once the run is over.
  [[nodiscard]] RetiredCounts total();

 private:
  static constexpr RetiredCounts not_reached{~std::uint64_t{0}, ~std::uint64_t{0}};

  struct ProbedCore {
    RetirementProbe* probe;
    RetiredCounts at_start = not_reached;
    RetiredCounts at_end = not_reached;
  };

  [[nodiscard]] bool wants_retirements() const override { return true; }
  void retired(const Retirement& instruction) override;

  Cycle released_ = never;
  Cycle contained_ = never;
  std::vector<ProbedCore> cores_;
  RetiredCounts observed_;  ///< Counted one by one, if the cores cannot be probed.
};

}  // namespace sealsim::attack
