// When each result may be used. An instruction waits for those that it reads.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "cpu/riscv/generic/pipeline.hpp"

namespace sealsim::riscv {

class Scoreboard {
 public:
  // Two entries follow those of the registers.
  /// When the floating-point operations so far will all have ended,
  static constexpr unsigned float_unit = register_count;
  /// and when the divisions and square roots among them will.
  static constexpr unsigned float_divider = register_count + 1;
  static constexpr unsigned entries = register_count + 2;

  [[nodiscard]] Cycle operator[](unsigned entry) const { return ready_[entry]; }

  /// A `ready` of 0 means at once.
  void set(unsigned entry, Cycle ready) {
    ready_[entry] = ready;
    if (ready != 0) maybe_pending_[entry / 64] |= std::uint64_t{1} << (entry % 64);
  }

  [[nodiscard]] Cycle operands_ready(const Instruction& in) const {
    Cycle ready = std::max(ready_[in.rs1], ready_[in.rs2]);
    if (is_fused(in.op)) ready = std::max(ready, ready_[in.float_operands().rs3]);
    return uses_float_divider(in.op) ? std::max(ready, ready_[float_divider]) : ready;
  }

  /// Notes a floating-point operation that issues in cycle `now`. Returns when the next one may.
  Cycle issue_float(const Instruction& in, const Pipeline& pipeline, Cycle now) {
    const bool is_double = in.float_operands().bytes == 8;
    const Cycle done = now + (is_double ? pipeline.doubles : pipeline.singles).of(in.op);
    set(in.rd, done);
    set(float_unit, std::max(ready_[float_unit], done));
    if (uses_float_divider(in.op)) set(float_divider, done);
    return pipeline.float_pipelined ? now + 1 : done;
  }

  /// Calls `visit(entry, cycles left)` for each result that is not ready in cycle `now`, and
  /// forgets it.
  void take_pending(Cycle now, auto visit) {
    for (unsigned word = 0; word < maybe_pending_.size(); ++word) {
      for (auto rest = std::exchange(maybe_pending_[word], 0); rest != 0; rest &= rest - 1) {
        const unsigned entry = (64 * word) + static_cast<unsigned>(std::countr_zero(rest));
        const Cycle left = std::exchange(ready_[entry], 0) - now;
        if (left > 0 && entry != discard) visit(entry, left);
      }
    }
  }

 private:
  static constexpr bool uses_float_divider(Op op) { return op == Op::fdiv || op == Op::fsqrt; }

  std::array<Cycle, entries> ready_{};
  std::array<std::uint64_t, 2> maybe_pending_{};  ///< A bit for each entry, to save a search.
};

}  // namespace sealsim::riscv
