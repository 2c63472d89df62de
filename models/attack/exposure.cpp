#include "exposure.hpp"

#include <algorithm>

#include "core_probes.hpp"

namespace sealsim::attack {
namespace {

RetiredCounts earlier(RetiredCounts a, RetiredCounts b) {
  return a.instructions <= b.instructions ? a : b;
}

void lower_to_count_before(Cycle cycle, RetirementProbe& probe, RetiredCounts& bound) {
  probe.count_before(cycle, [&bound](RetiredCounts counts) { bound = earlier(bound, counts); });
}

}  // namespace

void Exposure::watch_cores(ModelContext& context) {
  const auto probes = probes_of_all_cores(context);
  if (!probes) return context.simulation().add_observer(*this);
  for (RetirementProbe* probe : *probes) cores_.push_back({probe});
}

void Exposure::note_bad_release(Cycle at) {
  if (at >= released_) return;
  released_ = at;
  for (ProbedCore& core : cores_) lower_to_count_before(at, *core.probe, core.at_start);
}

// What retires in the alarm's own cycle still counts.
void Exposure::note_containment(Cycle at) {
  if (at >= contained_) return;
  contained_ = at;
  for (ProbedCore& core : cores_) lower_to_count_before(at + 1, *core.probe, core.at_end);
}

void Exposure::retired(const Retirement& instruction) {
  if (instruction.cycle < released_ || instruction.cycle > contained_) return;
  ++observed_.instructions;
  if (instruction.is_store) ++observed_.stores;
}

RetiredCounts Exposure::total() {
  if (!has_occurred()) return {};
  RetiredCounts sum = observed_;
  for (const ProbedCore& core : cores_) {
    const RetiredCounts end = earlier(core.at_end, core.probe->retired_counts());
    const RetiredCounts start = earlier(core.at_start, end);
    sum.instructions += end.instructions - start.instructions;
    sum.stores += end.stores - start.stores;
  }
  return sum;
}

}  // namespace sealsim::attack
