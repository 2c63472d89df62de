// State for each of very many units, which costs host memory only where it is used.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <memory>
#include <span>
#include <unordered_map>
#include <vector>

#include "sealsim/host_prefetch.hpp"
#include "sealsim/types.hpp"

namespace sealsim::protection {

/// Records of one size, which start as zeros and never move.
class SparseTable {
 public:
  explicit SparseTable(std::size_t record_bytes)
      : record_bytes_(record_bytes),
        shift_(static_cast<unsigned>(std::countr_zero(std::bit_ceil(record_bytes)))) {}

  std::span<std::uint8_t> operator[](std::uint64_t index) {
    const std::uint64_t offset = index << shift_;
    const std::size_t page = offset / page_bytes;
    if (page >= pages_.size() || !pages_[page]) [[unlikely]] {
      return {find_or_add(offset), record_bytes_};
    }
    return {&(*pages_[page])[offset % page_bytes], record_bytes_};
  }
  /// Starts to bring a record into the host's cache, if it is quick to find.
  void prefetch(std::uint64_t index) const {
    const std::uint64_t offset = index << shift_;
    const std::size_t page = offset / page_bytes;
    if (page >= pages_.size() || !pages_[page]) return;
    const std::uint8_t* const record = &(*pages_[page])[offset % page_bytes];
    prefetch_byte(record);
    prefetch_byte(record + record_bytes_ - 1);
  }

 private:
  // The start of a table is kept in pages, which are quick to reach. The rest is kept in small
  // chunks, so that scattered accesses to a huge region do not cost a page each.
  static constexpr std::uint64_t paged_bytes = 8_MiB;
  static constexpr std::size_t page_bytes = 2048;
  static constexpr std::size_t least_chunk_bytes = 64;
  /// Aligned, so that a record spans as few of the host's cache lines as it can.
  struct alignas(64) Page : std::array<std::uint8_t, page_bytes> {};

  [[gnu::noinline]] std::uint8_t* find_or_add(std::uint64_t offset) {
    if (offset >= paged_bytes) {
      const std::size_t chunk_bytes = std::max(least_chunk_bytes, std::size_t{1} << shift_);
      std::vector<std::uint8_t>& chunk = chunks_[offset / chunk_bytes];
      chunk.resize(chunk_bytes);
      return &chunk[offset % chunk_bytes];
    }
    const std::size_t page = offset / page_bytes;
    if (page >= pages_.size()) pages_.resize(page + 1);
    pages_[page] = std::make_unique<Page>();
    return &(*pages_[page])[offset % page_bytes];
  }

  std::size_t record_bytes_;
  unsigned shift_;
  std::vector<std::unique_ptr<Page>> pages_;
  std::unordered_map<std::uint64_t, std::vector<std::uint8_t>> chunks_;
};

/// Bits that start as zeros.
class SparseBits {
 public:
  [[nodiscard]] bool test(std::uint64_t index) const {
    const std::uint64_t word = index / 64;
    if (word < flat_.size()) [[likely]]
      return ((flat_[word] >> (index % 64)) & 1U) != 0;
    return word >= most_flat_words && test_far(index);
  }
  /// Returns whether the bit was set before.
  bool set(std::uint64_t index) {
    const bool was_set = test(index);
    if (const std::uint64_t word = index / 64; word < most_flat_words) {
      if (word >= flat_.size()) flat_.resize(word + 1);
      flat_[word] |= mask(index);
    } else {
      far_[word] |= mask(index);
    }
    return was_set;
  }

 private:
  /// The first bits are in one array, which is quickest to reach.
  static constexpr std::uint64_t most_flat_words = 256_KiB / 8;

  static std::uint64_t mask(std::uint64_t index) { return std::uint64_t{1} << (index % 64); }
  [[nodiscard, gnu::noinline]] bool test_far(std::uint64_t index) const {
    const auto word = far_.find(index / 64);
    return word != far_.end() && (word->second & mask(index)) != 0;
  }

  std::vector<std::uint64_t> flat_;
  std::unordered_map<std::uint64_t, std::uint64_t> far_;
};

}  // namespace sealsim::protection
