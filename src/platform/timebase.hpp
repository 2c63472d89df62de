// Cycles as SystemC time. A cycle's phases are its first four picoseconds.
#pragma once

#include <algorithm>
#include <cstdint>
#include <systemc>

#include "sealsim/simulation.hpp"
#include "sealsim/types.hpp"

namespace sealsim {

class Timebase {
 public:
  explicit Timebase(std::uint64_t clock_hertz)
      : period_((picoseconds_per_second + (clock_hertz / 2)) / clock_hertz) {}

  /// The last cycle whose time SystemC can hold, with room for a transfer after it.
  [[nodiscard]] Cycle last_representable() const {
    return static_cast<Cycle>((std::uint64_t{1} << 63U) / period_);
  }

  [[nodiscard]] std::uint64_t ticks(Cycle cycles, Phase phase = Phase::event) const {
    return (static_cast<std::uint64_t>(cycles) * period_) + static_cast<std::uint64_t>(phase);
  }
  /// A time between two clock edges, which a foreign model may give, belongs to the later one.
  [[nodiscard]] Cycle cycle_at(std::uint64_t ticks) const {
    constexpr auto last_phase = static_cast<std::uint64_t>(Phase::end);
    return static_cast<Cycle>((ticks + period_ - 1 - last_phase) / period_);
  }

  static std::uint64_t now_ticks() {
    return sc_core::sc_get_curr_simcontext()->time_stamp().value();
  }

  /// From the kernel's time until `ticks`, or zero if that is past.
  static sc_core::sc_time until(std::uint64_t ticks) {
    return sc_core::sc_time::from_value(ticks - std::min(ticks, now_ticks()));
  }

  /// A cycle as TLM-2.0 carries it: a delay from the kernel's time, which cannot be negative.
  struct Annotation {
    sc_core::sc_time delay;
    Cycle lag = 0;  ///< How far the cycle lies before the kernel's, if it does.
  };

  /// A transfer mostly keeps its cycle from link to link, so the latest conversion is kept.
  [[nodiscard]] const Annotation& annotate(Cycle cycle) const {
    if (cycle != latest_.cycle || kernel_time_.value() != latest_.kernel_ticks) {
      const Cycle ahead = cycle - now();
      latest_ = {kernel_time_.value(),
                 cycle,
                 {sc_core::sc_time::from_value(ticks(std::max<Cycle>(ahead, 0))),
                  std::max<Cycle>(-ahead, 0)}};
    }
    return latest_.annotation;
  }
  /// The cycle that lies `delay` after the kernel's time.
  [[nodiscard]] Cycle cycle_after(const sc_core::sc_time& delay) const {
    if (delay == latest_.annotation.delay && kernel_time_.value() == latest_.kernel_ticks) {
      return latest_.cycle + latest_.annotation.lag;
    }
    return cycle_at(kernel_time_.value() + delay.value());
  }
  /// The kernel's cycle. It seldom moves, which spares a division on nearly every transfer.
  [[nodiscard]] Cycle now() const {
    if (const std::uint64_t now = kernel_time_.value(); now != seen_.ticks)
      seen_ = {now, cycle_at(now)};
    return seen_.cycle;
  }

 private:
  struct Instant {
    std::uint64_t ticks = 0;
    Cycle cycle = 0;
  };
  struct Conversion {
    std::uint64_t kernel_ticks = 0;
    Cycle cycle = 0;
    Annotation annotation;
  };

  static constexpr std::uint64_t picoseconds_per_second = 1'000'000'000'000;

  std::uint64_t period_;
  const sc_core::sc_time& kernel_time_ = sc_core::sc_get_curr_simcontext()->time_stamp();
  mutable Instant seen_;
  mutable Conversion latest_;
};

}  // namespace sealsim
