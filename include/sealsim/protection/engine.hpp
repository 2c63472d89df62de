// The timing of a cryptographic engine. What it computes is in crypto.hpp.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <vector>

#include "sealsim/clock_crossing.hpp"
#include "sealsim/observer.hpp"
#include "sealsim/params.hpp"
#include "sealsim/stats.hpp"
#include "sealsim/types.hpp"

namespace sealsim::protection {

struct EngineSpec {
  std::uint64_t lanes = 1;
  Cycle latency = 1;  ///< In the engine's clocks.
  bool pipelined = false;
  ClockCrossing clock{1, 1};
  /// The issue interval measured on a real design, or 0. If it is set, a lane starts an operation
  /// every so many clocks whatever `pipelined` says, and the latency is not scaled for longer AES
  /// keys.
  Tick measured_interval = 0;
};

struct EngineDefaults {
  std::uint64_t lanes = 1;
  Cycle latency = 1;
  bool pipelined = false;
};

/// An engine's parameters.
struct EngineKeys : ParamSet {
  explicit EngineKeys(const EngineDefaults& defaults)
      : lanes(this, "lanes", defaults.lanes, "copies of the engine that work in parallel",
              between(1, 64)),
        latency_cycles(this, "latency_cycles", defaults.latency,
                       "the latency of one operation, in the engine's clocks"),
        pipelined(this, "pipelined", defaults.pipelined,
                  "a lane can start an operation in every clock, instead of waiting for the last "
                  "one to end") {}

  Param<Count> lanes;
  Param<Cycles> latency_cycles;
  Param<bool> pipelined;
  Param<Hertz> clock{this, "clock", 0, "the engine's clock; 0 for the platform's"};

  /// On the platform's clock, whatever `clock` says.
  [[nodiscard]] EngineSpec spec() const { return {lanes, latency_cycles, pipelined}; }
  [[nodiscard]] EngineSpec spec(std::uint64_t platform_hertz) const {
    return {lanes, latency_cycles, pipelined, {clock, platform_hertz}};
  }
};

/// The same with the defaults in its type: `Group<EngineParams<4, 12>> aes{...}`.
template <std::uint64_t Lanes, Cycle Latency>
struct EngineParams : EngineKeys {
  EngineParams() : EngineKeys({.lanes = Lanes, .latency = Latency}) {}
};

/// Models when a hardware engine is busy. A part computes its bytes itself, and calls `issue` to
/// learn when the hardware would have them. Operations go to the lanes round-robin, in the order of
/// the calls. If the engine has its own clock, an operation starts at that clock's next edge, and
/// its result can be used from the platform's next edge.
class Engine : public StatGroup {
 public:
  /// The first cycles in which the first and the last result can be used.
  struct Results {
    Cycle first = 0;
    Cycle last = 0;
  };

  /// Its statistics are `name`.operations, .busy_cycles and .queue_cycles under `parent`.
  Engine(StatGroup* parent, const std::string& name, const EngineSpec& spec);

  /// Reports each operation to Observer::busy, on the track "`track`.laneN".
  void report_to(const std::vector<Observer*>& observers, const std::string& track);

  /// Runs `count` independent operations whose inputs can be used from cycle `ready`.
  Results issue(Cycle ready, std::size_t count = 1) {
    if (times_each_operation_) [[unlikely]] {
      return issue_each(ready, count, latency_);
    }
    if (count == 1) {
      const Cycle start = take_lane(ready, interval_);
      count_operations(1, interval_, start - ready);
      return {start + latency_, start + latency_};
    }
    // One operation may be left over, such as the block of lengths in a GHASH.
    if (lanes_ == usual_lanes && count - usual_lanes <= 1) [[likely]]
      return issue_on_all_lanes(ready, count);
    return lanes_ == 1 && count != 0 ? issue_in_series(ready, count)
                                     : issue_each(ready, count, latency_);
  }

  /// The same for AES blocks. The engine's latency is that of the 10 rounds of a 16-byte key, and
  /// a key of 24 or 32 bytes takes 2 or 4 rounds more.
  Results issue_aes(Cycle ready, std::size_t count, std::size_t key_bytes) {
    return key_bytes <= 16 ? issue(ready, count) : issue_each(ready, count, aes_latency(key_bytes));
  }

  /// Issues one AES block out of order, as for an XTS tweak that does not wait for data. It takes
  /// the earliest idle gap between operations already issued that is long enough, on any lane. If
  /// there is none, it queues as usual.
  Cycle issue_aes_in_gap(Cycle ready, std::size_t key_bytes);
  /// The same for an operation of any other engine.
  Cycle issue_in_gap(Cycle ready) { return issue_aes_in_gap(ready, 16); }

  /// Runs `count` operations and sums their results in a tree of adders, one level a cycle, as a
  /// parallel GHASH does: n/q + log2 q cycles (Zhang et al. 2021, section 6.4).
  Cycle issue_and_sum(Cycle ready, std::size_t count) {
    if (count == 0) return ready;
    const Tick adder_levels = count >= lanes_ ? adder_levels_ : levels_to_add(count);
    if (times_each_operation_) [[unlikely]]
      return issue_each(ready, count, latency_, adder_levels).last;
    return issue(ready, count).last + adder_levels;
  }

  /// For operations that each need the result of the one before, as a sponge's permutations do. The
  /// first takes a lane, and the chain keeps it busy to the end, also while it waits for input.
  /// Each runs for `clocks` of the engine's. Issue nothing else in the middle of a chain.
  Cycle start_chain(Cycle ready, Tick clocks);
  Cycle continue_chain(Cycle ready, Tick clocks);

  [[nodiscard]] std::size_t lanes() const { return lanes_; }
  /// In the engine's clocks.
  [[nodiscard]] Tick latency() const { return latency_; }
  /// Summed over the lanes.
  [[nodiscard]] std::uint64_t busy_cycles() const { return busy_cycles_.value(); }

 private:
  static constexpr std::size_t usual_lanes = 4;

  static Tick levels_to_add(std::size_t terms) {
    return static_cast<Tick>(std::bit_width(terms - 1));
  }

  // These two do what issue_each does, in the cases that nearly every miss has.
  Results issue_in_series(Cycle ready, std::size_t count) {
    const Cycle start = std::max(ready, free_at_.front());
    const Cycle last_start = start + (static_cast<Cycle>(count - 1) * interval_);
    free_at_.front() = last_start + interval_;
    count_operations(count, interval_,
                     static_cast<Cycle>(count) * (start + last_start - (2 * ready)) / 2);
    return {start + latency_, last_start + latency_};
  }
  Results issue_on_all_lanes(Cycle ready, std::size_t count) {
    Tick* const lanes = free_at_.data();
    const std::size_t first_lane = next_lane_;
    const Tick interval = interval_;
    const Cycle first_start = std::max(ready, lanes[first_lane]);
    Cycle last_start = ready;
    Cycle queued = 0;
    const auto book = [&](Tick& free_at) {
      const Cycle start = std::max(ready, free_at);
      free_at = start + interval;
      last_start = std::max(last_start, start);
      queued += start - ready;
    };
#pragma GCC unroll 4
    for (Tick& free_at : std::span<Tick, usual_lanes>(lanes, usual_lanes)) book(free_at);
    if (count != usual_lanes) {
      book(lanes[first_lane]);
      next_lane_ = (first_lane + 1) % usual_lanes;
    }
    count_operations(count, interval, queued);
    return {first_start + latency_, last_start + latency_};
  }
  /// `then` is the length of a step that follows each operation and needs no lane.
  Results issue_each(Cycle ready, std::size_t count, Tick latency, Tick then = 0);
  Results issue_and_report(Cycle ready, std::size_t count, Tick interval, Tick latency);
  void report(std::size_t lane, Tick soonest, Tick start, Tick interval);
  /// Books the next lane in turn, and returns when the operation starts.
  Tick take_lane(Tick ready, Tick interval) {
    Tick& free_at = free_at_[next_lane_];
    next_lane_ = next_lane_ + 1 == lanes_ ? 0 : next_lane_ + 1;
    const Tick start = std::max(ready, free_at);
    free_at = start + interval;
    return start;
  }
  void count_operations(std::size_t count, Tick interval, Cycle queued) {
    operations_ += count;
    busy_cycles_ += static_cast<Cycle>(count) * interval;
    queue_cycles_ += queued;
  }
  [[nodiscard]] Tick aes_latency(std::size_t key_bytes) const;

  ClockCrossing clock_;
  bool pipelined_;
  bool is_measured_;
  bool times_each_operation_;  ///< It has its own clock, is observed, or keeps its gaps.
  Tick latency_;
  Tick interval_;
  std::size_t lanes_;
  Tick adder_levels_ = levels_to_add(lanes_);
  std::vector<Tick> free_at_;  ///< By lane.
  std::size_t next_lane_ = 0;
  std::size_t chain_lane_ = 0;
  /// When a lane is idle before an operation that it has taken, from `start` to before `end`.
  struct Gap {
    Tick start;
    Tick end;
  };
  std::vector<std::deque<Gap>> gaps_;  ///< By lane, in time order. Empty until one is asked for.
  Tick gaps_from_ = 0;                 ///< The latest time from which a gap was asked for.
  std::vector<Observer*> observers_;
  std::vector<std::string> tracks_;
  Counter operations_{this, "operations", "operations started"};
  Counter busy_cycles_{this, "busy_cycles", "cycles in which a lane could start no other, summed",
                       "cycles"};
  Counter queue_cycles_{this, "queue_cycles", "cycles that operations waited for a lane, summed",
                        "cycles"};
};

/// The engines of a secure memory controller, which all its regions and parts share. A part can
/// declare more: see resources.hpp.
struct Engines {
  Engine aes;            ///< One operation is one 16-byte block, in either direction.
  Engine ghash;          ///< One multiplication.
  Engine hash;           ///< One hash of 64 bytes.
  Engine counters;       ///< One access to an on-chip counter.
  bool is_timed = true;  ///< False for the dummy engines that are used outside simulated time.
};

}  // namespace sealsim::protection
