// How dirty lines leave a cache.
#include <algorithm>
#include <utility>

#include "cache/cache_lines.hpp"
#include "cache/transfer_sequence.hpp"
#include "sealsim/copy_burst.hpp"

namespace sealsim {

Response CacheLines::write_back_victims(Address address, Cycle at) {
  return write_back_victims_for(address, at, running_master);
}

[[gnu::flatten]] Response CacheLines::write_back_victims_for(Address address, Cycle at,
                                                             MasterId master) {
  const Address group = align_down(address, geometry().fill_bytes);
  const auto wanted = static_cast<std::uint32_t>(align_down(address - group, word_bytes));
  TransferSequence writes(at);
  std::span<Line> set = set_of(group);
  for (Address base = group; base - group < geometry().fill_bytes;
       base += geometry().line_bytes, set = set_after(set)) {
    if (const Line* victim = victim_in(set, base); victim != nullptr && victim->dirty)
      writes.append(write_back_group(victim->base, wanted, writes.next_start(), master));
  }
  return writes.total();
}

// Clean neighbours go too, so that a protection scheme gets its whole unit and need not read it.
Response CacheLines::write_back_group(Address member, std::uint32_t wanted, Cycle at,
                                      MasterId master) {
  const Address group = align_down(member, geometry().fill_bytes);
  const std::uint32_t line_bytes = geometry().line_bytes;
  TransferSequence writes(at);
  for (std::uint32_t start = 0; start < geometry().fill_bytes; start += line_bytes) {
    std::uint32_t length = 0;
    bool dirty = false;
    Cycle whole_at = 0;
    for (; start + length < geometry().fill_bytes; length += line_bytes) {
      Line* line = probe(group + start + length);
      if (line == nullptr) break;
      copy_burst(&burst_[length], line->bytes, line_bytes);
      if (line->dirty) whole_at = std::max(whole_at, line->ready + 1);
      dirty = std::exchange(line->dirty, false) || dirty;
    }
    if (dirty) {
      writes.append(write_back({.command = Command::write,
                                .address = group + start,
                                .data = {burst_.data(), length},
                                .at = std::max(writes.next_start(), whole_at),
                                .wanted = wanted - start < length ? wanted - start : 0,
                                .master = master}));
    }
    start += length;
  }
  return writes.total();
}

Response CacheLines::write_back_line(Line& line, std::uint32_t wanted, Cycle at, MasterId master) {
  copy_burst(burst_.data(), line.bytes, burst_.size());
  line.dirty = false;
  return write_back({.command = Command::write,
                     .address = line.base,
                     .data = burst_,
                     .at = std::max(at, line.ready + 1),
                     .wanted = wanted,
                     .master = master});
}

Response CacheLines::write_back(const Request& write) {
  ++write_backs_;
  Response response = next_.transport(write);
  if (!response.ok()) on_failure_(write, response);
  if (response.status != Status::bus_error) return response;
  // The bus error stops the run. The access that needed the line is not at fault, so its failure is
  // put one cycle later, after the stop.
  response.first_word = ++response.last_word;
  return response;
}

}  // namespace sealsim
