// Holds stores that are bound for the bus, so that the pipeline need not wait for them.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>

#include "cpu/or1200/pipeline/machine.hpp"

namespace sealsim::or1200 {

class StoreBuffer {
 public:
  struct Store {
    std::uint32_t pc = 0;
    std::uint32_t address = 0;
    std::uint32_t size = 0;
    std::array<std::uint8_t, 4> bytes{};
    Privilege privilege = Privilege::supervisor;
    Cycle accepted = 0;
  };

  /// Beside its `entries`, the buffer holds the store that it is writing. With 0, there is no
  /// buffer.
  StoreBuffer(Machine& machine, std::size_t entries) : machine_(machine), entries_(entries) {}

  [[nodiscard]] bool exists() const { return entries_ != 0; }
  [[nodiscard]] bool is_empty() const { return stores_.empty(); }

  /// The first cycle from `cycle` on in which a store is accepted (rule S1). It is `never` while
  /// that depends on a write that has not been issued.
  [[nodiscard]] Cycle room_at(Cycle cycle) const {
    if (stores_.size() > entries_) return never;
    return stores_.size() < entries_ ? cycle
                                     : std::max(cycle, last_acknowledged_ + buffer_room_delay);
  }
  /// Likewise for a transfer that does not go through the buffer, and so has to follow it (S3).
  [[nodiscard]] Cycle drained_at(Cycle cycle) const {
    return is_empty() ? std::max(cycle, last_acknowledged_ + buffer_drain_delay) : never;
  }
  /// When the oldest store asks for the bus (S2).
  [[nodiscard]] Cycle next_issue() const {
    if (is_empty()) return never;
    const Cycle accepted = stores_.front().accepted;
    return accepted > last_acknowledged_ ? accepted + request_delay
                                         : last_acknowledged_ + buffer_reissue_delay;
  }

  void push(const Store& store) { stores_.push_back(store); }
  void issue(Cycle now);
  /// The part of the latest store's delay that no stall has been charged to yet.
  [[nodiscard]] Waits& waits() { return waits_; }

 private:
  Machine& machine_;
  std::size_t entries_;
  std::deque<Store> stores_;
  Cycle last_acknowledged_ = -never;
  Waits waits_;
};

}  // namespace sealsim::or1200
