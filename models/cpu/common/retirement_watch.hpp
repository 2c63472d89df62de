// How a built-in core answers the questions of a RetirementProbe. A cycle becomes one of the core's
// region marks and a pc one of the places that its ProgramWatch covers, so fast paths stop at both
// and need to know nothing more.
#pragma once

#include <functional>
#include <list>

#include "sealsim/retirement_probe.hpp"

namespace sealsim {

class ProcessorCore;

class RetirementWatch {
 public:
  explicit RetirementWatch(ProcessorCore& core) : core_(core) {}

  void when_retired(Address pc, std::function<void(Cycle)> action);
  void count_before(Cycle cycle, std::function<void(RetiredCounts)> action);

  /// Call it as an instruction retires, if the ProgramWatch covers it or a transfer was made in
  /// its cycle. It is harmless for any other. Returns true if `pc` may no longer be covered, so
  /// that the core should decode its code again.
  [[nodiscard]] bool note(Address pc, Cycle at, bool is_store) {
    return has_questions_ && answer(pc, at, is_store);
  }

 private:
  struct AwaitedPc {
    Address pc;
    std::function<void(Cycle)> action;
  };
  struct AwaitedCycle {
    Cycle cycle;
    /// What retired in or after it before the core passed the mark. A core finishes the cycle in
    /// which it makes a transfer, and that transfer may have set a mark in the same cycle.
    RetiredCounts overrun{};
  };

  bool answer(Address pc, Cycle at, bool is_store);

  ProcessorCore& core_;
  bool has_questions_ = false;
  std::list<AwaitedPc> pcs_;
  std::list<AwaitedCycle> cycles_;
};

}  // namespace sealsim
