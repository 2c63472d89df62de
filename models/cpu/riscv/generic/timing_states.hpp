// A block's timing depends on the results that are still pending when it begins. This gives each
// such set a number, for translate::Position.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

#include "cpu/riscv/generic/scoreboard.hpp"

namespace sealsim::riscv {

class TimingStates {
 public:
  /// The state in which nothing is pending.
  static constexpr std::uint64_t idle = 0;

  /// Long latencies among unpredictable branches can make more states than are worth translating.
  [[nodiscard]] bool are_too_many() const { return lists_.size() > 8192; }

  [[nodiscard]] std::uint64_t number_of(Scoreboard scoreboard, Cycle now) {
    return take(scoreboard, now);
  }

  /// Empties the scoreboard, and returns the number of the state that it had in cycle `now`.
  std::uint64_t take(Scoreboard& scoreboard, Cycle now) {
    std::size_t count = 0;
    scoreboard.take_pending(now, [&](unsigned entry, Cycle left) {
      pending_[count++] = (entry << 16U) | static_cast<Pending>(left);
    });
    if (count <= 1) return count == 0 ? idle : pending_.front();
    return number_of_list(count);
  }

  /// Adds the results of state `number` to `scoreboard`, as seen in cycle `now`.
  void apply(std::uint64_t number, Cycle now, Scoreboard& scoreboard) const {
    const auto add = [&](Pending each) { scoreboard.set(each >> 16U, now + (each & 0xffffU)); };
    if (number >= first_listed) {
      for (const Pending each : *lists_[number - first_listed]) add(each);
    } else if (number != idle) {
      add(static_cast<Pending>(number));
    }
  }

 private:
  /// An entry of the Scoreboard, above 16 bits of cycles. Alone, it is its own state's number.
  using Pending = std::uint32_t;
  static constexpr std::uint64_t first_listed = std::uint64_t{1} << 32U;

  [[gnu::noinline]] std::uint64_t number_of_list(std::size_t count) {
    const auto [found, is_new] = numbers_.try_emplace({pending_.begin(), pending_.begin() + count},
                                                      first_listed + lists_.size());
    if (is_new) lists_.push_back(&found->first);
    return found->second;
  }

  std::array<Pending, Scoreboard::entries> pending_{};
  std::map<std::vector<Pending>, std::uint64_t> numbers_;
  std::vector<const std::vector<Pending>*> lists_;
};

}  // namespace sealsim::riscv
