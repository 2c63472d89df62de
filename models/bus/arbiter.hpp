// Decides who holds a bus next, whatever order the kernel runs the masters in.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "sealsim/run_ahead.hpp"
#include "sealsim/simulation.hpp"

namespace sealsim {

enum class Arbitration : std::uint8_t { first_come, priority, round_robin };

class Arbiter {
 public:
  struct Grant {
    bool is_given = true;  ///< If not, `cycle` is after the end of the run.
    Cycle cycle = 0;
    Cycle contended = 0;  ///< The cycles of the wait that another master caused.
  };

  /// Told, at each grant, of every master that is passed over, and for how long it has waited.
  using PassedOver =
      std::function<void(std::size_t master, Cycle waited, std::size_t winner, Cycle now)>;

  /// `ranks` has each master's place in the order of priority, lowest first. A request may have to
  /// win as many as `buses_in_front` other buses in the cycle in which it asks for this one.
  Arbiter(Simulation& simulation, Arbitration policy, std::vector<std::size_t> ranks,
          unsigned buses_in_front, PassedOver passed_over);

  /// Waits for the bus, which the caller then holds, unless the run stops first.
  Grant acquire(const Request& request) {
    const std::size_t master = is_shared() ? simulation_.master_of(request.master) : 0;
    const bool is_unopposed =
        !held_ && waiting_.empty() && std::max(request.at, free_) < simulation_.horizon();
    return is_unopposed ? grant(master, request.at) : compete(master, request);
  }
  /// Call it again to free the bus earlier than was first said.
  void release(Cycle last_busy) {
    held_ = false;
    free_ = own_free_[holder_] = last_busy + 1;
    if (!waiting_.empty()) released_->notify(free_);
  }
  [[nodiscard]] bool is_shared() const { return is_shared_; }
  [[nodiscard]] bool is_busy_until(Cycle cycle) const { return !held_ && free_ == cycle + 1; }

 private:
  /// A master has several at once if it has write buffers or prefetchers.
  struct Claim {
    std::size_t master;
    const Request& request;
  };

  Grant grant(std::size_t master, Cycle requested) {
    const Cycle cycle = std::max(requested, free_);
    held_ = has_granted_ = true;
    holder_ = master;
    return {.cycle = cycle, .contended = cycle - std::max(requested, own_free_[master])};
  }
  /// Waits for the arbitration, in which other masters may take part.
  Grant compete(std::size_t master, const Request& request);
  /// While any core is ahead, the horizon is the present. If no other thread is really due before
  /// the grant, it is enough to reach that cycle, and no arbitration is needed.
  bool is_unopposed_behind_cores(const Request& request);
  /// Returns false if the run stops before the claim wins.
  bool contend(const Claim& claim);
  /// Lets the winners of the buses in front arrive, before this one picks in the same `cycle`.
  void await_buses_in_front(Cycle cycle);
  /// Returns false if the run is over, before or after the wait.
  bool await_release(Cycle deadline);
  [[nodiscard]] const Claim* winner(Cycle cycle) const;

  Simulation& simulation_;
  const RunAheadScheduler* scheduler_ = RunAheadScheduler::of(simulation_);
  Arbitration policy_;
  std::vector<std::size_t> ranks_;
  bool is_shared_ = ranks_.size() > 1;
  unsigned buses_in_front_;
  PassedOver passed_over_;
  std::unique_ptr<Wakeup> released_;
  std::vector<Cycle> own_free_;  ///< By master, the cycle after its latest transfer.
  std::vector<const Claim*> waiting_;
  bool held_ = false;
  Cycle free_ = 0;
  bool has_granted_ = false;
  std::size_t holder_ = 0;  ///< The master that holds the bus, or held it last.
};

}  // namespace sealsim
