// What the timing rules come to while both caches hit. The handlers and translated code share it.
//
// An instruction takes one cycle, and
//   - a multiplication or division its own time more (rule E2), and a load or store one more (D1);
//   - a branch one more (F2), or two if it follows a load or store (B3) or leaves its page (F4);
//   - the delay slot of a taken branch one more, for the bubble behind it (B1).
#pragma once

#include <cstdint>

#include "cpu/or1200/pipeline/machine.hpp"

namespace sealsim::or1200 {

/// The stalls of a stretch of code. Its other cycles each retire an instruction.
struct HitCounts {
  Cycle loads = 0;
  Cycle stores = 0;
  Cycle arithmetic_stalls = 0;
  Cycle branch_stalls = 0;
  Cycle data_stalls = 0;  ///< Waiting for the end of a fill that was made before it (rule D5).
};

constexpr Cycle branch_wait(bool follows_access, bool leaves_page) {
  return follows_access || leaves_page ? 2 : 1;
}

/// Whether the fast path runs `op` when it is no branch.
constexpr bool is_computed_or_accessed(Op op) {
  return is_single_cycle(op) || is_multiply(op) || is_divide(op) || is_access(op);
}

/// Every step looks up the second word behind its instruction. One of several cycles looks up the
/// third as well (rule F5), unless the fetch has paused (B3).
constexpr bool looks_up_third_word(Op op, Op next) {
  return !is_single_cycle(op) && !(is_access(op) && is_branch(next));
}

/// The fast path stays clear of a page's end, where a lookup costs a cycle more (rule F4). It may
/// stop at the first of these, and run the step at the second.
constexpr bool may_stop_at(std::uint32_t pc) { return same_page(pc, pc + 8); }
constexpr bool may_step_over(std::uint32_t pc) { return same_page(pc, pc + 12); }

}  // namespace sealsim::or1200
