// How a miss picks its victims and brings in its lines, and how a fetch is taken back.
#include <span>

#include "cache/cache_lines.hpp"
#include "sealsim/copy_burst.hpp"

namespace sealsim {
namespace {

/// The output function of SplitMix64 (Steele, Lea and Flood).
std::uint64_t scramble(std::uint64_t value) {
  value = (value ^ (value >> 30U)) * 0xbf58476d1ce4e5b9U;
  value = (value ^ (value >> 27U)) * 0x94d049bb133111ebU;
  return value ^ (value >> 31U);
}

}  // namespace

// Depends only on state that a fill changes, so the write-back and the fill agree on the victim.
[[gnu::noinline]] CachePort::Line* CacheLines::victim_among(std::span<Line> set,
                                                            Address base) const {
  Line* empty = nullptr;
  Line* oldest = set.data();
  for (Line& line : set) {
    if (line.base == base) return nullptr;
    if (line.base == no_line && empty == nullptr) empty = &line;
    if (line.stamp < oldest->stamp) oldest = &line;
  }
  if (empty != nullptr) return empty;
  if (settings_.replacement != Replacement::random) return oldest;
  return &set[scramble(scramble(scramble(settings_.seed) + fills_so_far_) + base) % set.size()];
}

bool CacheLines::displaces_dirty(Address address) {
  const Address group = align_down(address, geometry().fill_bytes);
  std::span<Line> set = set_of(group);
  for (Address base = group; base - group < geometry().fill_bytes;
       base += geometry().line_bytes, set = set_after(set)) {
    if (const Line* victim = victim_in(set, base); victim != nullptr && victim->dirty) return true;
  }
  return false;
}

[[gnu::flatten]] Response CacheLines::fill(Address address, Cycle at, AccessKind kind,
                                           Privilege privilege) {
  return fill_for({.address = address, .at = at, .kind = kind, .privilege = privilege});
}

[[gnu::flatten]] Response CacheLines::fill_for(const Miss& miss) {
  // The usual miss can replace only one line, so it searches nothing.
  if (has_one_place_for_a_fill_) {
    Line& line = set_of(miss.address).front();
    const bool is_victim =
        line.dirty && line.base != align_down(miss.address, geometry().line_bytes);
    return is_victim ? write_back_and_read_line(miss, line) : read_line(miss, line);
  }
  return displaces_dirty(miss.address) ? write_back_and_read_group(miss) : read_group(miss);
}

template <class Read>
Response CacheLines::read_after(const Response& written, const Miss& miss, Read read) {
  const Waits waits = written.ok() ? written.waits : Waits{};
  Miss later = miss;
  later.at = written.accepts_at();
  Response response = written.ok() ? read(later) : written;
  response.waits += waits;
  return response;
}

[[gnu::noinline]] Response CacheLines::write_back_and_read_group(const Miss& miss) {
  return read_after(write_back_victims_for(miss.address, miss.at, miss.master), miss,
                    [this](const Miss& later) { return read_group(later); });
}

[[gnu::noinline, gnu::flatten]] Response CacheLines::write_back_and_read_line(const Miss& miss,
                                                                              Line& line) {
  const auto wanted = static_cast<std::uint32_t>(
      align_down(miss.address & (geometry().line_bytes - 1), word_bytes));
  return read_after(write_back_line(line, wanted, miss.at, miss.master), miss,
                    [&](const Miss& later) { return read_line(later, line); });
}

Response CacheLines::read_line(const Miss& miss, Line& line) {
  Response response = read_burst(miss);
  if (!response.ok()) [[unlikely]]
    return response;
  const Address base = align_down(miss.address, geometry().line_bytes);
  if (line.base != base) install(line, base, response.last_word, miss.kind);
  ++fills_so_far_;
  return response;
}

[[gnu::noinline, gnu::flatten]] Response CacheLines::read_group(const Miss& miss) {
  Response response = read_burst(miss);
  if (!response.ok()) return response;
  const std::uint32_t fill_bytes = geometry().fill_bytes;
  const std::uint32_t line_bytes = geometry().line_bytes;
  const Address group = align_down(miss.address, fill_bytes);
  const auto wanted = static_cast<std::uint32_t>(align_down(miss.address - group, word_bytes));
  std::span<Line> set = set_of(group);
  for (std::uint32_t offset = 0; offset < fill_bytes; offset += line_bytes, set = set_after(set)) {
    Line* const line = victim_in(set, group + offset);
    if (line == nullptr) continue;
    // The burst wraps, so a line that it enters in the middle is the last to be whole.
    const bool wraps = wanted > offset && wanted < offset + line_bytes;
    const std::uint32_t before_last =
        (offset + line_bytes - word_bytes - wanted) & (fill_bytes - 1);
    const Cycle ready = wraps || fill_bytes == line_bytes
                            ? response.last_word
                            : response.word(before_last / word_bytes, fill_bytes / word_bytes);
    install(*line, group + offset, ready, miss.kind);
  }
  ++fills_so_far_;
  return response;
}

Response CacheLines::read_burst(const Miss& miss) {
  const Address group = align_down(miss.address, geometry().fill_bytes);
  Response response = next_.transport({.address = group,
                                       .data = burst_,
                                       .at = miss.at,
                                       .kind = miss.kind,
                                       .wanted = static_cast<std::uint32_t>(miss.address - group),
                                       .privilege = miss.privilege,
                                       .is_prefetch = miss.is_prefetch,
                                       .master = miss.master});
  ++fills_;
  displaced_lines_ = 0;
  if (miss.kind == AccessKind::fetch) fetch_last_word_ = response.last_word;
  return response;
}

void CacheLines::install(Line& line, Address base, Cycle ready, AccessKind kind) {
  const std::uint32_t line_bytes = geometry().line_bytes;
  const std::size_t offset = base & (geometry().fill_bytes - 1);
  if (kind == AccessKind::fetch) {  // It may yet be abandoned.
    displacements_[displaced_lines_++] = {&line, line.base, base, line.stamp};
    copy_burst(&displaced_bytes_[offset], line.bytes, line_bytes);
  }
  line.base = base;
  line.stamp = next_stamp();
  line.ready = ready;
  copy_burst(line.bytes, &burst_[offset], line_bytes);
  announce(line);
}

Cycle CacheLines::abandon_fill(Cycle now, Cycle last_word) {
  for (const auto& [line, old_base, new_base, old_stamp] :
       std::span(displacements_).first(displaced_lines_)) {
    if (line->base != new_base || line->dirty) continue;
    line->base = old_base;
    line->stamp = old_stamp;
    copy_burst(line->bytes, &displaced_bytes_[new_base & (geometry().fill_bytes - 1)],
               geometry().line_bytes);
    announce(*line);
  }
  displaced_lines_ = 0;
  const bool released = last_word < fetch_last_word_ && early_release_ != nullptr &&
                        early_release_->release_early({fetch_last_word_, last_word, now});
  return released ? last_word : fetch_last_word_;
}

}  // namespace sealsim
