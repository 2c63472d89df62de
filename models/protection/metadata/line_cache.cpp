#include "protection/metadata/line_cache.hpp"

#include <algorithm>
#include <bit>

namespace sealsim::protection {

LineCache::LineCache(const MetadataCacheParams& params)
    : line_bytes_(params.line),
      line_shift_(static_cast<unsigned>(std::countr_zero(line_bytes_))),
      hit_cycles_(params.hit_cycles),
      keeps_nothing_(params.size == 0),
      // Even with no cache, a transfer has the buffer to hold its path through the tree.
      lines_(keeps_nothing_ ? buffer_lines : params.size / line_bytes_),
      ways_(keeps_nothing_ ? buffer_lines : std::min<std::size_t>(params.ways, lines_.size())),
      set_mask_((lines_.size() / ways_) - 1),
      bytes_(lines_.size() * line_bytes_) {
  for (std::size_t i = 0; i < lines_.size(); ++i) lines_[i].bytes = &bytes_[i * line_bytes_];
}

[[gnu::noinline]] Line* LineCache::peek_displaced(Address address) {
  Line* found = nullptr;
  for (Line& line : displaced()) found = line.address == address ? &line : found;
  return found;
}

void LineCache::drop_if_clean(Address address) {
  if (Line* line = peek(address); line != nullptr && !line->dirty) displace(*line);
}

inline std::uint8_t* LineCache::take_spare_bytes() {
  if (spare_bytes_.empty()) return more_bytes_.emplace_back().data();
  std::uint8_t* const bytes = spare_bytes_.back();
  spare_bytes_.pop_back();
  return bytes;
}

[[gnu::noinline]] void LineCache::grow_buffer() {
  buffer_.push_back({.bytes = take_spare_bytes()});
}

void LineCache::displace(Line& line) {
  if (line.dirty) buffer_if_dirty(line);
  line = {.bytes = line.bytes};
}

Cycle LineCache::drain(Cycle at) {
  Cycle done = at;
  while (displaced_count_ != 0) {
    // Lowest level first, so that a parent that waits here too is written only once.
    Least first;
    for (const Line& line : displaced()) first.add((std::uint64_t{line.zone} << 32U) | line.turn);
    const Line leaving = buffer_[first.position()];
    Line& last = buffer_[--displaced_count_];
    buffer_[first.position()] = last;
    last.bytes = take_spare_bytes();
    done = std::max(done, leaving.owner->write_back(leaving, at));
    spare_bytes_.push_back(leaving.bytes);
  }
  displaced_filter_ = 0;
  turns_ = 0;
  return done;
}

Cycle LineCache::flush(Cycle at) {
  Cycle done = drain(at);
  for (std::size_t zone = 0; std::ranges::any_of(lines_, &Line::dirty); ++zone) {
    for (Line& line : lines_) {
      if (!line.dirty || line.zone > zone) continue;
      displace(line);
      done = std::max(done, drain(at));
    }
  }
  for (Line& line : lines_) displace(line);
  return done;
}

}  // namespace sealsim::protection
