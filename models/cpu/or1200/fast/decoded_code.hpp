// The short cuts' view of the instruction cache: one entry per word, laid out by address.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "cpu/common/decoded_pages.hpp"
#include "cpu/or1200/pipeline/machine.hpp"

namespace sealsim::or1200 {

struct HandlerState;

struct Decoded : Slot {
  /// Executes the entry in cycle `now`, and goes on to the next. In a delay slot, `target` is that.
  using Handler = void (*)(HandlerState& state, Registers& regs, Decoded* at, Cycle now,
                           Decoded* target);

  bool is_cached = false;  ///< If not, the word and its instruction may be stale.
  Handler handler = nullptr;
  Decoded* target = nullptr;  ///< Of a branch with a fixed one.

  [[nodiscard]] const Slot& slot() const { return *this; }
};

/// Entries follow the cache line by line. A handler may rely on the five words from its own on, and
/// goes back to `unprepared` when the cache gains or loses any of those.
class DecodedCode {
 public:
  /// Lines in `qmem` count as absent, since the core never takes code from them.
  DecodedCode(CachePort& cache, AddressRange qmem, Decoded::Handler unprepared);
  DecodedCode(const DecodedCode&) = delete;
  DecodedCode& operator=(const DecodedCode&) = delete;
  ~DecodedCode() = default;

  /// The rest of the page follows it in memory.
  Decoded& at(std::uint32_t address) {
    const std::uint32_t number = address / page_bytes;
    Page* const recent = pages_.recent(number);
    Page& page = recent != nullptr ? *recent : find_or_add(number);
    return page[(address % page_bytes) / 4];
  }

  /// Bounds the host memory for a guest with much code. No entry may be in use.
  void drop_if_large() { pages_.drop_if_large(); }
  void forget_all() { pages_.drop_all(); }

 private:
  using Page = std::array<Decoded, page_bytes / 4>;
  static constexpr std::size_t most_pages = 256;

  Page& find_or_add(std::uint32_t number);
  /// Makes the entries from `base` on those of a line's `bytes`, or of no line if that is null.
  void update(Address base, const std::uint8_t* bytes);

  CachePort& cache_;
  AddressRange qmem_;
  Decoded::Handler unprepared_;
  DecodedLines lines_;
  DecodedPages<Page> pages_{most_pages};
};

}  // namespace sealsim::or1200
