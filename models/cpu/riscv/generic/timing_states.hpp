// A block's timing depends on the results that are still pending when it begins. This gives each
// such set a number, for translate::Position.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "cpu/riscv/generic/scoreboard.hpp"

namespace sealsim::riscv {

class TimingStates {
 public:
  /// The state in which nothing is pending.
  static constexpr std::uint64_t idle = 0;

  std::uint64_t number_of(Scoreboard& scoreboard, Cycle now) {
    pending_.clear();
    scoreboard.for_each_pending(now, [this](unsigned entry, Cycle left) {
      pending_.push_back((entry << 16U) | static_cast<Pending>(left));
    });
    if (pending_.size() <= 1) return pending_.empty() ? idle : pending_.front();
    const auto [found, is_new] = numbers_.try_emplace(pending_, first_listed + lists_.size());
    if (is_new) lists_.push_back(&found->first);
    return found->second;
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

  std::vector<Pending> pending_;
  std::map<std::vector<Pending>, std::uint64_t> numbers_;
  std::vector<const std::vector<Pending>*> lists_;
};

}  // namespace sealsim::riscv
