#include "bus/arbiter.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

namespace sealsim {

Arbiter::Arbiter(Simulation& simulation, Arbitration policy, std::vector<std::size_t> ranks,
                 unsigned buses_in_front, PassedOver passed_over)
    : simulation_(simulation),
      policy_(policy),
      ranks_(std::move(ranks)),
      buses_in_front_(buses_in_front),
      passed_over_(std::move(passed_over)),
      released_(simulation.make_wakeup()),
      own_free_(std::max<std::size_t>(1, ranks_.size())) {}

bool Arbiter::is_unopposed_behind_cores(const Request& request) {
  const Cycle cycle = std::max(request.at, free_);
  const auto is_free = [&] { return !held_ && waiting_.empty() && free_ <= cycle; };
  return scheduler_ != nullptr && is_free() && cycle < scheduler_->next_turn() &&
         simulation_.reach(cycle, Phase::arbitration) && is_free();
}

[[gnu::noinline]] Arbiter::Grant Arbiter::compete(std::size_t master, const Request& request) {
  if (is_unopposed_behind_cores(request)) return grant(master, request.at);
  // Another of this master's threads may use the bus meanwhile, which counts as contention too.
  const Cycle ready = std::max(request.at, own_free_[master]);
  const Claim claim{master, request};
  waiting_.push_back(&claim);
  bool won = false;
  try {
    won = contend(claim);
  } catch (...) {
    // A foreign thread can be killed or reset while it waits, and others may have lost to it.
    std::erase(waiting_, &claim);
    if (!held_ && !waiting_.empty()) released_->notify(free_);
    throw;
  }
  std::erase(waiting_, &claim);
  if (!won) {
    const Cycle end = std::max(ready, simulation_.last_cycle() + 1);
    return {.is_given = false, .cycle = end, .contended = end - ready};
  }
  const Cycle now = grant(master, request.at).cycle;
  for (const Claim* loser : waiting_) {
    passed_over_(loser->master, now - loser->request.at, master, now);
  }
  return {.cycle = now, .contended = now - ready};
}

bool Arbiter::contend(const Claim& claim) {
  for (;;) {
    if (!held_) {
      const Cycle cycle = std::max(claim.request.at, free_);
      // The holder may still cut its burst short, and so free the bus before `cycle`.
      if (cycle > claim.request.at && cycle > simulation_.horizon()) {
        if (!await_release(std::min(cycle, simulation_.last_cycle()))) return false;
        if (free_ != cycle) continue;
      }
      if (!simulation_.reach(cycle, Phase::arbitration)) return false;
      await_buses_in_front(cycle);
      if (held_ || free_ > cycle) continue;
      if (waiting_.size() == 1 || winner(cycle) == &claim) return true;
    }
    if (!await_release(never)) return false;
  }
}

void Arbiter::await_buses_in_front(Cycle cycle) {
  // A wait until the present cycle ends once the other threads that are due now have had a turn.
  for (unsigned bus = 0; bus < buses_in_front_ && simulation_.horizon() <= cycle; ++bus) {
    released_->wait(cycle);
  }
}

bool Arbiter::await_release(Cycle deadline) {
  const auto run_goes_on = [this] { return simulation_.horizon() <= simulation_.last_cycle(); };
  if (run_goes_on()) released_->wait(deadline);
  return run_goes_on();
}

const Arbiter::Claim* Arbiter::winner(Cycle cycle) const {
  const std::size_t first_in_turn = has_granted_ ? ranks_[holder_] + 1 : 0;
  const auto precedence = [&](const Claim* claim) {
    const Request& request = claim->request;
    std::size_t rank = ranks_[claim->master];
    if (policy_ == Arbitration::round_robin) {
      rank = (rank + ranks_.size() - first_in_turn) % ranks_.size();
    }
    // The fields after the rank order the claims of one master, so thread order does not matter.
    return std::tuple(request.at > cycle, policy_ == Arbitration::first_come ? request.at : 0, rank,
                      request.is_prefetch, request.at, request.command, request.kind,
                      request.address, request.data.size());
  };
  return std::ranges::min(waiting_, {}, precedence);
}

}  // namespace sealsim
