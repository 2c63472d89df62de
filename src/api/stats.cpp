#include "sealsim/stats.hpp"

#include <algorithm>
#include <bit>

namespace sealsim {
namespace {

constexpr unsigned exact_bits = 8;
constexpr std::uint64_t exact_values = 1U << exact_bits;
/// Four leading bits, of which the first is always set.
constexpr unsigned step_bits = 3;
constexpr std::uint64_t steps_per_octave = 1U << step_bits;

std::size_t bucket_of(std::uint64_t value) {
  if (value < exact_values) return value;
  const auto top_bit = static_cast<unsigned>(std::bit_width(value)) - 1;
  const std::uint64_t step = (value >> (top_bit - step_bits)) - steps_per_octave;
  return exact_values + ((top_bit - exact_bits) * steps_per_octave) + step;
}

std::uint64_t lowest_in(std::size_t bucket) {
  if (bucket < exact_values) return bucket;
  const std::uint64_t octave = (bucket - exact_values) / steps_per_octave;
  const std::uint64_t step = (bucket - exact_values) % steps_per_octave;
  return (steps_per_octave + step) << (octave + exact_bits - step_bits);
}

}  // namespace

Stat::Stat(StatGroup* group, const std::string& name, std::string meaning, std::string unit)
    : name_(group->prefix_ + name), meaning_(std::move(meaning)), unit_(std::move(unit)) {
  group->root_->statistics_.push_back(this);
}

std::optional<double> ratio(std::uint64_t part, std::uint64_t whole) {
  if (whole == 0) return std::nullopt;
  return static_cast<double>(part) / static_cast<double>(whole);
}

std::uint64_t& Histogram::bucket_for(std::uint64_t sample) {
  const std::size_t bucket = bucket_of(sample);
  if (bucket >= counts_.size()) {
    counts_.resize(bucket + 1);
    exact_buckets_ = std::min<std::uint64_t>(counts_.size(), exact_values);
  }
  return counts_[bucket];
}

std::map<std::uint64_t, std::uint64_t> Histogram::buckets() const {
  std::map<std::uint64_t, std::uint64_t> buckets;
  for (std::size_t bucket = 0; bucket < counts_.size(); ++bucket) {
    if (counts_[bucket] != 0) buckets[lowest_in(bucket)] = counts_[bucket];
  }
  return buckets;
}

void Histogram::reset() {
  counts_.clear();
  exact_buckets_ = count_ = sum_ = max_ = 0;
}

}  // namespace sealsim
