#include "bus/arbiter.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

namespace sealsim {

Arbiter::Arbiter(Simulation& simulation, Arbitration policy, std::vector<std::size_t> ranks)
    : simulation_(simulation),
      policy_(policy),
      ranks_(std::move(ranks)),
      released_(simulation.make_wakeup()),
      own_free_(std::max<std::size_t>(1, ranks_.size())) {}

Arbiter::Grant Arbiter::acquire(Cycle requested) {
  const std::size_t master = is_shared() ? simulation_.current_master() : 0;
  const bool unopposed =
      !held_ && waiting_.empty() && std::max(requested, free_) < simulation_.horizon();
  const Cycle ready = std::max(requested, own_free_[master]);
  if (!unopposed) {
    waiting_.push_back({master, requested});
    const bool won = contend({master, requested});
    waiting_.erase(std::ranges::find(waiting_, master, &Claim::master));
    if (!won) {
      const Cycle end = std::max(ready, simulation_.last_cycle() + 1);
      return {.is_given = false, .cycle = end, .contended = end - ready};
    }
  }
  held_ = true;
  const Cycle cycle = std::max(requested, free_);
  last_holder_ = master;
  return {.cycle = cycle, .contended = cycle - ready};
}

void Arbiter::release(Cycle last_busy) {
  held_ = false;
  free_ = own_free_[last_holder_.value_or(0)] = last_busy + 1;
  if (!waiting_.empty()) released_->notify(free_);
}

bool Arbiter::contend(const Claim& claim) {
  for (;;) {
    if (!held_) {
      const Cycle cycle = std::max(claim.requested, free_);
      // The holder may yet give up the rest of its burst.
      if (cycle > claim.requested && cycle > simulation_.horizon()) {
        if (!await_release(std::min(cycle, simulation_.last_cycle()))) return false;
        if (free_ != cycle) continue;
      }
      if (!simulation_.reach(cycle, Phase::arbitration)) return false;
      if (held_ || free_ > cycle) continue;
      if (winner(cycle) == claim.master) return true;
    }
    if (!await_release(never)) return false;
  }
}

bool Arbiter::await_release(Cycle deadline) {
  const auto run_goes_on = [this] { return simulation_.horizon() <= simulation_.last_cycle(); };
  if (run_goes_on()) released_->wait(deadline);
  return run_goes_on();
}

std::size_t Arbiter::winner(Cycle cycle) const {
  const std::size_t first_in_turn = last_holder_ ? ranks_[*last_holder_] + 1 : 0;
  const auto precedence = [&](const Claim& claim) {
    std::size_t rank = ranks_[claim.master];
    if (policy_ == Arbitration::round_robin) {
      rank = (rank + ranks_.size() - first_in_turn) % ranks_.size();
    }
    return std::tuple(claim.requested > cycle,
                      policy_ == Arbitration::first_come ? claim.requested : 0, rank);
  };
  return std::ranges::min(waiting_, {}, precedence).master;
}

}  // namespace sealsim
