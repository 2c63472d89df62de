#include "cpu/or1200/fast/fast_path.hpp"

#include <algorithm>
#include <utility>

#include "cpu/or1200/units/data_unit.hpp"

namespace sealsim::or1200 {
namespace {

/// Handlers call each other, and where the compiler makes no jumps of that, this bounds the stack.
constexpr Cycle longest_chain = 1024;
static_assert(longest_chain < ProfileStream::longest_run, "A step has a cycle for each event.");

}  // namespace

FastPath::FastPath(Machine& machine, DecodedCode& code)
    : machine_(machine),
      code_(code),
      state_(code, *machine.core.fetch_route.cache, *machine.core.data_route.cache, machine.core) {
  machine.core.data_route.cache->on_line_change([this](const CachePort::Line& line) {
    if (line.base != CachePort::no_line && line.base >= first_uncached) has_cached_high_ = true;
  });
}

FastPath::Position FastPath::run(const Slot& execute, const Slot& decode, Cycle now,
                                 Cycle deadline) {
  Decoded& first = code_.at(execute.pc);
  if (has_cached_high_ || !state_.can_land_on(first) || first.word != execute.word ||
      (&first)[1].word != decode.word) {
    return {.now = now};
  }

  if (machine_.profile.is_on()) [[unlikely]]
    machine_.profile.begin(execute.pc, machine_.regs.gpr[stack_pointer_register]);
  state_.start(first, now);
  do {
    run_handlers(deadline);
  } while (state_.halt == HandlerState::Halt::out_of_time && state_.limit != deadline);
  return {.now = state_.now,
          .execute = state_.at,
          .target = state_.target,
          .follows_access = state_.now == state_.access_ended};
}

void FastPath::run_handlers(Cycle deadline) {
  const Cycle began = state_.now;
  const bool began_in_slot = state_.target != nullptr;
  state_.limit = std::min(deadline, began + longest_chain);
  if (machine_.profile.is_on()) [[unlikely]]
    machine_.profile.make_room();
  state_.proceed(machine_.regs);

  const HandlerState::Counts counts = std::exchange(state_.counts, {});
  const Cycle execute_stalls = counts.loads + counts.stores + counts.arithmetic_stalls;
  const Cycle instructions = state_.now - began - execute_stalls - counts.branch_stalls;
  machine_.core.cpi_stack.add(Stall::execute, execute_stalls);
  machine_.core.cpi_stack.add(Stall::branch, counts.branch_stalls);
  machine_.core.count_retired(static_cast<std::uint64_t>(instructions));

  ProcessorCore& core = machine_.core;
  core.loads += counts.loads;
  core.stores += counts.stores;
  core.data_route.counts.reads += static_cast<std::uint64_t>(counts.loads);
  core.data_route.counts.writes += static_cast<std::uint64_t>(counts.stores);
  // Each step takes one word, except that a taken branch leaves its own to the bubble.
  const Cycle words = instructions + (began_in_slot ? 1 : 0) - (state_.target != nullptr ? 1 : 0);
  core.fetch_route.counts.reads += static_cast<std::uint64_t>(words);
}

}  // namespace sealsim::or1200
