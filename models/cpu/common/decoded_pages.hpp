// Storage for decoded instructions, laid out by address so that the next one is the next entry.
#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <unordered_map>
#include <utility>
#include <vector>

#include "sealsim/cache_port.hpp"

namespace sealsim {

/// Pages by number, made when they are first asked for. A page never moves.
template <class Page>
class DecodedPages {
 public:
  explicit DecodedPages(std::size_t most_pages) : most_pages_(most_pages) {}

  /// The page if it was used lately, which is quick to tell; else null.
  [[nodiscard]] Page* recent(Address number) const {
    const Recent& recent = recent_[number % recent_.size()];
    return recent.number == number ? recent.page : nullptr;
  }
  /// Null if there is none.
  Page* find(Address number) {
    if (Page* const page = recent(number)) return page;
    const auto found = pages_.find(number);
    if (found == pages_.end()) return nullptr;
    recent_[number % recent_.size()] = {number, found->second.get()};
    return found->second.get();
  }
  /// Makes a page that find() did not find, for the caller to fill.
  Page& add(Address number) { return *(pages_[number] = std::make_unique<Page>()); }

  /// Bounds the host's memory for a guest with much code. No entry may be in use.
  void drop_if_large() {
    if (pages_.size() > most_pages_) drop_all();
  }
  [[gnu::noinline]] void drop_all() {
    pages_.clear();
    recent_ = {};
  }

 private:
  struct Recent {
    Address number = ~Address{0};
    Page* page = nullptr;
  };

  std::size_t most_pages_;
  std::unordered_map<Address, std::unique_ptr<Page>> pages_;
  std::array<Recent, 64> recent_{};
};

/// Remembers which address each line of a cache held when its code was decoded. A cache announces
/// a change only afterwards, when the line no longer says which entries have become stale.
class DecodedLines {
 public:
  /// `cache` may be null.
  explicit DecodedLines(CachePort* cache)
      : lines_(cache != nullptr ? cache->lines() : std::span<CachePort::Line>()),
        bases_(lines_.size(), CachePort::no_line) {}

  [[nodiscard]] std::size_t index_of(const CachePort::Line& line) const {
    return static_cast<std::size_t>(&line - lines_.data());
  }
  /// Notes `base` for the line, and returns what was noted before, or CachePort::no_line.
  Address exchange(const CachePort::Line& line, Address base) {
    return std::exchange(bases_[index_of(line)], base);
  }

 private:
  std::span<CachePort::Line> lines_;
  std::vector<Address> bases_;
};

}  // namespace sealsim
