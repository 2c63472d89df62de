// Connects the Translator to the state that FastPath's handlers use.
#pragma once

#include <unordered_set>

#include "cpu/riscv/generic/block_writer.hpp"
#include "cpu/riscv/generic/fast_path.hpp"
#include "cpu/riscv/generic/timing_states.hpp"
#include "cpu/translate/translator.hpp"

namespace sealsim::riscv {

class TranslatedPath {
 public:
  /// Hardly a block fits in fewer cycles.
  static constexpr Cycle shortest_run = 8;

  explicit TranslatedPath(FastPath& path);

  /// Only the handlers check PMP, and stop for a debugger.
  [[nodiscard]] bool is_usable(Cycle now) const {
    return fits_in_tally_ && translator_.is_on(now) && !states_.are_too_many() &&
           !path_.checks_pmp && !path_.core.debug.is_attached();
  }

  /// Runs blocks, perhaps none, as Translator::run does. Updates the registers and the scoreboard.
  [[gnu::always_inline]] const translate::Stop& run(Address pc, Cycle from, Cycle until) {
    now_ = from;
    const translate::Stop& stop =
        translator_.run({pc, states_.take(path_.scoreboard, from)}, from, until);
    states_.apply(stop.at.timing_state, stop.now, path_.scoreboard);
    return stop;
  }

  /// Counts what the blocks did apart from time. Returns how many of their instructions came from
  /// tightly coupled memory.
  std::uint64_t count_events(const translate::Tally& tally) {
    FastPath::Counts& counts = path_.counts;
    counts.load_hits += tally[tallied::loads];
    counts.store_hits += tally[tallied::stores];
    counts.branches += tally[tallied::branches];
    counts.mispredictions += tally[tallied::mispredictions];
    return path_.has_coupled ? count_coupled(tally) : 0;
  }

  /// Must follow a store of the hart's to an address that FastPath watches.
  void note_store(Address address);
  /// For when the instructions that the ProgramWatch covers have changed. No decoded entry may be
  /// in use.
  [[gnu::noinline]] void forget_all() {
    path_.code.forget_all();
    translator_.forget_all();
  }

 private:
  std::uint64_t count_coupled(const translate::Tally& tally);

  FastPath& path_;
  bool fits_in_tally_;
  Cycle now_ = 0;
  TimingStates states_;
  std::unordered_set<Address> coupled_code_;
  translate::Translator translator_;
};

}  // namespace sealsim::riscv
