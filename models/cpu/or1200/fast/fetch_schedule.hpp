// The fetch unit while its cache is on and no exception, MMU or special register disturbs it. Its
// whole state then comes down to an address and a cycle, so that no cycle need be visited.
#pragma once

#include <algorithm>
#include <cstdint>

#include "sealsim/types.hpp"

namespace sealsim::or1200 {

struct FetchSchedule {
  std::uint32_t address = 0;
  /// When the cache looks `address` up. If that is past, it missed.
  Cycle lookup = 0;
  /// When the word of a miss arrives, once the bus has been asked for it.
  Cycle word_at = never;
  /// Whether the lookup directly follows a hit. If so, a pause cannot cancel a miss (rule F6).
  bool follows_hit = false;

  void delay_lookup_until(Cycle cycle) {
    lookup = std::max(lookup, cycle);
    follows_hit = false;
  }
};

}  // namespace sealsim::or1200
