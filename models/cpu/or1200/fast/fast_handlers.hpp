// The fast path without translation: one function per operation, each of which jumps to the next.
#pragma once

#include <cstdint>
#include <span>

#include "cpu/or1200/fast/decoded_code.hpp"
#include "cpu/or1200/fast/hit_timing.hpp"
#include "cpu/or1200/pipeline/machine.hpp"

namespace sealsim::or1200 {

/// What the handlers share.
struct HandlerState {
  enum class Halt : std::uint8_t {
    out_of_time,
    unusual,  ///< Something that the fast path cannot do.
  };

  using Handlers = std::span<const Decoded::Handler, op_count>;

  HandlerState(DecodedCode& decoded, ProcessorCore& core);

  /// Whether a step of `entry` can be reached, and handed to the pipeline, without a fetch miss.
  bool can_land_on(Decoded& entry);
  void start(Decoded& first, Cycle cycle, bool follows_access);
  /// Runs from `at` until a handler halts, which leaves `at`, `target` and `now` at its own step.
  void proceed(Registers& regs);

  Cycle limit = 0;          ///< No step may last into this cycle.
  Cycle access_ended = -1;  ///< The cycle after the latest load or store.
  HitCounts counts;

  Decoded* at = nullptr;
  Decoded* target = nullptr;
  Cycle now = 0;
  Halt halt = Halt::unusual;

  DecodedCode& code;
  CachePort& fetch_cache;
  CachePort& data_cache;
  const ProgramWatch& watch;
  JumpHistory& jumps;
  ProfileStream& profile;
  /// The data cache has one way, and the instruction cache keeps no order of use.
  bool is_direct_mapped;
  Handlers in_sequence;
  Handlers in_slot;
  bool holds_stores;  ///< The data cache is write-back, so that a store can hit without a transfer.

  // For a direct-mapped data cache, whose lines' bytes are one array.
  CachePort::Line* lines;
  std::uint8_t* bytes;
  std::uint32_t byte_mask;
  std::uint32_t base_mask;
  std::uint32_t line_shift;
};

}  // namespace sealsim::or1200
