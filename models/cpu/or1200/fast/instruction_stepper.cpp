// How the stepper takes the core's state over from the pipeline and from the fast path, and hands
// it back.
#include "cpu/or1200/fast/instruction_stepper.hpp"

#include <algorithm>
#include <utility>

#include "sealsim/short_cuts.hpp"

namespace sealsim::or1200 {
namespace {

/// The cycles without a fetch miss after which the fast path is tried again. Fitted to Embench.
constexpr Cycle usual_pause_after_miss = 24;

}  // namespace

bool InstructionStepper::suits(const Machine& machine) {
  const CachePort* const fetch = machine.core.fetch_route.cache;
  const CachePort* const data = machine.core.data_route.cache;
  return fetch != nullptr && data != nullptr && fetch != data &&
         fetch->geometry().line_bytes <= page_bytes;
}

InstructionStepper::InstructionStepper(const Units& units)
    : pause_after_miss_(short_cuts().eager_translation ? 0 : usual_pause_after_miss),
      machine_(units.machine),
      fetch_(units.fetch),
      data_(units.data),
      exceptions_(units.exceptions),
      loop_watch_(units.loop_watch),
      code_(machine_,
            [this](bool affects_translation) {
              if (is_running_) copy_stages();
              if (affects_translation) fast_path_.forget_translations();
            }),
      fast_path_(machine_, code_, data_) {
  branch_bubble_.needs_care = fetch_bubble_.needs_care = machine_.is_observed();
}

std::optional<Cycle> InstructionStepper::run(Stages& stages, Cycle& now, Transfers transfers) {
  if (!can_start()) return std::nullopt;
  now_ = now;
  update_deadline(core_.account.horizon());
  transfers_ = transfers;
  must_hand_over_ = false;
  if (now_ >= limit_) pass_horizon(now_);
  if (now_ >= limit_) return std::nullopt;

  take_over(stages);
  is_running_ = true;
  run_steps();
  is_running_ = false;

  stages = this->stages();
  const bool is_in_step = step_began_ != never;
  if (is_in_step && now_ > step_began_)
    stages.fetch_waits_for_access = stages.access_precedes_branch();
  fetch_.resume(wanted_->pc, schedule_, now_);
  now = now_;
  return is_in_step ? std::optional(step_began_) : std::nullopt;
}

bool InstructionStepper::can_start() const {
  constexpr std::uint32_t mode_bits = Mode::fetch_cache | Mode::fetch_mmu | Mode::overflow_traps;
  return (machine_.system.mode().bits & mode_bits) == Mode::fetch_cache &&
         !exceptions_.awaits_handler() && fetch_.can_follow_schedule();
}

void InstructionStepper::take_over(const Stages& stages) {
  if (std::exchange(machine_.watches_fewer_places, false)) code_.drop_all();
  code_.drop_if_large();
  const auto entry_for = [this](const Slot& slot, Decoded& copy) -> const Decoded* {
    if (!slot.is_bubble() && code_.at(slot.pc).holds(slot.word)) return &code_.at(slot.pc);
    copy = {slot};
    return &copy;
  };
  execute_ = entry_for(stages.execute, copies_[0]);
  decode_ = entry_for(stages.decode, copies_[1]);
  fetched_ = nullptr;
  wanted_ = &code_.at(fetch_.address());
  branch_ = stages.branch;
  follows_taken_branch_ = stages.follows_taken_branch;
  fetch_waits_for_access_ = stages.fetch_waits_for_access;
  schedule_ = fetch_.schedule(now_);

  step_began_ = never;
  fetch_has_waits_ = has_any(fetch_.bus().waits());
  note_data_unit();
}

Stages InstructionStepper::stages() const {
  return {.execute = execute_->slot(),
          .decode = decode_->slot(),
          .fetched = fetched_ != nullptr ? std::optional(fetched_->slot()) : std::nullopt,
          .branch = branch_,
          .follows_taken_branch = follows_taken_branch_,
          .fetch_waits_for_access = fetch_waits_for_access_};
}

// The stages keep their words when the cache gets other ones for the same addresses.
void InstructionStepper::copy_stages() {
  copies_ = {*execute_, *decode_, fetched_ != nullptr ? *fetched_ : Decoded{}};
  execute_ = copies_.data();
  decode_ = &copies_[1];
  if (fetched_ != nullptr) fetched_ = &copies_[2];
}

[[gnu::noinline]] void InstructionStepper::run_fast_path() {
  const FastPath::End end = fast_path_.run(*execute_, fetch_waits_for_access_, now_, deadline_);
  fast_path_is_due_ = end.may_resume;
  if (end.now == now_) return;

  now_ = end.now;
  execute_ = end.execute;
  follows_taken_branch_ = end.target != nullptr;
  if (follows_taken_branch_) {
    branch_ = {execute_->pc - 4, end.target->pc};
    branch_bubble_.pc = end.target->pc;
    decode_ = &branch_bubble_;
    wanted_ = end.target;
  } else {
    decode_ = execute_ + 1;
    wanted_ = execute_ + 2;
  }
  const bool at_branch = is_branch(execute_->op());
  fetch_waits_for_access_ = at_branch && end.follows_access;
  schedule_ = {.lookup = at_branch ? now_ + 1 : now_, .follows_hit = !at_branch};
}

}  // namespace sealsim::or1200
