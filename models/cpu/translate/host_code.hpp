// The part of the Translator that depends on the host's instruction set.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "cpu/translate/block.hpp"
#include "cpu/translate/core_layout.hpp"

namespace sealsim::translate {

using EntryPoint = const void*;

/// Where and when translated code has ended, and what happened in it.
struct Stop {
  Position at;
  Cycle now = 0;
  Reason reason = Reason::cold;
  Tally tally{};
};

/// The blocks that were looked up lately. Translated code searches it too, for an indirect jump.
class RecentBlocks {
 public:
  struct alignas(32) Slot {
    Position position{.pc = 1};  ///< No instruction lies at an odd address.
    EntryPoint entry = nullptr;
  };
  static constexpr std::size_t count = 16384;

  /// What a timing state adds to the index.
  static constexpr std::size_t scramble(std::uint64_t timing_state) {
    return (timing_state * 0x9e3779b97f4a7c15U) >> 50U;
  }
  static constexpr std::size_t index_of(Position position) {
    return ((position.pc >> 1U) ^ scramble(position.timing_state)) % count;
  }

  std::array<Slot, count> slots;
};

class HostCode {
 public:
  /// A jump that does not lead to its block yet. Other exits give a null pointer in place of one.
  struct OpenLink;

  /// Null if this host has no translator, or grants no executable memory.
  static std::unique_ptr<HostCode> make(const CoreLayout& core, const RecentBlocks& recent);

  HostCode() = default;
  HostCode(const HostCode&) = delete;
  HostCode& operator=(const HostCode&) = delete;
  virtual ~HostCode() = default;

  /// Null if there is no room left.
  virtual EntryPoint add(Position start, const Block& block) = 0;
  virtual void clear() = 0;
  /// Runs from `stop.now` on, adding to `stop.tally`, and updates the rest of `stop`.
  virtual OpenLink* run(EntryPoint entry, Cycle limit, Stop& stop) = 0;
  virtual void link(OpenLink* jump, EntryPoint target) = 0;
};

}  // namespace sealsim::translate
