// The stepper's fetch: when each word arrives, through hits and misses. It is a header so that the
// steps can inline it. The rules that the comments cite are those of
// docs/reference/or1200-timing.md.
#pragma once

#include <algorithm>

#include "cpu/or1200/fast/instruction_stepper.hpp"

namespace sealsim::or1200 {

template <InstructionStepper::Variant variant>
bool InstructionStepper::await_word() {
  if (schedule_.word_at == never) {
    if (schedule_.lookup > now_ && !stall_until<variant>(schedule_.lookup)) return false;
    if (wanted_->is_cached()) return true;
    schedule_.has_missed = true;
    if (!stall_until<variant>(schedule_.lookup + request_delay) || !request_line()) return false;
  }
  return stall_until<variant>(schedule_.word_at);
}

template <InstructionStepper::Variant variant>
bool InstructionStepper::stall_until(Cycle cycle) {
  const Cycle end = std::min(cycle, limit_);
  if (end > now_) {
    if (variant == Variant::general || fetch_has_waits_) {
      charge_stall(end - now_);
    } else {
      core_.cpi_stack.add(schedule_.has_missed ? Stall::fetch : Stall::branch, end - now_);
    }
    now_ = end;
  }
  return now_ < limit_;
}

[[gnu::noinline]] inline void InstructionStepper::charge_stall(Cycle cycles) {
  fetch_.charge(wanted_->pc, cycles, schedule_.has_missed);
  fetch_has_waits_ = has_any(fetch_.bus().waits());
}

template <InstructionStepper::Variant variant>
void InstructionStepper::fetch_until(Cycle end) {
  const bool pauses = is_branch(decode_->op());
  for (;;) {
    if (schedule_.word_at == never) {
      // Rule B3: no lookup starts after the access's second cycle.
      if (pauses && schedule_.lookup > step_began_ + 1) schedule_.delay_lookup_until(end + 1);
      if (schedule_.lookup >= end) break;
      if (!wanted_->is_cached()) {
        schedule_.has_missed = true;
        now_ = std::min(schedule_.lookup + request_delay, end);
        if (now_ == end || !request_line()) return;
        end = std::min(end, deadline_);
      } else if (fetched_ != nullptr) {
        // Rule F5: a hit that the pipeline has no room for is repeated in every cycle.
        now_ = end - 1;
        receive_word();
        break;
      } else {
        now_ = schedule_.lookup;
      }
    }
    if (schedule_.word_at != never) {
      if (schedule_.word_at >= end) break;
      now_ = schedule_.word_at;
    }
    if (fetched_ != nullptr) {
      receive_word();
    } else {
      fetched_ = take_word();
      fetch_next<variant>();
    }
  }
  now_ = std::max(now_, end);
}

[[gnu::noinline, gnu::flatten]] inline bool InstructionStepper::request_line() {
  if (transfers_ == Transfers::allowed &&
      (wanted_->was_fetched() || fetch_cache_.is_cached(wanted_->pc))) {
    const Response& response = fetch_.bus().fill(wanted_->pc, now_);
    schedule_.word_at = response.first_word;
    fetch_has_waits_ = has_any(response.waits);
    fast_path_from_ = response.last_word + pause_after_miss_;
    fast_path_is_due_ = true;
    note_transfer();
    if (response.ok()) return true;
  }
  must_hand_over_ = true;
  limit_ = deadline_ = now_;
  return false;
}

inline bool InstructionStepper::receive_word() {
  if (schedule_.word_at != never) {
    schedule_.word_at = never;
    schedule_.delay_lookup_until(fetch_.bus().last_word() + lookup_restart_delay);  // Rule F3.
    return false;
  }
  schedule_.has_missed = false;
  schedule_.follows_hit = !is_branch(decode_->op());
  schedule_.lookup = now_ + (schedule_.follows_hit ? 1 : lookup_restart_delay);  // F1 and F2.
  return true;
}

inline const Decoded* InstructionStepper::take_word() {
  if (receive_word()) {
    ++core_.fetch_route.counts.reads;
    fetch_cache_.touch(*wanted_->line);
  }
  if (wanted_->needs_care) plain_until_ = 0;
  return wanted_;
}

template <InstructionStepper::Variant variant>
void InstructionStepper::fetch_next() {
  if (variant == Variant::general && wanted_->ends_page) {
    turn_to(wanted_->pc + 4);
  } else {
    ++wanted_;
  }
}

inline void InstructionStepper::turn_to(std::uint32_t address) {
  if (!same_page(wanted_->pc, address)) {
    schedule_.delay_lookup_until(now_ + lookup_restart_delay);  // Rule F4.
    code_.drop_if_large();
  }
  wanted_ = &code_.at(address);
  if (wanted_->ends_page) plain_until_ = 0;
}

}  // namespace sealsim::or1200
