// A short cut that runs a whole instruction at a time instead of a cycle, through hits and misses
// alike. Wherever fetches keep hitting, it hands over to the FastPath, which is quicker still.
#pragma once

#include <algorithm>
#include <array>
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

  /// If they are forbidden, it stops in the cycle in which the first is due, or before an access
  /// that is no simple hit.
  enum class Transfers : std::uint8_t { allowed, forbidden };

  /// Whether the core has two caches of its own.
  static bool suits(const Machine& machine);

  explicit InstructionStepper(const Units& units);

  /// Runs from the start of a step in cycle `now`, for as long as it can, and updates `stages` and
  /// `now`. If it stops within a step, it returns that step's first cycle.
  std::optional<Cycle> run(Stages& stages, Cycle& now, Transfers transfers = Transfers::allowed);

  /// During a transfer that run() makes, the pipeline's stages and cycle are out of date.
  [[nodiscard]] bool is_running() const { return is_running_; }
  [[nodiscard]] std::uint32_t next_pc() const { return stages().oldest_pc().value_or(wanted_->pc); }
  [[nodiscard]] Cycle now() const { return now_; }

 private:
  /// Each step is compiled twice. The `plain` one leaves out profiles, traces, watched instructions
  /// and the ends of pages, which makes it twice as fast.
  enum class Variant : std::uint8_t { plain, general };

  // instruction_stepper.cpp
  [[nodiscard]] bool can_start() const;
  void take_over(const Stages& stages);
  [[nodiscard]] Stages stages() const;
  void copy_stages();
  void run_fast_path();

  // stepper_execute.cpp
  void note_data_unit();
  void update_deadline(Cycle horizon);
  void note_transfer();
  /// If only other masters stand in the way of this cycle, waits for them and returns true. Nothing
  /// that the core does before cycle `acts_in` may concern them.
  bool pass_horizon(Cycle acts_in);
  [[nodiscard]] Cycle next_action_in_access() const;
  void run_steps();
  /// The fast path is tried only at taken branches and after what interrupted it, so that few
  /// places become the starts of translated blocks.
  [[nodiscard]] bool is_place_for_fast_path() const;

  // Each of these runs one step. It returns false to end the stepper's run, and so leaves any rest
  // of the step to the pipeline.
  bool general_step();
  template <Variant variant>
  bool step();
  template <Variant variant>
  bool step_single_cycle();
  template <Variant variant>
  bool step_bubble();
  template <Variant variant>
  bool step_branch();
  template <Variant variant>
  bool step_access(Op op);
  bool step_access_in_data_unit();
  bool step_multiply_or_divide();

  /// Null unless the access is a hit that needs no transfer.
  [[nodiscard]] CachePort::Line* line_of_hit(Op op, std::uint32_t address);
  template <Variant variant>
  void begin_step();
  template <Variant variant>
  void retire();
  void advance(const Decoded* next);
  void advance_after_work();

  // stepper_fetch.hpp
  /// Stalls until the next word arrives. Returns false if it has to stop before that.
  template <Variant variant>
  bool await_word();
  /// Stalls until `cycle` or the limit, and returns whether it is still before the limit.
  template <Variant variant>
  bool stall_until(Cycle cycle);
  void charge_stall(Cycle cycles);
  /// Lets the fetch go on in the cycles before `end`, while the execute stage is at work.
  template <Variant variant>
  void fetch_until(Cycle end);
  /// Returns false if it may not, or if the fill fails. The pipeline then takes over.
  bool request_line();
  /// Ends the lookup or the miss that is answered in this cycle. Returns whether it was a hit.
  bool receive_word();
  /// Likewise, for a word that enters the pipeline.
  const Decoded* take_word();
  template <Variant variant>
  void fetch_next();
  void turn_to(std::uint32_t address);

  // These stand in for Stages, and for the fetch unit's state.
  const Decoded* execute_ = nullptr;
  const Decoded* decode_ = nullptr;
  const Decoded* fetched_ = nullptr;
  const Decoded* wanted_ = nullptr;  ///< The entry at the fetch address.
  std::optional<TakenBranch> branch_;
  bool follows_taken_branch_ = false;
  bool fetch_waits_for_access_ = false;
  FetchSchedule schedule_;

  Cycle now_ = 0;
  Cycle deadline_ = 0;  ///< The first cycle that it may not simply go on to.
  Cycle limit_ = 0;     ///< That, or the cycle in which a buffered store goes to the bus.
  /// A step that begins before this cycle is plain, and no place for the fast path. It is reset
  /// when an entry that needs care comes near.
  Cycle plain_until_ = 0;
  Cycle step_began_ = never;  ///< `never` between two steps.
  bool is_running_ = false;
  bool fetch_has_waits_ = false;  ///< Part of a stall on the fetch goes to other causes.
  bool must_hand_over_ = false;   ///< The pipeline has to make or end a fetch in this cycle.
  Transfers transfers_ = Transfers::allowed;
  /// From when the data cache is idle; `never` if it is off, or the data MMU on.
  Cycle data_cache_free_at_ = 0;

  bool fast_path_is_due_ = true;  ///< It need not wait for a taken branch.
  /// Entering the fast path does not pay between misses that are close together.
  Cycle fast_path_from_ = 0;
  Cycle pause_after_miss_;

  Machine& machine_;
  ProcessorCore& core_ = machine_.core;
  CachePort& fetch_cache_ = *core_.fetch_route.cache;
  CachePort& data_cache_ = *core_.data_route.cache;
  FetchUnit& fetch_;
  DataUnit& data_;
  const ExceptionUnit& exceptions_;
  const LoopWatch& loop_watch_;
  DecodedCode code_;
  FastPath fast_path_;

  // What a stage points to when it holds no entry of `code_`.
  Decoded branch_bubble_{{.cause = Stall::branch}};
  Decoded fetch_bubble_{{.cause = Stall::fetch}};
  std::array<Decoded, 3> copies_;
};

}  // namespace sealsim::or1200
