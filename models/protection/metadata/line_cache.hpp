// The metadata cache. It holds only lines that have been verified.
//
// Writing a dirty line back may need its parent, and fetching that may displace more. So a
// displaced line only moves to a buffer, where look-ups still find it, and the controller drains
// the buffer between operations. Draining always ends, because writing a line back makes only its
// parent dirty, and the root is on chip.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <deque>
#include <span>
#include <vector>

#include "protection/params.hpp"

namespace sealsim::protection {

class LineOwner;

struct Line {
  static constexpr Address none = ~Address{0};

  Address address = none;
  LineOwner* owner = nullptr;
  std::uint64_t index = 0;
  Cycle arrived = 0;
  Cycle trusted = 0;
  std::uint32_t zone = 0;
  bool dirty = false;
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
    // Stopping at the match would be slower, since the host cannot predict the way.
    Line* found = nullptr;
    for (Line& line : set_of(address)) found = line.address == address ? &line : found;
    if (found != nullptr) return found;
    for (Line& line : displaced_) found = line.address == address ? &line : found;
    return found;
  }
  /// Makes it the most recently used line.
  void touch(Line& line) { line.last_use = ++uses_; }
  /// Displaces the least recently used line of the set, and returns a clean one with a copy of
  /// `bytes`. The caller fills in the rest.
  Line& insert(Address address, const std::uint8_t* bytes) {
    const std::span<Line> set = set_of(address);
    Line& victim = *(set.begin() + first_with_least(set, &Line::last_use));
    if (victim.dirty) move_to_buffer(victim);
    victim.address = address;
    victim.dirty = false;
    touch(victim);
    std::memcpy(victim.bytes, bytes, line_bytes_);
    return victim;
  }
  void drop_if_clean(Address address);

  /// Writes displaced lines back once the buffer is full, in the middle of a transfer.
  void relieve(Cycle at) {
    if (displaced_.size() > buffer_lines) drain(at);
  }
  /// Writes every displaced line back, at the end of a transfer.
  void settle(Cycle at) {
    if (!displaced_.empty()) drain(at);
    if (keeps_nothing_) flush(at);
  }
  /// Writes back and forgets every line, and returns the first cycle after that.
  Cycle flush(Cycle at);

 private:
  static constexpr std::size_t buffer_lines = 16;

  [[nodiscard]] std::span<Line> set_of(Address address) {
    return {&lines_[((address >> line_shift_) & set_mask_) * ways_], ways_};
  }
  /// The position of the first line with the least `key`. Key and position are compared as one
  /// number, which leaves the host no branch to mispredict.
  template <class Key>
  static std::ptrdiff_t first_with_least(std::span<const Line> lines, Key Line::*key) {
    std::uint64_t least = ~std::uint64_t{0};
    std::uint64_t position = 0;
    for (const Line& line : lines)
      least = std::min(least, (std::uint64_t{line.*key} << 16U) + position++);
    return static_cast<std::uint16_t>(least);
  }
  /// Moves a dirty line to the buffer, and gives its place other room for bytes.
  void move_to_buffer(Line& line);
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
  std::vector<Line> displaced_;
  /// A displaced line takes its bytes with it, so there is room for more than `lines_` hold.
  std::deque<std::array<std::uint8_t, max_line_bytes>> more_bytes_;
  std::vector<std::uint8_t*> spare_bytes_;
  std::uint64_t uses_ = 0;
};

}  // namespace sealsim::protection
