// What can happen in a cycle. Statistics, the CPI stack and the guest's counters all count these.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace sealsim::riscv::ibex {

/// Each happens at most once in a cycle.
enum class Event : std::uint8_t {
  // The events of the guest's counters, each at its counter's index: mcycle is 0, minstret 2, and
  // mhpmcounter3 is 3. Ibex has no counter 1, so `retired` takes that place.
  clocked,
  retired,    ///< An instruction leaves the execute stage.
  completed,  ///< It leaves the pipeline with no bus error, which is what minstret counts.
  data_wait,
  fetch_wait,
  load_started,
  store_started,
  jump,
  branch,
  taken_branch,
  completed_compressed,
  multiply_wait,
  divide_wait,

  retired_load,
  retired_store,
  retired_branch,
  fetch_transfer,
  read_transfer,
  write_transfer,
  cache_lookup,

  // A cycle that retires nothing has exactly one of these five.
  execute_stall,
  branch_stall,
  fetch_stall,
  data_stall,
  asleep,

  cache_miss,
  exception,
  interrupt,
};

inline constexpr std::size_t event_count = static_cast<std::size_t>(Event::interrupt) + 1;

/// The events of one cycle.
class Events {
 public:
  void add(Event event, bool happens = true) {
    mask_ |= static_cast<std::uint32_t>(happens) << static_cast<unsigned>(event);
  }
  [[nodiscard]] bool has(Event event) const {
    return (mask_ >> static_cast<unsigned>(event) & 1U) != 0;
  }
  [[nodiscard]] std::uint32_t mask() const { return mask_; }

 private:
  std::uint32_t mask_ = 0;
};

/// How often each event has happened since reset.
struct EventCounts {
  std::uint64_t& operator[](Event event) { return counts[static_cast<std::size_t>(event)]; }
  std::uint64_t operator[](Event event) const { return counts[static_cast<std::size_t>(event)]; }

  void add(Events events, std::uint64_t cycles = 1) {
    for (std::uint32_t rest = events.mask(); rest != 0; rest &= rest - 1) {
      counts[static_cast<std::size_t>(std::countr_zero(rest))] += cycles;
    }
  }

  [[nodiscard]] EventCounts since(const EventCounts& earlier) const {
    EventCounts difference;
    for (std::size_t i = 0; i < event_count; ++i) {
      difference.counts[i] = counts[i] - earlier.counts[i];
    }
    return difference;
  }

  bool operator==(const EventCounts&) const = default;

  std::array<std::uint64_t, event_count> counts{};
};

}  // namespace sealsim::riscv::ibex
