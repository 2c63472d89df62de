// A core's latest jumps, which every run keeps for its fault report.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "sealsim/core_debug.hpp"

namespace sealsim {

class JumpHistory {
 public:
  struct Storage {
    /// No instruction lies at an odd address, so the first jump differs from this one.
    std::array<TakenJump, 16> ring{{{1, 1}}};
    std::uint64_t count = 0;
  };

  void add(Address from, Address to) {
    auto& [ring, count] = storage_;
    // A loop must not push out the jumps that led to it.
    if (const TakenJump& latest = ring[count % ring.size()]; latest.from == from && latest.to == to)
      return;
    ring[++count % ring.size()] = {from, to};
  }

  /// The oldest first.
  [[nodiscard]] std::vector<TakenJump> list() const {
    const auto& [ring, count] = storage_;
    std::vector<TakenJump> jumps;
    for (std::uint64_t age = std::min<std::uint64_t>(count, ring.size()); age != 0; --age) {
      jumps.push_back(ring[(count + 1 - age) % ring.size()]);
    }
    return jumps;
  }

  /// For translated code, which adds to it directly.
  [[nodiscard]] Storage& storage() { return storage_; }

 private:
  Storage storage_;
};

}  // namespace sealsim
