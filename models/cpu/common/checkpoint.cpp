#include "cpu/common/checkpoint.hpp"

#include <cstring>

namespace sealsim {
namespace {

using Line = CachePort::Line;

template <auto field, class Value>
void gather(std::span<const Line> lines, Value* values) {
#pragma GCC unroll 8
  for (const Line& line : lines) *values++ = line.*field;
}

}  // namespace

void Checkpoint::include_bytes(std::span<std::byte> bytes) {
  if (bytes.empty()) return;
  copy_.resize(copy_.size() + bytes.size());
  if (!places_.empty() && places_.back().data() + places_.back().size() == bytes.data()) {
    places_.back() = {places_.back().data(), places_.back().size() + bytes.size()};
  } else {
    places_.push_back(bytes);
  }
}

void Checkpoint::include_hits(CachePort& cache, bool takes_stores) {
  const std::span<Line> lines = cache.lines();
  if (cache.geometry().tracks_use) {
    include(cache.latest_stamp());
    stamps_.push_back({lines, std::vector<std::uint64_t>(lines.size())});
  }
  if (!takes_stores) return;
  dirty_bits_.push_back({lines, std::vector<std::uint8_t>(lines.size())});
  for (const Line& line : lines) {
    include_bytes(std::as_writable_bytes(std::span(line.bytes, cache.geometry().line_bytes)));
  }
}

void Checkpoint::save() {
  std::byte* copy = copy_.data();
  for (const std::span<std::byte> place : places_) {
    std::memcpy(copy, place.data(), place.size());
    copy += place.size();
  }
  for (auto& [counter, value] : counters_) value = counter->value();
  for (auto& [lines, values] : stamps_) gather<&Line::stamp>(lines, values.data());
  for (auto& [lines, values] : dirty_bits_) gather<&Line::dirty>(lines, values.data());
}

void Checkpoint::restore() {
  const std::byte* copy = copy_.data();
  for (const std::span<std::byte> place : places_) {
    std::memcpy(place.data(), copy, place.size());
    copy += place.size();
  }
  for (const auto& [counter, value] : counters_) {
    counter->reset();
    *counter += value;
  }
  for (const auto& [lines, values] : stamps_) {
    for (std::size_t index = 0; index < lines.size(); ++index) lines[index].stamp = values[index];
  }
  for (const auto& [lines, values] : dirty_bits_) {
    for (std::size_t index = 0; index < lines.size(); ++index)
      lines[index].dirty = values[index] != 0;
  }
}

std::size_t Checkpoint::cost_in_bytes() const {
  std::size_t bytes = copy_.size();
  for (const auto& field : stamps_) bytes += field.lines.size_bytes();
  for (const auto& field : dirty_bits_) bytes += field.lines.size_bytes();
  return bytes;
}

}  // namespace sealsim
