#include "cpu/riscv/generic/decoded_code.hpp"

#include <algorithm>
#include <span>

namespace sealsim::riscv {

DecodedCode::DecodedCode(CachePort* cache, Address address_mask, Handlers handlers)
    : cache_(cache), address_mask_(address_mask), handlers_(handlers), lines_(cache) {
  if (cache == nullptr) return;
  cache->on_line_change([this](const CachePort::Line& line) { forget(line); });
}

std::uint32_t DecodedCode::depend_on(const CachePort::Line& line) {
  lines_.exchange(line, line.base);
  return static_cast<std::uint32_t>(lines_.index_of(line));
}

void DecodedCode::forget(const CachePort::Line& line) {
  const Address base = lines_.exchange(line, CachePort::no_line);
  if (base != CachePort::no_line) forget(AddressRange{base, cache_->geometry().line_bytes});
}

void DecodedCode::forget(AddressRange range) {
  // A four-byte instruction may start in the halfword before the range.
  forget(at((range.base - 2) & address_mask_));
  for (Address next = range.base, left = range.size; left != 0;) {
    const Address in_page = std::min(left, page_bytes - (next % page_bytes));
    for (Decoded& entry : std::span(&at(next), divide_up(in_page, 2))) forget(entry);
    next += in_page;
    left -= in_page;
  }
}

[[gnu::noinline]] DecodedCode::Page& DecodedCode::find_or_add(Address number) {
  if (Page* const page = pages_.find(number)) return *page;
  Page& page = pages_.add(number);
  Address offset = 0;
  for (Decoded& entry : page) {
    entry.handler = offset < page_bytes ? handlers_.undecoded : handlers_.past_page;
    entry.pc = ((number * page_bytes) + offset) & address_mask_;
    offset += 2;
  }
  return page;
}

}  // namespace sealsim::riscv
