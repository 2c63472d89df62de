// The short cuts' view of the instruction cache: one entry per word, laid out by address.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "cpu/common/decoded_pages.hpp"
#include "cpu/or1200/pipeline/machine.hpp"

namespace sealsim::or1200 {

struct HandlerState;
struct Decoded;

/// The handler that every entry starts with. It chooses the entry's real one, and runs that.
void unprepared(HandlerState& state, Registers& regs, Decoded* at, Cycle now, Decoded* target);

struct Decoded : Slot {
  /// Executes the entry in cycle `now`, and goes on to the next. In a delay slot, `target` is that.
  using Handler = void (*)(HandlerState& state, Registers& regs, Decoded* at, Cycle now,
                           Decoded* target);

  /// A profile, a trace or the ProgramWatch may want to see it, it is an l.rfe, or the next entry
  /// ends its page.
  bool needs_care = true;
  bool ends_page = false;
  bool is_translated = false;       ///< Translated code relies on its word.
  CachePort::Line* line = nullptr;  ///< While this is null, the word is what it last was.
  Handler handler = &unprepared;
  Decoded* target = nullptr;  ///< Of a branch with a fixed one.

  [[nodiscard]] const Slot& slot() const { return *this; }
  [[nodiscard]] bool is_cached() const { return line != nullptr; }
  [[nodiscard]] bool holds(std::uint32_t wanted) const { return is_cached() && word == wanted; }
  /// An entry starts with a word of zero.
  [[nodiscard]] bool was_fetched() const { return is_cached() || word != 0; }
};

/// An entry outlives its line's stay in the cache, and is decoded again only if the line comes back
/// with another word. A handler may rely on its own word and the next, and is reset if one changes.
class DecodedCode {
 public:
  /// It is called before an entry's word changes, and before the entries are dropped.
  using BeforeChange = std::function<void(bool affects_translation)>;

  /// Lines in the QMEM's range count as absent, since the core never takes code from them.
  DecodedCode(Machine& machine, BeforeChange before_change);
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

  /// The instruction at `address`, for translated code.
  const Instruction& rely_on(std::uint32_t address) {
    Decoded& entry = at(address);
    entry.is_translated = true;
    return entry.instruction;
  }

  void drop_all();
  /// Bounds the host memory for a guest with much code.
  void drop_if_large() {
    if (page_count_ > most_pages) drop_all();
  }

 private:
  using Page = std::array<Decoded, page_bytes / 4>;
  static constexpr std::size_t most_pages = 256;

  Page& find_or_add(std::uint32_t number);
  /// The entries of the line at `base`; none if their page has not been decoded.
  std::span<Decoded> entries_of(Address base);
  /// The entries that point to `line`.
  std::span<Decoded>& entries_in(const CachePort::Line& line) {
    return held_[static_cast<std::size_t>(&line - cache_.lines().data())];
  }
  Page* find_older(Address number);
  void note_change(CachePort::Line& line);
  void replace_word(Decoded& entry, std::uint32_t word);

  CachePort& cache_;
  AddressRange qmem_;
  const Machine& machine_;
  DecodedPages<Page> pages_{most_pages};
  std::size_t page_count_ = 0;
  std::vector<std::span<Decoded>> held_;
  BeforeChange before_change_;
};

}  // namespace sealsim::or1200
