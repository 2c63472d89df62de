#include "cpu/common/checkpoint.hpp"

#include <cstring>

namespace sealsim {

void Checkpoint::include_bytes(std::span<std::byte> bytes) {
  constexpr std::size_t word_bytes = sizeof SavedWord::value;
  if (bytes.size() % word_bytes == 0 && bytes.size() <= 4 * word_bytes) {
    for (std::size_t at = 0; at < bytes.size(); at += word_bytes) words_.push_back({&bytes[at]});
    return;
  }
  copy_.resize(copy_.size() + bytes.size());
  if (!places_.empty() && places_.back().data() + places_.back().size() == bytes.data()) {
    places_.back() = {places_.back().data(), places_.back().size() + bytes.size()};
  } else {
    places_.push_back(bytes);
  }
}

void Checkpoint::include_order_of_use(CachePort& cache) {
  if (!cache.geometry().tracks_use) return;
  include(cache.latest_stamp());
  stamps_.push_back({cache.lines(), std::vector<std::uint64_t>(cache.lines().size())});
}

void Checkpoint::save() {
#pragma GCC unroll 4
  for (auto& [place, value] : words_) std::memcpy(&value, place, sizeof value);
  std::byte* copy = copy_.data();
  for (const std::span<std::byte> place : places_) {
    std::memcpy(copy, place.data(), place.size());
    copy += place.size();
  }
  for (auto& [counter, value] : counters_) value = counter->value();
  for (auto& [lines, values] : stamps_) {
    std::uint64_t* value = values.data();
#pragma GCC unroll 8
    for (const CachePort::Line& line : lines) *value++ = line.stamp;
  }
}

void Checkpoint::restore() {
  for (const auto& [place, value] : words_) std::memcpy(place, &value, sizeof value);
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
}

std::size_t Checkpoint::cost_in_bytes() const {
  std::size_t bytes = copy_.size() + std::span(words_).size_bytes();
  for (const SavedStamps& stamps : stamps_) bytes += stamps.lines.size_bytes();
  return bytes;
}

}  // namespace sealsim
