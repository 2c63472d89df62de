// The code in the instruction cache and in tightly coupled memory, decoded: one entry for each
// halfword, laid out by address.
#pragma once

#include <array>
#include <cstdint>

#include "cpu/common/decoded_pages.hpp"
#include "cpu/riscv/isa/instruction.hpp"
#include "sealsim/cache_port.hpp"

namespace sealsim::riscv {

struct FastPath;

struct Decoded {
  /// Issues the entry in cycle `now` or once its operands are ready, then goes on to the next.
  using Handler = void (*)(FastPath& path, Decoded* at, Cycle now, std::uint64_t retired);
  static constexpr std::uint32_t untracked = ~0U;

  Handler handler = nullptr;
  Address pc = 0;
  Instruction instruction{};  ///< Always what `word` decodes to.
  std::uint32_t word = 0;
  /// The index of its cache line, if the replacement policy wants to hear of fetches.
  std::uint32_t line = untracked;
};

/// An entry goes back to `undecoded` when the cache loses or changes a byte of it.
class DecodedCode {
 public:
  static constexpr Address page_bytes = 4_KiB;

  struct Handlers {
    Decoded::Handler undecoded;
    Decoded::Handler past_page;  ///< For the entries that execution runs into at a page's end.
  };

  DecodedCode(CachePort* cache, Address address_mask, Handlers handlers);
  DecodedCode(const DecodedCode&) = delete;
  DecodedCode& operator=(const DecodedCode&) = delete;
  ~DecodedCode() = default;

  /// The rest of its page lies around it in memory.
  Decoded& at(Address pc) {
    Page* const recent = pages_.recent(pc / page_bytes);
    Page& page = recent != nullptr ? *recent : find_or_add(pc / page_bytes);
    return page[(pc % page_bytes) / 2];
  }

  [[nodiscard]] bool is_decoded(const Decoded& entry) const {
    return entry.handler != handlers_.undecoded;
  }

  /// Notes that an entry was decoded from `line`, and returns the line's index.
  std::uint32_t depend_on(const CachePort::Line& line);
  /// Forgets every instruction that had a byte in `line`.
  void forget(const CachePort::Line& line);
  /// Likewise for `range`, which starts at an even address.
  void forget(AddressRange range);
  void forget(Decoded& entry) const {
    entry.handler = handlers_.undecoded;
    entry.line = Decoded::untracked;
  }
  /// No entry may be in use.
  void forget_all() { pages_.drop_all(); }
  /// Bounds the host's memory for a guest with much code. No entry may be in use.
  void drop_if_large() { pages_.drop_if_large(); }

 private:
  using Page = std::array<Decoded, (page_bytes / 2) + 2>;
  static constexpr std::size_t most_pages = 1024;

  Page& find_or_add(Address number);

  CachePort* cache_;
  Address address_mask_;
  Handlers handlers_;
  DecodedLines lines_;
  DecodedPages<Page> pages_{most_pages};
};

}  // namespace sealsim::riscv
