// One side of the core's way to memory, with or without a cache. The core waits for each access.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <span>

#include "cpu/common/coupled_memories.hpp"
#include "cpu/common/memory_route.hpp"
#include "cpu/common/timeline.hpp"

namespace sealsim::riscv {

/// A fetch leaves the timeline at the first cycle in which the instruction can issue. The others
/// start in the cycle of issue, and leave it at the cycle in which the instruction can retire.
class MemoryPort {
 public:
  MemoryPort(MemoryRoute& route, CoupledMemories& coupled, Timeline& time)
      : route_(route), coupled_(coupled), time_(time) {}

  /// Reads the halfword at `address`.
  Status fetch(Address address, std::span<std::uint8_t, 2> half, Privilege privilege) {
    const bool may_hit = route_.cache != nullptr && coupled_.find(address) == nullptr;
    CachePort::Line* const line = may_hit ? route_.cache->probe(address) : nullptr;
    if (line == nullptr) return fetch_missing(address, half, privilege);
    fetch_from(*line, address, half);
    return Status::ok;
  }
  /// `data` lies within an aligned doubleword.
  Status access(Command command, Address address, std::span<std::uint8_t> data,
                Privilege privilege);
  /// The same for an address that lies in no tightly coupled memory.
  Status access_beyond_coupled(Command command, Address address, std::span<std::uint8_t> data,
                               Privilege privilege);
  Status maintain(CachePort::Maintenance operation, Address address);
  Status maintain_all(CachePort::Maintenance operation);
  void drop_kept_half() { kept_half_ = CachePort::no_line; }

 private:
  template <class Transfer>
  Response transfer(Cycle at, Transfer send);
  Status pass(const Request& request, Stall cause);
  Status pass_data(Command command, Address address, std::span<std::uint8_t> data,
                   Privilege privilege);
  Status fetch_missing(Address address, std::span<std::uint8_t, 2> half, Privilege privilege);
  Status fetch_uncached(Address address, std::span<std::uint8_t, 2> half, Privilege privilege);
  void fetch_from(CachePort::Line& line, Address address, std::span<std::uint8_t, 2> half) {
    route_.cache->touch(line);
    stall_until(line.ready + 1, Stall::fetch);
    std::memcpy(half.data(), line.bytes + (address - line.base), 2);
  }
  void stall_until(Cycle end, Stall cause) {
    if (end <= time_.now()) return;
    has_waits_ ? time_.stall_until(end, cause, waits_) : time_.stall_until(end, cause);
  }
  Status maintain(CachePort::Maintenance operation, CachePort::Line& line);

  MemoryRoute& route_;
  CoupledMemories& coupled_;
  Timeline& time_;
  ProfileStream& profile_ = time_.profile();
  Waits waits_;             ///< Those of the latest transfer that no stall has been charged to yet.
  bool has_waits_ = false;  ///< False if that transfer had none, which is quicker to charge.
  /// Without a cache, the upper half of a fetched word is kept for the fetch that follows.
  std::array<std::uint8_t, 4> fetched_{};
  Address kept_half_ = CachePort::no_line;
};

}  // namespace sealsim::riscv
