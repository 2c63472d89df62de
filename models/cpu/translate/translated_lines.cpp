#include "cpu/translate/translated_lines.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace sealsim::translate {

TranslatedLines::TranslatedLines(CachePort* cache) : cache_(cache) {
  if (cache == nullptr) return;
  line_shift_ = static_cast<unsigned>(std::countr_zero(cache->geometry().line_bytes));
  cache->on_line_change([this](CachePort::Line& line) { note_change(line); });
}

CachePort::Line* const* TranslatedLines::depend_on(CachePort::Line& line, AddressRange code) {
  held_.resize(cache_->lines().size());
  const Address number = line.base >> line_shift_;
  Page* const page = by_line_number_.find(number / per_page);
  Copy*& copy =
      (page != nullptr ? *page : by_line_number_.add(number / per_page))[number % per_page];
  Address first = code.base - line.base;
  Address end = first + code.size;
  if (copy == nullptr) {
    copy = &copies_.emplace_back();
  } else {
    first = std::min<Address>(first, copy->first);
    end = std::max<Address>(end, copy->first + copy->bytes.size());
  }
  // The rest of the line may be data, whose changes do not matter.
  copy->first = static_cast<std::uint32_t>(first);
  copy->bytes.assign(line.bytes + first, line.bytes + end);
  copy->holder = &line;
  copy_held_by(line) = copy;
  last_arrival_ = std::max(last_arrival_, line.ready);
  return &copy->holder;
}

void TranslatedLines::note_change(CachePort::Line& line) {
  if (held_.empty()) return;
  Copy*& held = copy_held_by(line);
  if (Copy* const before = std::exchange(held, nullptr);
      before != nullptr && before->holder == &line)
    before->holder = nullptr;
  if (line.base == CachePort::no_line) return;

  const Address number = line.base >> line_shift_;
  const Page* const page = by_line_number_.find(number / per_page);
  Copy* const copy = page != nullptr ? (*page)[number % per_page] : nullptr;
  if (copy == nullptr) return;
  if (!std::equal(copy->bytes.begin(), copy->bytes.end(), line.bytes + copy->first)) {
    is_stale_ = true;
    return;
  }
  copy->holder = &line;
  held = copy;
  last_arrival_ = std::max(last_arrival_, line.ready);
}

void TranslatedLines::clear() {
  copies_.clear();
  by_line_number_.drop_all();
  held_.clear();
  is_stale_ = false;
}

}  // namespace sealsim::translate
