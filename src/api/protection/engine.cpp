#include "sealsim/protection/engine.hpp"

namespace sealsim::protection {

Engine::Engine(StatGroup* parent, const std::string& name, const EngineSpec& spec)
    : StatGroup(parent, name),
      latency_(spec.latency),
      interval_(spec.pipelined ? std::min<Cycle>(1, spec.latency) : spec.latency),
      lanes_(spec.lanes),
      free_at_(spec.lanes, 0) {}

void Engine::report_to(const std::vector<Observer*>& observers, const std::string& track) {
  if (interval_ == 0) return;
  observers_ = observers;
  tracks_.clear();
  for (std::size_t lane = 0; lane < lanes(); ++lane) {
    tracks_.push_back(track + ".lane" + std::to_string(lane));
  }
}

Engine::Results Engine::issue_each(Cycle ready, std::size_t count) {
  Results results{ready, ready};
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t lane = next_lane_;
    next_lane_ = lane + 1 == lanes_ ? 0 : lane + 1;
    const Cycle start = std::max({ready, all_busy_until_, free_at_[lane]});
    free_at_[lane] = start + interval_;
    any_busy_until_ = std::max(any_busy_until_, free_at_[lane]);
    queue_cycles_ += start - ready;
    if (i == 0) results.first = start + latency_;
    results.last = std::max(results.last, start + latency_);
    for (Observer* observer : observers_) observer->busy(tracks_[lane], start, free_at_[lane] - 1);
  }
  return results;
}

}  // namespace sealsim::protection
