#include "sealsim/protection/engine.hpp"

namespace sealsim::protection {
namespace {

/// The idle gaps that are kept for each lane. It is more than the blocks of the longest burst, so
/// any older gap lies in the past.
constexpr std::size_t most_gaps = 1024;

Tick interval_of(const EngineSpec& spec) {
  if (spec.measured_interval != 0) return spec.measured_interval;
  return spec.pipelined ? std::min<Tick>(1, spec.latency) : spec.latency;
}

}  // namespace

Engine::Engine(StatGroup* parent, const std::string& name, const EngineSpec& spec)
    : StatGroup(parent, name),
      clock_(spec.clock),
      pipelined_(spec.pipelined || spec.measured_interval != 0),
      is_measured_(spec.measured_interval != 0),
      times_each_operation_(!clock_.is_platform_clock()),
      latency_(spec.latency),
      interval_(interval_of(spec)),
      lanes_(spec.lanes),
      free_at_(spec.lanes, 0) {}

void Engine::report_to(const std::vector<Observer*>& observers, const std::string& track) {
  if (interval_ == 0) return;
  observers_ = observers;
  times_each_operation_ = times_each_operation_ || !observers.empty();
  tracks_.clear();
  for (std::size_t lane = 0; lane < lanes(); ++lane) {
    tracks_.push_back(track + ".lane" + std::to_string(lane));
  }
}

// The configured latency is that of AES-128's 10 rounds, so each further round adds a tenth of it,
// rounded down. The remainder is a fixed cost for loading the block and giving the result. With a
// 32-byte key, 12 clocks become 16, and 44 become 60.
Tick Engine::aes_latency(std::size_t key_bytes) const {
  if (is_measured_) return latency_;
  const auto more_rounds = static_cast<Tick>((key_bytes - 16) / 4);
  if (latency_ >= 10) return latency_ + (more_rounds * (latency_ / 10));
  return latency_ + (((more_rounds * latency_) + 9) / 10);
}

Engine::Results Engine::issue_each(Cycle ready, std::size_t count, Tick latency, Tick then) {
  if (count == 0) return {ready, ready};
  const Tick interval = pipelined_ ? interval_ : latency;
  if (times_each_operation_) return issue_and_report(ready, count, interval, latency + then);

  // This is take_lane for each operation, with the engine's state kept in the host's registers.
  Tick* const lanes = free_at_.data();
  Tick* const end = lanes + lanes_;
  Tick* lane = lanes + next_lane_;
  const Tick first_start = std::max(ready, *lane);
  Tick last_start = first_start;
  Cycle queued = 0;
  for (std::size_t left = count; left != 0; --left) {
    const Tick start = std::max(ready, *lane);
    *lane = start + interval;
    if (++lane == end) lane = lanes;
    queued += start - ready;
    last_start = std::max(last_start, start);
  }
  next_lane_ = static_cast<std::size_t>(lane - lanes);
  count_operations(count, interval, queued);
  return {first_start + latency, last_start + latency};
}

[[gnu::noinline]] Engine::Results Engine::issue_and_report(Cycle ready, std::size_t count,
                                                           Tick interval, Tick latency) {
  const Tick soonest = clock_.tick_from(ready);
  operations_ += count;
  Results results{ready, ready};
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t lane = next_lane_;
    const Tick idle_from = free_at_[lane];
    const Tick start = take_lane(soonest, interval);
    if (!gaps_.empty() && start - idle_from >= interval && interval != 0) {
      if (gaps_[lane].size() == most_gaps) gaps_[lane].pop_front();
      gaps_[lane].push_back({idle_from, start});
    }
    const Cycle result = clock_.cycle_from(start + latency);
    if (i == 0) results.first = result;
    results.last = std::max(results.last, result);
    report(lane, soonest, start, interval);
  }
  return results;
}

Cycle Engine::issue_aes_in_gap(Cycle ready, std::size_t key_bytes) {
  gaps_.resize(lanes_);
  times_each_operation_ = true;
  const Tick latency = key_bytes <= 16 ? latency_ : aes_latency(key_bytes);
  const Tick interval = pipelined_ ? interval_ : latency;
  const Tick soonest = gaps_from_ = std::max(gaps_from_, clock_.tick_from(ready));

  Tick start = never;
  std::size_t lane = 0;
  std::deque<Gap>::iterator gap;
  for (std::size_t each = 0; each < lanes_; ++each) {
    std::deque<Gap>& gaps = gaps_[each];
    while (!gaps.empty() && gaps.front().end <= soonest) gaps.pop_front();
    const auto fitting = std::ranges::find_if(gaps, [&](const Gap& idle) {
      return std::max(idle.start, soonest) + interval <= idle.end;
    });
    if (fitting == gaps.end() || std::max(fitting->start, soonest) >= start) continue;
    start = std::max(fitting->start, soonest);
    lane = each;
    gap = fitting;
  }
  if (start == never) return issue_each(ready, 1, latency).last;

  // Operations that fill gaps stay in order among themselves, so the part of the gap before this
  // one can no longer be used.
  gap->start = start + interval;
  if (gap->start == gap->end) gaps_[lane].erase(gap);
  ++operations_;
  report(lane, soonest, start, interval);
  return clock_.cycle_from(start + latency);
}

Cycle Engine::start_chain(Cycle ready, Tick clocks) {
  chain_lane_ = next_lane_;
  const Tick soonest = clock_.tick_from(ready);
  const Tick start = take_lane(soonest, clocks);
  ++operations_;
  report(chain_lane_, soonest, start, clocks);
  return clock_.cycle_from(start + clocks);
}

Cycle Engine::continue_chain(Cycle ready, Tick clocks) {
  const Tick previous_end = free_at_[chain_lane_];
  const Tick end = std::max(previous_end, clock_.tick_from(ready)) + clocks;
  free_at_[chain_lane_] = end;
  ++operations_;
  report(chain_lane_, previous_end, previous_end, end - previous_end);
  return clock_.cycle_from(end);
}

inline void Engine::report(std::size_t lane, Tick soonest, Tick start, Tick interval) {
  const Cycle started = clock_.cycle_from(start);
  const Cycle free = clock_.cycle_from(start + interval);
  queue_cycles_ += started - clock_.cycle_from(soonest);
  busy_cycles_ += free - started;
  if (free == started) return;
  for (Observer* observer : observers_) observer->busy(tracks_[lane], started, free - 1);
}

}  // namespace sealsim::protection
