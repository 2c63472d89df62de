// The order in which waiting threads get their turns.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "sealsim/simulation.hpp"

namespace sealsim {

/// One phase of one cycle, as a number that grows with time.
using Instant = std::uint64_t;

inline constexpr Instant phases_in_cycle = static_cast<Instant>(Phase::end) + 1;

constexpr Instant instant_of(Cycle cycle, Phase phase) {
  return (static_cast<Instant>(std::max<Cycle>(cycle, 0)) * phases_in_cycle) +
         static_cast<Instant>(phase);
}
constexpr Cycle cycle_of(Instant instant) { return static_cast<Cycle>(instant / phases_in_cycle); }
constexpr Phase phase_of(Instant instant) { return static_cast<Phase>(instant % phases_in_cycle); }

struct Turn {
  Instant at = 0;
  /// Like a delta cycle: a turn that is asked for within its own instant follows those that were
  /// asked for earlier.
  std::uint32_t round = 0;
  std::uint32_t rank = 0;  ///< Breaks the remaining ties.

  [[nodiscard]] bool precedes(const Turn& other) const {
    if (at != other.at) return at < other.at;
    return round != other.round ? round < other.round : rank < other.rank;
  }
};

struct ScheduledThread;

/// A sorted array, since a platform has only a handful of threads.
class TurnQueue {
 public:
  struct Entry {
    Turn turn;
    bool is_queued = false;
    ScheduledThread* thread = nullptr;  ///< Null for the notification of a Wakeup.
  };

  [[nodiscard]] bool empty() const { return entries_.empty(); }
  [[nodiscard]] Entry& first() const { return *entries_.back(); }
  /// `never` if it is empty.
  [[nodiscard]] Cycle first_cycle() const { return first_cycle_; }

  /// Moves `entry` if it is queued already.
  void put(Entry& entry, Turn turn) {
    remove(entry);
    entry.turn = turn;
    entry.is_queued = true;
    entries_.push_back(&entry);
    auto place = entries_.end() - 1;
    for (; place != entries_.begin() && place[-1]->turn.precedes(turn); --place) *place = place[-1];
    *place = &entry;
    note_first();
  }

  void remove(Entry& entry) {
    if (!entry.is_queued) return;
    entry.is_queued = false;
    if (&entry == entries_.back()) {
      entries_.pop_back();
    } else {
      std::erase(entries_, &entry);
    }
    note_first();
  }

 private:
  void note_first() { first_cycle_ = empty() ? never : cycle_of(first().turn.at); }

  std::vector<Entry*> entries_;  ///< The latest first.
  Cycle first_cycle_ = never;
};

}  // namespace sealsim
