// Takes the core from an exception to its handler, or ends the run if there is none.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "cpu/or1200/pipeline/machine.hpp"

namespace sealsim::or1200 {

class ExceptionUnit {
 public:
  struct Cause {
    Exception exception = Exception::reset;
    std::uint32_t pc = 0;
    std::uint32_t address = 0;
    std::uint32_t return_address = 0;
    bool in_delay_slot = false;
    bool is_interrupt = false;  ///< It comes from outside, after the instruction at `pc`.
  };

  ExceptionUnit(Machine& machine, std::uint32_t alarm_vector)
      : machine_(machine), alarm_vector_(alarm_vector) {}

  void trap_alarm(const Alarm& alarm);
  /// From this cycle on, an alarm interrupts the core unless an access has raised it already.
  [[nodiscard]] Cycle alarm_due() const { return alarm_ ? alarm_->cycle : never; }

  /// The pipeline is emptied in cycle `now`.
  void raise(const Cause& cause, Cycle now);
  /// Turns the fetch to `address` in the same way, for a debugger, and takes no exception.
  void redirect(std::uint32_t address, Cycle now);
  /// Whether the fetch address is held at vector(), and all that is fetched is thrown away
  /// (rule X2).
  [[nodiscard]] bool is_redirecting(Cycle now) const { return now <= redirect_until_; }
  [[nodiscard]] std::uint32_t vector() const { return vector_; }
  [[nodiscard]] bool holds_fetch() const { return holds_fetch_; }
  /// Returns whether the cycle was part of a flush.
  bool end_cycle(Cycle now, bool fetch_answered) {
    if (!is_redirecting(now) && !holds_fetch_) return false;
    continue_flush(now, fetch_answered);
    return true;
  }

  /// Whether nothing has reached the execute stage since the latest exception, or since reset.
  [[nodiscard]] bool awaits_handler() const { return awaits_handler_; }
  /// Ends the run if `first`, which is at the vector, cannot be the start of a handler.
  void check_handler(const Slot& first, Cycle now);
  /// Words to append to a message, about the latest exception; empty if there has been none.
  [[nodiscard]] std::string history() const;

 private:
  /// More exceptions than there are vectors.
  static constexpr int longest_chain = 16;

  void continue_flush(Cycle now, bool fetch_answered);
  [[nodiscard]] std::string describe_cause() const;

  Machine& machine_;
  std::uint32_t alarm_vector_;
  std::optional<Alarm> alarm_;
  std::string alarm_reason_;
  Cause cause_;
  std::uint32_t vector_ = 0;
  Cycle raised_at_ = 0;
  Cycle redirect_until_ = -1;  ///< `never` until the fetch that was under way has been answered.
  std::uint64_t retired_at_last_exception_ = 0;
  int in_a_row_ = 0;  ///< Exceptions with no instruction between them.
  bool mode_is_changed_ = true;
  bool holds_fetch_ = false;
  bool awaits_handler_ = true;
};

}  // namespace sealsim::or1200
