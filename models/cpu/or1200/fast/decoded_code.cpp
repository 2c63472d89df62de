#include "cpu/or1200/fast/decoded_code.hpp"

#include <algorithm>

#include "cpu/or1200/fast/hit_timing.hpp"
#include "cpu/or1200/pipeline/watched_instruction.hpp"

namespace sealsim::or1200 {

DecodedCode::DecodedCode(Machine& machine, BeforeChange before_change)
    : cache_(*machine.core.fetch_route.cache),
      qmem_(machine.qmem.range),
      machine_(machine),
      held_(cache_.lines().size()),
      before_change_(std::move(before_change)) {
  cache_.on_line_change([this](CachePort::Line& line) { note_change(line); });
}

void DecodedCode::drop_all() {
  before_change_(true);
  pages_.drop_all();
  page_count_ = 0;
  std::ranges::fill(held_, std::span<Decoded>());
}

DecodedCode::Page& DecodedCode::find_or_add(std::uint32_t number) {
  if (Page* const page = pages_.find(number)) return *page;
  Page& page = pages_.add(number);
  ++page_count_;
  const Instruction zero = decode(0);
  std::uint32_t pc = number * page_bytes;
  for (Decoded& entry : page) {
    entry.instruction = zero;
    entry.pc = std::exchange(pc, pc + 4);
  }
  page.back().ends_page = true;
  for (std::uint32_t offset = 0; offset < page_bytes; offset += cache_.geometry().line_bytes) {
    if (CachePort::Line* const line = cache_.probe(page.front().pc + offset)) note_change(*line);
  }
  return page;
}

// Keeps the search of a hash table out of the way of every miss.
[[gnu::noinline]] DecodedCode::Page* DecodedCode::find_older(Address number) {
  return pages_.find(number);
}

std::span<Decoded> DecodedCode::entries_of(Address base) {
  if (base == CachePort::no_line || qmem_.contains(base)) return {};
  Page* page = pages_.recent(base / page_bytes);
  if (page == nullptr) page = find_older(base / page_bytes);
  if (page == nullptr) return {};
  return std::span(*page).subspan((base % page_bytes) / 4, cache_.geometry().line_bytes / 4);
}

[[gnu::flatten]] void DecodedCode::note_change(CachePort::Line& line) {
  std::span<Decoded>& held = entries_in(line);
  for (Decoded& entry : held) entry.line = nullptr;
  held = entries_of(line.base);
  const std::uint8_t* bytes = line.bytes;
  for (Decoded& entry : held) {
    const std::uint32_t word = read_word(std::exchange(bytes, bytes + 4));
    entry.line = &line;
    if (word != entry.word) [[unlikely]]
      replace_word(entry, word);
  }
}

[[gnu::noinline]] void DecodedCode::replace_word(Decoded& entry, std::uint32_t word) {
  before_change_(std::exchange(entry.is_translated, false));
  entry.word = word;
  entry.instruction = decode(word);
  entry.needs_care = machine_.is_observed() || machine_.core.watch.covers(entry.pc) ||
                     may_lower_stack(entry.instruction) || entry.op() == Op::rfe ||
                     !may_stop_at(entry.pc);
  entry.handler = &unprepared;
  if (entry.pc % page_bytes != 0) (&entry)[-1].handler = &unprepared;
}

}  // namespace sealsim::or1200
