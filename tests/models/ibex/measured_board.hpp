// The boards on which the RTL was measured, around the plain pipeline and with no SystemC.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "cpu/riscv/ibex/board/simple_system.hpp"
#include "cpu/riscv/ibex/pipeline/options.hpp"

namespace sealsim::test {

struct MeasuredBoard {
  std::string core;  ///< "small", "maxperf" or "maxperf-icache"
  bool is_shared = false;
  riscv::ibex::SimpleSystem::Latencies latencies;
  /// If not 0, other interrupt lines and the NMI are pulsed once in every so many cycles.
  Cycle pulse_period = 0;
  /// Six regions of PMP and ten event counters.
  bool has_extras = false;
};

struct Measurement {
  std::string row;  ///< The columns from `cycles` to `report`.
  /// Every event from reset on, in the format of traces/, and each report after its retirement.
  std::string trace;
  std::uint64_t replayed_instructions = 0;
  std::uint64_t replayed_misses = 0;
};

enum class Method : std::uint8_t {
  traced,                   ///< Cycle by cycle, and the only one that gives a trace.
  stepped,                  ///< Cycle by cycle.
  replayed_with_transfers,  ///< As on a memory of which nothing is known.
  replayed,                 ///< On a FlatRam.
  translated,               ///< The same, with each block translated as soon as it can be.
};

/// Runs an image that starts at the RAM's first byte until it halts, or for `most_cycles`.
Measurement measure(std::span<std::uint8_t> image, const MeasuredBoard& board, Method method,
                    Cycle most_cycles = 10'000'000);

}  // namespace sealsim::test
