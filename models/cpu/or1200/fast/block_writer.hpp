// The OR1200's front end for the translator: describes a block of code and its timing on hits.
#pragma once

#include <cstdint>
#include <optional>

#include "cpu/or1200/fast/decoded_code.hpp"
#include "cpu/or1200/fast/hit_timing.hpp"
#include "cpu/translate/block.hpp"

namespace sealsim::or1200 {

/// A step at which a block starts or stops. A taken branch starts a block of its own, so that its
/// target is a constant there, even if it came from a register.
struct BlockPosition {
  enum class Kind : std::uint8_t { in_sequence, taken_branch, delay_slot };
  static constexpr Cycle longest_data_wait = 63;

  Kind kind = Kind::in_sequence;
  std::uint32_t pc = 0;
  std::uint32_t target = 0;     ///< Of the taken branch, unless it is in sequence.
  bool follows_access = false;  ///< Set only at a branch.
  Cycle data_wait = 0;          ///< Until the data cache has finished a fill (rule D5).

  /// The translator can read only a position's `pc` from a register, so the target goes there.
  [[nodiscard]] translate::Position pack() const {
    const std::uint64_t state = (static_cast<std::uint64_t>(data_wait) << 3U) |
                                (static_cast<unsigned>(kind) << 1U) | (follows_access ? 1U : 0U);
    if (kind == Kind::in_sequence) return {pc, state};
    return {target, (std::uint64_t{pc} << 16U) | state};
  }
  static BlockPosition unpack(translate::Position packed) {
    const std::uint64_t state = packed.timing_state;
    const auto kind = static_cast<Kind>((state >> 1U) % 4);
    const auto address = static_cast<std::uint32_t>(packed.pc) & ~3U;
    return {.kind = kind,
            .pc = kind == Kind::in_sequence ? address : static_cast<std::uint32_t>(state >> 16U),
            .target = address,
            .follows_access = state % 2 != 0,
            .data_wait = static_cast<Cycle>(state >> 3U) & longest_data_wait};
  }
};

inline HitCounts counts_of(const translate::Tally& tally) {
  return {tally[0], tally[1], tally[2], tally[3], tally[4]};
}

/// The block at `start`, or nothing if its first words have never been fetched.
std::optional<translate::Block> write_block(Machine& machine, DecodedCode& code,
                                            BlockPosition start);

}  // namespace sealsim::or1200
