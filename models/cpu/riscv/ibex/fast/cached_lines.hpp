// Numbers the cache lines that recorded transitions hit in, and knows which of them the cache still
// holds, so that a replay needs no lookup.
#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "cpu/riscv/ibex/pipeline/cache_lines.hpp"

namespace sealsim::riscv::ibex {

class CachedLines {
 public:
  static constexpr std::size_t capacity = std::size_t{1} << 16;

  /// For a line that the cache holds with these words. Nothing if the numbers have run out.
  std::optional<std::uint16_t> number_of(std::uint32_t base, LineWords words) {
    if (is_full()) return std::nullopt;
    const auto next = static_cast<std::uint16_t>(lines_.size() + 1);
    return lines_.try_emplace(base, Line{words, next}).first->second.number;
  }

  /// `words` is what a lookup would now find. Returns false if transitions saw other words there.
  bool note_change(std::uint32_t base, std::optional<LineWords> words) {
    const auto found = lines_.find(base);
    if (found == lines_.end()) return true;
    is_evicted_[found->second.number] = words ? 0 : 1;
    return !words || *words == found->second.words;
  }

  void clear() {
    for (const auto& [base, line] : lines_) is_evicted_[line.number] = 0;
    lines_.clear();
  }

  [[nodiscard]] bool is_full() const { return lines_.size() + 1 == capacity; }
  /// By number, 1 or 0. The number 0 stands for no line, and is never evicted.
  [[nodiscard]] const std::uint8_t* is_evicted() const { return is_evicted_.data(); }

 private:
  struct Line {
    LineWords words;
    std::uint16_t number;
  };

  std::unordered_map<std::uint32_t, Line> lines_;
  std::vector<std::uint8_t> is_evicted_ = std::vector<std::uint8_t>(capacity);
};

}  // namespace sealsim::riscv::ibex
