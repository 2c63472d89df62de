// Decides when an attack begins. It stands for whoever runs the experiment, so it may see the
// program counter, which the attack cannot.
#pragma once

#include <algorithm>
#include <optional>

#include "core_probes.hpp"
#include "places.hpp"
#include "sealsim/attack/attack.hpp"
#include "sealsim/observer.hpp"

namespace sealsim::attack {

class Trigger final : private Observer {
 public:
  Trigger(const TriggerParams& params, const Places& places)
      : earliest_(static_cast<Cycle>(params.cycle)), accesses_left_(params.access) {
    if (!params.symbol.empty()) pc_ = places.instruction(params.symbol);
    due_ = pc_ ? never : earliest_;
  }

  /// Call it once all components exist, and before any has started.
  void watch_cores(ModelContext& context) {
    if (!pc_) return;
    const auto probes = probes_of_all_cores(context);
    if (!probes) return context.simulation().add_observer(*this);
    for (RetirementProbe* probe : *probes) {
      probe->when_retired(*pc_, [this](Cycle at) { note_pc(at); });
    }
  }

  [[nodiscard]] bool counts_accesses(Cycle now) const { return accesses_left_ != 0 && now >= due_; }
  void count_access(Cycle now) {
    if (--accesses_left_ == 0) due_ = now;
  }

  [[nodiscard]] bool has_fired(Cycle now) const { return accesses_left_ == 0 && now >= due_; }
  /// When it fired.
  [[nodiscard]] Cycle cycle() const { return due_; }

 private:
  [[nodiscard]] bool wants_retirements() const override { return due_ == never; }
  void retired(const Retirement& instruction) override {
    if (instruction.pc == pc_) note_pc(instruction.cycle);
  }
  /// Of several cores, the first to get there counts.
  void note_pc(Cycle at) {
    if (due_ == never) due_ = std::max(earliest_, at);
  }

  Cycle earliest_;
  std::uint64_t accesses_left_;
  std::optional<Address> pc_;
  Cycle due_ = never;  ///< From when the cycle and the pc have both been reached.
};

}  // namespace sealsim::attack
