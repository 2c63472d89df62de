#include "sealsim/sparse_bytes.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace sealsim {
namespace {

/// So many pages are whole from the start, which is quicker, and enough for most programs.
constexpr std::size_t first_whole_pages = 1024;
/// The flat table reaches so far, and so takes 512 KiB at most.
constexpr Address flat_bytes = 256_MiB;
constexpr int most_packed_chunks = 16;

}  // namespace

bool SparseBytes::Page::holds(std::size_t offset) const {
  return ((chunks >> (offset / chunk_bytes)) & 1U) != 0;
}

std::size_t SparseBytes::Page::position_of(std::size_t offset) const {
  if (is_whole()) return offset;
  const std::uint64_t before = chunks & ((std::uint64_t{1} << (offset / chunk_bytes)) - 1);
  return (static_cast<std::size_t>(std::popcount(before)) * chunk_bytes) + (offset % chunk_bytes);
}

SparseBytes::Page* SparseBytes::find(Address number) const {
  Recent& recent = index_.recent[number % index_.recent.size()];
  if (recent.number != number) {
    const auto found = pages_.find(number);
    recent = {number, found == pages_.end() ? nullptr : &found->second};
  }
  return recent.page;
}

// The bytes of a whole page never move.
void SparseBytes::map_if_whole(Address number, Page& page) {
  if (!page.is_whole() || number >= flat_bytes / page_bytes) return;
  if (number >= index_.flat.size()) index_.flat.resize(number + 1);
  index_.flat[number] = page.bytes.data();
}

void SparseBytes::read_pages(Address address, std::span<std::uint8_t> into) const {
  while (!into.empty()) {
    const Page* page = find(address / page_bytes);
    const std::size_t offset = address % page_bytes;
    const std::size_t step = page == nullptr || page->is_whole() ? page_bytes : chunk_bytes;
    const std::size_t length = std::min(into.size(), step - (offset & (step - 1)));
    if (page != nullptr && page->holds(offset)) {
      std::memcpy(into.data(), &page->bytes[page->position_of(offset)], length);
    } else {
      std::memset(into.data(), blank_, length);
    }
    address += length;
    into = into.subspan(length);
  }
}

void SparseBytes::make_room(Page& page, std::size_t offset, std::size_t length) const {
  Page larger{.chunks = page.chunks, .bytes = {}};
  for (std::size_t at = align_down(offset, chunk_bytes); at < offset + length; at += chunk_bytes) {
    larger.chunks |= std::uint64_t{1} << (at / chunk_bytes);
  }
  if (larger.chunks == page.chunks) return;
  if (pages_.size() <= first_whole_pages || std::popcount(larger.chunks) > most_packed_chunks) {
    larger.chunks = ~std::uint64_t{0};
  }
  larger.bytes.assign(static_cast<std::size_t>(std::popcount(larger.chunks)) * chunk_bytes, blank_);
  for (std::uint64_t left = page.chunks; left != 0; left &= left - 1) {
    const std::size_t at = static_cast<std::size_t>(std::countr_zero(left)) * chunk_bytes;
    std::memcpy(&larger.bytes[larger.position_of(at)], &page.bytes[page.position_of(at)],
                chunk_bytes);
  }
  page = std::move(larger);
}

void SparseBytes::write_pages(Address address, std::span<const std::uint8_t> from) {
  while (!from.empty()) {
    const Address number = address / page_bytes;
    const std::size_t offset = address % page_bytes;
    const std::size_t length = std::min(from.size(), page_bytes - offset);
    Page* page = find(number);
    if (page == nullptr) page = index_.recent[number % index_.recent.size()].page = &pages_[number];
    if (!page->is_whole()) make_room(*page, offset, length);
    map_if_whole(number, *page);
    std::memcpy(&page->bytes[page->position_of(offset)], from.data(), length);
    address += length;
    from = from.subspan(length);
  }
}

}  // namespace sealsim
