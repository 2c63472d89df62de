// Wrappers that run before an instruction's own handler. From the outermost in, they serve the
// profiler, the debugger, the ProgramWatch and PMP. An instruction gets only those that it needs.
#include <algorithm>
#include <utility>

#include "cpu/riscv/generic/handler_steps.hpp"
#include "cpu/riscv/host/watched_instruction.hpp"
#include "cpu/riscv/inspect/instruction_facts.hpp"

namespace sealsim::riscv::handler_steps {
namespace {

/// These wait for the operands, and then halt.
const Variants& handlers_for_hart() { return base_handlers[static_cast<std::size_t>(Op::illegal)]; }

std::size_t variant_of(const Decoded& entry, unsigned lines_entered) {
  return Variant{length_of(entry.word), entry.instruction.rs2 != 0, lines_entered}.number();
}

bool has_common_handler(const FastPath& path, const Decoded& entry) {
  const Op op = entry.instruction.op;
  return (op < Op::sh1add || op > Op::fsgnjx) && !(path.fences_wait && is_fence(entry.word));
}

Decoded::Handler unchecked_handler(const FastPath& path, const Decoded& entry,
                                   unsigned lines_entered) {
  const std::size_t variant = variant_of(entry, lines_entered);
  if (has_common_handler(path, entry))
    return base_handlers[static_cast<std::size_t>(entry.instruction.op)][variant];
  return is_fence(entry.word) ? handlers_for_hart()[variant]
                              : extension_handler(entry.instruction, lines_entered);
}

/// Stands before an instruction's own handler once PMP has had an effect. The hart gets all that
/// PMP denies or delays.
template <unsigned lines_entered>
[[gnu::noinline]] void check_pmp(FastPath& path, Decoded* at, Cycle now, Retired retired) {
  using enum Pmp::Access;
  PmpChecker& pmp = path.pmp;
  // Each half of an instruction may lie in a region of its own.
  const Address last_half = (at->pc + length_of(at->word) - 2) & path.address_mask;
  if (!pmp.allows(at->pc, 2, execute) || !pmp.allows(last_half, 2, execute)) {
    if (now >= path.limit) return wait(path, at, now, retired);
    note_fetch(path, *at, now);
    return halt(path, at, now, retired, Halt::fetch);
  }
  const Instruction& in = at->instruction;
  if ((is_load(in.op) || is_store(in.op)) &&
      (pmp.delay() != 0 ||
       !pmp.allows(path.address_of(in), access_bytes(in.op), is_load(in.op) ? read : write))) {
    return handlers_for_hart()[variant_of(*at, lines_entered)](path, at, now, retired);
  }
  unchecked_handler(path, *at, lines_entered)(path, at, now, retired);
}

/// Skips that if the checker knows the answer. An `access` of `execute` stands for none to data.
template <Pmp::Access access, std::size_t variant>
void check_pmp_quickly(FastPath& path, Decoded* at, Cycle now, Retired retired) {
  const PmpChecker& pmp = path.pmp;
  const Instruction& in = at->instruction;
  if (!pmp.is_known_to_allow(at->pc, Pmp::Access::execute) ||
      (access != Pmp::Access::execute &&
       (pmp.delay() != 0 || !pmp.is_known_to_allow(path.address_of(in), access)))) [[unlikely]] {
    return check_pmp<Variant::numbered(variant).lines_entered>(path, at, now, retired);
  }
  base_handlers[static_cast<std::size_t>(in.op)][variant](path, at, now, retired);
}

template <Pmp::Access access>
constexpr auto quick_checks = []<std::size_t... variant>(std::index_sequence<variant...>) {
  return std::array{check_pmp_quickly<access, variant>...};
}
(std::make_index_sequence<Variant::count>());

Decoded::Handler unwatched_handler(const FastPath& path, const Decoded& entry,
                                   unsigned lines_entered) {
  using enum Pmp::Access;
  if (!path.checks_pmp) return unchecked_handler(path, entry, lines_entered);
  if (!has_common_handler(path, entry))
    return std::array{check_pmp<0>, check_pmp<1>, check_pmp<2>}[lines_entered];
  const std::size_t variant = variant_of(entry, lines_entered);
  if (is_load(entry.instruction.op)) return quick_checks<read>[variant];
  return (is_store(entry.instruction.op) ? quick_checks<write> : quick_checks<execute>)[variant];
}

/// Ends this run of handlers with the instruction, if the hart has to report it.
template <unsigned lines_entered>
void check_watch(FastPath& path, Decoded* at, Cycle now, Retired retired) {
  // The instruction before this one may still have to be reported.
  if (now >= path.limit) return wait(path, at, now, retired);
  if (const auto watched =
          watched_instruction(path.core, at->instruction, at->pc, path.regs[stack_pointer_register],
                              path.regs, path.address_mask)) {
    if (path.is_private)
      return handlers_for_hart()[variant_of(*at, lines_entered)](path, at, now, retired);
    path.to_report = {*watched, retired, now};
    path.limit = std::min(path.limit, now + 1);
  }
  unwatched_handler(path, *at, lines_entered)(path, at, now, retired);
}

Decoded::Handler undebugged_handler(const FastPath& path, const Decoded& entry,
                                    unsigned lines_entered) {
  const Instruction& in = entry.instruction;
  const ProgramWatch& watch = path.core.watch;
  if (watch.covers(entry.pc)) return watching_handlers[lines_entered];
  if (!may_lower_stack(in) || !watch.stack().is_active()) {
    return unwatched_handler(path, entry, lines_entered);
  }
  if (in.rs2 != 0 || path.checks_pmp) return watching_handlers[lines_entered];
  return frame_handler(in.op, variant_of(entry, lines_entered));
}

/// Halts in the cycle in which the operands are ready, so that no interrupt comes between the stop
/// and the instruction.
template <unsigned lines_entered>
void check_debugger(FastPath& path, Decoded* at, Cycle now, Retired retired) {
  const Instruction& in = at->instruction;
  const Cycle ready = std::max({now, path.scoreboard[in.rs1], path.scoreboard[in.rs2]});
  if (ready < path.limit && path.core.debug.is_due(path.describe(*at, retired)))
    return halt(path, at, ready, retired, Halt::debugger);
  undebugged_handler(path, *at, lines_entered)(path, at, now, retired);
}

Decoded::Handler unprofiled_handler(const FastPath& path, const Decoded& entry,
                                    unsigned lines_entered) {
  if (!path.core.debug.is_attached()) return undebugged_handler(path, entry, lines_entered);
  return std::array{check_debugger<0>, check_debugger<1>, check_debugger<2>}[lines_entered];
}

/// Reports the instruction before `at`, whose cost is known now, unless that reaches the limit.
template <bool may_be_jump = true>
[[gnu::always_inline]] inline void report_previous(FastPath& path, Decoded* at, Cycle now,
                                                   Retired retired) {
  FastPath::Unreported& previous = path.unreported;
  if (retired == previous.retired_before || now >= path.limit) [[unlikely]]
    return;
  ProfileStream& profile = path.core.account.profile;
  const Decoded& entry = *previous.entry;
  const Cycle bubbles = path.counts.bubbles - previous.bubbles_before;
  profile.append_retired(entry.pc, now - previous.since - 1 - bubbles, bubbles);
  if (may_be_jump && is_jump(entry.instruction.op)) {
    profile.jump(kind_of_jump(entry.instruction), entry.pc, at->pc, length_of(entry.word));
    profile.append_jump(path.stack_pointer());
  }
  previous = {at, now, retired, path.counts.bubbles};
}

template <unsigned lines_entered>
void report(FastPath& path, Decoded* at, Cycle now, Retired retired) {
  report_previous(path, at, now, retired);
  unprofiled_handler(path, *at, lines_entered)(path, at, now, retired);
}

/// The same for an instruction that has no other check. A jump is reported by a function of its
/// own, so that the usual case saves fewer of the host's registers.
template <std::size_t variant, bool after_jump = false>
[[gnu::noinline]] void report_quickly(FastPath& path, Decoded* at, Cycle now, Retired retired) {
  if constexpr (!after_jump) {
    if (is_jump(path.unreported.entry->instruction.op)) [[unlikely]]
      return report_quickly<variant, true>(path, at, now, retired);
  }
  report_previous<after_jump>(path, at, now, retired);
  base_handlers[static_cast<std::size_t>(at->instruction.op)][variant](path, at, now, retired);
}

constexpr auto quick_reports = []<std::size_t... variant>(std::index_sequence<variant...>) {
  return std::array{report_quickly<variant>...};
}
(std::make_index_sequence<Variant::count>());

}  // namespace

constinit const std::array<Decoded::Handler, 3> watching_handlers{check_watch<0>, check_watch<1>,
                                                                  check_watch<2>};

[[gnu::noinline, gnu::flatten]] Decoded::Handler handler_of(const FastPath& path,
                                                            const Decoded& entry,
                                                            unsigned lines_entered) {
  const Decoded::Handler handler = unprofiled_handler(path, entry, lines_entered);
  if (!path.core.account.profile.is_on()) return handler;
  const std::size_t variant = variant_of(entry, lines_entered);
  if (handler == base_handlers[static_cast<std::size_t>(entry.instruction.op)][variant])
    return quick_reports[variant];
  return std::array{report<0>, report<1>, report<2>}[lines_entered];
}

}  // namespace sealsim::riscv::handler_steps
