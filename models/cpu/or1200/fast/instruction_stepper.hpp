// The first short cut: it goes from event to event instead of from cycle to cycle, through hits and
// misses alike. Wherever fetches keep hitting, it calls on the second one, the fast path.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "cpu/or1200/fast/decoded_code.hpp"
#include "cpu/or1200/fast/fast_path.hpp"
#include "cpu/or1200/fast/fetch_schedule.hpp"
#include "cpu/or1200/pipeline/exception_unit.hpp"
#include "cpu/or1200/pipeline/loop_watch.hpp"
#include "cpu/or1200/pipeline/stages.hpp"
#include "cpu/or1200/units/data_unit.hpp"
#include "cpu/or1200/units/fetch_unit.hpp"

namespace sealsim::or1200 {

/// It knows ordinary instructions only. It can stop in any cycle, even within a step, and leaves
/// the units in the state from which Pipeline::cycle carries on.
class InstructionStepper {
 public:
  struct Units {
    Machine& machine;
    FetchUnit& fetch;
    DataUnit& data;
    const ExceptionUnit& exceptions;
    const LoopWatch& loop_watch;
  };

  /// Whether the core has two caches of its own.
  static bool suits(const Machine& machine);

  explicit InstructionStepper(const Units& units);

  /// Runs from the start of a step in cycle `now`, for as long as it can, and updates `stages` and
  /// `now`. If it stops within a step, it returns that step's first cycle.
  std::optional<Cycle> run(Stages& stages, Cycle& now);

  /// During a transfer that run() makes, the pipeline's stages and cycle are out of date.
  [[nodiscard]] bool is_running() const { return is_running_; }
  [[nodiscard]] std::uint32_t next_pc() const {
    return stages_.oldest_pc().value_or(schedule_.address);
  }
  [[nodiscard]] Cycle now() const { return now_; }

 private:
  [[nodiscard]] bool can_start() const;
  void update_deadline(Cycle horizon);
  void note_transfer();
  /// The deadline, or the cycle in which a buffered store goes to the bus if that is sooner.
  [[nodiscard]] Cycle limit() const { return std::min(deadline_, data_.next_transfer()); }
  /// The fast path is tried only at taken branches and after what interrupted it, so that few
  /// places become the starts of translated blocks.
  [[nodiscard]] bool is_place_for_fast_path() const;
  void run_fast_path();

  // Each of these runs one step, or returns false to leave the rest of it to the pipeline.
  bool step();
  bool step_single_cycle();
  bool step_bubble();
  bool step_branch();
  bool step_multiply_or_divide();
  bool step_access();
  bool step_access_in_data_unit();
  /// The line that a load or store hits, if its step takes two cycles and has no transfer.
  [[nodiscard]] CachePort::Line* line_of_plain_hit(std::uint32_t address);
  void begin_step();
  void retire();
  void advance(const Slot& next);
  void advance_after_work();

  /// Stalls until the next word arrives. Returns false if it has to stop before that.
  bool await_word();
  bool await_miss();
  /// Stalls until `cycle` or the limit, and returns whether it is still before the limit.
  bool stall_until(Cycle cycle);
  /// Lets the fetch go on in the cycles before `end`, while the execute stage is at work.
  void fetch_until(Cycle end);
  /// Returns false if the address is uncached or the fill fails. The pipeline deals with both.
  bool request_line();
  /// Ends the lookup or the miss that is answered in this cycle. Returns whether it was a hit.
  bool receive_word();
  /// Likewise, for a word that enters the pipeline.
  const Slot& take_word();
  void fetch_next();
  void turn_to(std::uint32_t address);

  Stages stages_;
  Cycle now_ = 0;
  Cycle deadline_ = 0;               ///< The first cycle that has to be left to the pipeline.
  Cycle step_began_ = 0;             ///< The first cycle of the latest step that was begun.
  FetchSchedule schedule_;           ///< Stands in for the fetch unit's state.
  const Decoded* wanted_ = nullptr;  ///< The entry at `schedule_.address`.
  bool is_in_step_ = false;
  bool is_running_ = false;
  bool data_is_plain_ = false;    ///< The data cache is on, and the data MMU off.
  bool fast_path_is_due_ = true;  ///< It need not wait for a taken branch.
  /// Entering the fast path does not pay between misses that are close together.
  Cycle fast_path_from_ = 0;
  Cycle pause_after_miss_;

  Machine& machine_;
  ProcessorCore& core_ = machine_.core;
  FetchUnit& fetch_;
  DataUnit& data_;
  const ExceptionUnit& exceptions_;
  const LoopWatch& loop_watch_;
  DecodedCode code_;
  FastPath fast_path_;
};

}  // namespace sealsim::or1200
