// The short cuts' view of the instruction cache: one entry per word, laid out by address.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "cpu/common/decoded_pages.hpp"
#include "cpu/or1200/pipeline/machine.hpp"

namespace sealsim::or1200 {

struct HandlerState;
struct Decoded;

/// The handler that every entry starts with. It chooses the entry's real one, and runs that.
void unprepared(HandlerState& state, Registers& regs, Decoded* at, Cycle now, Decoded* target);

/// How many words, from the second behind it, are looked up during the step of an instruction that
/// is no branch. A long step looks up one more (rule F5), unless fetching has paused (rule B3).
constexpr unsigned words_looked_up(Op op, Op next) {
  return is_single_cycle(op) || (is_access(op) && is_branch(next)) ? 1 : 2;
}

struct Decoded : Slot {
  /// Executes the entry in cycle `now`, and goes on to the next. In a delay slot, `target` is that.
  using Handler = void (*)(HandlerState& state, Registers& regs, Decoded* at, Cycle now,
                           Decoded* target);

  bool is_cached = false;  ///< If not, the word and its instruction may be stale.
  Handler handler = &unprepared;
  Decoded* target = nullptr;  ///< Of a branch with a fixed one.

  [[nodiscard]] const Slot& slot() const { return *this; }
};

/// An entry outlives its line's stay in the cache, and is decoded again only if the line comes back
/// with another word. A handler may rely on its own word and the next, and is reset if one changes.
class DecodedCode {
 public:
  /// Lines in `qmem` count as absent, since the core never takes code from them.
  DecodedCode(CachePort& cache, AddressRange qmem);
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
  /// The entries of the line at `base`; none if their page has not been decoded.
  std::span<Decoded> entries_of(Address base);
  void note_arrival(const CachePort::Line& line);
  static void replace_word(Decoded& entry, std::uint32_t word);

  CachePort& cache_;
  AddressRange qmem_;
  DecodedLines lines_;
  DecodedPages<Page> pages_{most_pages};
};

}  // namespace sealsim::or1200
