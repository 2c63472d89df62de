// Splitting a transfer's delay among its causes.
#pragma once

#include <algorithm>

#include "sealsim/transfer.hpp"

namespace sealsim::protection {

using Cause = Cycle Waits::*;

/// The cause of waiting behind a kind of off-chip traffic; `for_data` if that is no metadata.
inline Cause cause_of(AccessKind traffic, Cause for_data) {
  switch (traffic) {
    case AccessKind::tag:
      return &Waits::tag;
    case AccessKind::counter:
      return &Waits::counter;
    case AccessKind::tree:
      return &Waits::tree;
    default:
      return for_data;
  }
}

/// Each cause gets what it adds beyond those charged before it, so no cycle is charged twice.
struct Blame {
  Waits& waits;
  Cycle mark;
  Cycle end = never;  ///< Nothing later delays the transfer.

  void until(Cycle cycle, Cause cause) {
    cycle = std::min(cycle, end);
    if (cycle <= mark) return;
    waits.*cause += cycle - mark;
    mark = cycle;
  }
};

}  // namespace sealsim::protection
