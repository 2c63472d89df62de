// The metadata cache. It holds only lines that have been verified.
//
// Writing a dirty line back may need its parent in the tree, and fetching that may evict further
// lines. To avoid that recursion, an evicted line only moves to a victim buffer, where look-ups
// still find it, and the controller drains the buffer between operations. Draining always ends,
// because a write-back makes only the line's parent dirty, and the root is on chip.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <deque>
#include <span>
#include <vector>

#include "protection/params.hpp"
#include "sealsim/copy_burst.hpp"

namespace sealsim::protection {

class LineOwner;

struct Line {
  static constexpr Address none = ~Address{0};

  Address address = none;
  LineOwner* owner = nullptr;
  std::uint64_t index = 0;
  Cycle arrived = 0;
  Cycle trusted = 0;
  std::uint16_t zone = 0;
  bool dirty = false;
  std::uint32_t turn = 0;  ///< Counts the order in which displaced lines came to the buffer.
  std::uint64_t last_use = 0;
  std::uint8_t* bytes = nullptr;
};

class LineOwner {
 public:
  LineOwner() = default;
  LineOwner(const LineOwner&) = delete;
  LineOwner& operator=(const LineOwner&) = delete;
  virtual ~LineOwner() = default;

  /// Returns the first cycle after all its work.
  virtual Cycle write_back(const Line& line, Cycle at) = 0;
};

class LineCache {
 public:
  explicit LineCache(const MetadataCacheParams& params);

  [[nodiscard]] Cycle hit_cycles() const { return hit_cycles_; }

  /// Null on a miss. A line stays where it is only until the next `insert` or write-back.
  Line* peek(Address address) {
    const std::span<Line> set = set_of(address);
    // Stopping at the match would be slower, since the host cannot predict the way.
    std::size_t ways_before = 0;
    std::size_t match = 0;
    for_each_way(set, [&](const Line& line) {
      match += static_cast<std::size_t>(line.address == address) * ++ways_before;
    });
    if (match != 0) return &set[match - 1];
    return (displaced_filter_ & filter_bit(address)) == 0 ? nullptr : peek_displaced(address);
  }
  /// Makes it the most recently used line.
  void touch(Line& line) { line.last_use = ++uses_; }
  /// Displaces the least recently used line of the set, and returns a clean one with a copy of
  /// `bytes`. The caller fills in the rest.
  Line& insert(Address address, const std::uint8_t* bytes) {
    Least oldest;
    const std::span<Line> set = set_of(address);
    for_each_way(set, [&](const Line& line) { oldest.add(line.last_use); });
    Line& victim = set[oldest.position()];
    buffer_if_dirty(victim);
    victim.address = address;
    victim.dirty = false;
    touch(victim);
    copy_burst(victim.bytes, bytes, line_bytes_);
    return victim;
  }
  void drop_if_clean(Address address);

  /// Call it in the middle of a transfer. It drains the victim buffer if that is full.
  void relieve(Cycle at) {
    if (displaced_count_ > buffer_lines) drain(at);
  }
  /// Writes every displaced line back, at the end of a transfer.
  void settle(Cycle at) {
    if (displaced_count_ != 0) drain(at);
    if (keeps_nothing_) flush(at);
  }
  /// Writes back and forgets every line, and returns the first cycle after that.
  Cycle flush(Cycle at);

 private:
  static constexpr std::size_t buffer_lines = 16;
  static constexpr std::size_t usual_ways = 4;

  /// Finds the position of the smallest key; of equal ones, the first. Key and position are
  /// compared as one number, which leaves the host no branch to mispredict.
  class Least {
   public:
    void add(std::uint64_t key) { least_ = std::min(least_, (key << 16U) + added_++); }
    [[nodiscard]] std::uint16_t position() const { return static_cast<std::uint16_t>(least_); }

   private:
    std::uint64_t least_ = ~std::uint64_t{0};
    std::uint64_t added_ = 0;
  };

  [[nodiscard]] std::span<Line> set_of(Address address) {
    return {&lines_[((address >> line_shift_) & set_mask_) * ways_], ways_};
  }
  template <class Visit>
  static void for_each_way(std::span<Line> set, Visit visit) {
    if (set.size() == usual_ways) [[likely]] {
#pragma GCC unroll 4
      for (Line& line : set.first<usual_ways>()) visit(line);
    } else {
      for (Line& line : set) visit(line);
    }
  }
  [[nodiscard]] std::uint64_t filter_bit(Address address) const {
    return std::uint64_t{1} << ((address >> line_shift_) % 64);
  }
  [[nodiscard]] std::span<Line> displaced() { return {buffer_.data(), displaced_count_}; }
  /// Moves a dirty line to the victim buffer, and gives `line` the storage of the entry that it
  /// takes. A clean line is copied too, but its entry stays free: the copy is quicker than a
  /// mispredicted branch.
  void buffer_if_dirty(Line& line) {
    if (displaced_count_ == buffer_.size()) [[unlikely]] {
      grow_buffer();
    }
    Line& place = buffer_[displaced_count_];
    std::uint8_t* const room = place.bytes;
    place = line;
    place.turn = turns_;
    turns_ += static_cast<std::uint32_t>(line.dirty);
    line.bytes = room;
    displaced_count_ += static_cast<std::size_t>(line.dirty);
    displaced_filter_ |= static_cast<std::uint64_t>(line.dirty) * filter_bit(line.address);
  }
  Line* peek_displaced(Address address);
  void grow_buffer();
  std::uint8_t* take_spare_bytes();
  void displace(Line& line);
  Cycle drain(Cycle at);

  std::size_t line_bytes_;
  unsigned line_shift_;
  Cycle hit_cycles_;
  bool keeps_nothing_;
  std::vector<Line> lines_;
  std::size_t ways_;
  std::size_t set_mask_;
  std::vector<std::uint8_t> bytes_;
  std::vector<Line> buffer_;  ///< The displaced lines, and then free places.
  std::size_t displaced_count_ = 0;
  std::uint32_t turns_ = 0;
  std::uint64_t displaced_filter_ = 0;  ///< Has the `filter_bit` of each displaced line.
  /// A displaced line takes its bytes with it, so there is room for more than `lines_` hold.
  std::deque<std::array<std::uint8_t, max_line_bytes>> more_bytes_;
  std::vector<std::uint8_t*> spare_bytes_;
  std::uint64_t uses_ = 0;
};

}  // namespace sealsim::protection
