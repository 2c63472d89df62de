#include "cpu/or1200/fast/decoded_code.hpp"

#include <utility>

namespace sealsim::or1200 {

DecodedCode::DecodedCode(CachePort& cache, AddressRange qmem)
    : cache_(cache), qmem_(qmem), lines_(&cache) {
  for (const CachePort::Line& line : cache.lines()) lines_.exchange(line, line.base);
  cache.on_line_change([this](const CachePort::Line& line) {
    for (Decoded& entry : entries_of(lines_.exchange(line, line.base))) entry.is_cached = false;
    note_arrival(line);
  });
}

DecodedCode::Page& DecodedCode::find_or_add(std::uint32_t number) {
  if (Page* const page = pages_.find(number)) return *page;
  Page& page = pages_.add(number);
  const Instruction zero = decode(0);
  std::uint32_t pc = number * page_bytes;
  for (Decoded& entry : page) {
    entry.instruction = zero;
    entry.pc = std::exchange(pc, pc + 4);
  }
  for (std::uint32_t offset = 0; offset < page_bytes; offset += cache_.geometry().line_bytes) {
    const CachePort::Line* const line = cache_.probe(page.front().pc + offset);
    if (line != nullptr) note_arrival(*line);
  }
  return page;
}

inline std::span<Decoded> DecodedCode::entries_of(Address base) {
  if (base == CachePort::no_line || qmem_.contains(base)) return {};
  Page* page = pages_.recent(base / page_bytes);
  if (page == nullptr) page = pages_.find(base / page_bytes);
  if (page == nullptr) return {};
  return std::span(*page).subspan((base % page_bytes) / 4, cache_.geometry().line_bytes / 4);
}

inline void DecodedCode::note_arrival(const CachePort::Line& line) {
  const std::uint8_t* bytes = line.bytes;
  for (Decoded& entry : entries_of(line.base)) {
    const std::uint32_t word = read_word(std::exchange(bytes, bytes + 4));
    entry.is_cached = true;
    if (word != entry.word) [[unlikely]]
      replace_word(entry, word);
  }
}

[[gnu::noinline]] void DecodedCode::replace_word(Decoded& entry, std::uint32_t word) {
  entry.word = word;
  entry.instruction = decode(word);
  entry.handler = &unprepared;
  if (entry.pc % page_bytes != 0) (&entry)[-1].handler = &unprepared;
}

}  // namespace sealsim::or1200
