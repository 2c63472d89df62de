// The fetch unit while its cache is on and no exception, MMU or special register disturbs it. Its
// whole state then comes down to the fetch address and two cycles, so that no cycle need be
// visited.
#pragma once

#include <algorithm>

#include "sealsim/types.hpp"

namespace sealsim::or1200 {

struct FetchSchedule {
  /// When the cache looks the fetch address up. If that is past, it missed.
  Cycle lookup = 0;
  /// When the word of a miss arrives, once the bus has been asked for it.
  Cycle word_at = never;
  /// Whether the lookup directly follows a hit. If so, a pause cannot cancel a miss (rule F6).
  bool follows_hit = false;
  bool has_missed = false;  ///< In its latest lookup.

  void delay_lookup_until(Cycle cycle) {
    lookup = std::max(lookup, cycle);
    follows_hit = false;
  }
};

}  // namespace sealsim::or1200
