// Runs hot code as translated blocks, and leaves the rest to FastPath's handlers.
#pragma once

#include <unordered_set>

#include "cpu/riscv/generic/fast_path.hpp"
#include "cpu/riscv/generic/timing_states.hpp"
#include "cpu/translate/translator.hpp"

namespace sealsim::riscv {

class TranslatedPath {
 public:
  explicit TranslatedPath(FastPath& path);

  /// Does what FastPath::proceed does, but may halt out of time before `until`.
  void proceed(Address pc, Cycle from, Cycle until) {
    if (until - from >= shortest_run && is_usable()) return run_blocks(pc, from, until);
    path_.proceed(pc, from, until);
  }

  /// Must follow each store of the hart's.
  void note_store(Address address);
  /// For when the instructions that the ProgramWatch covers have changed. No decoded entry may be
  /// in use.
  void forget_all() {
    path_.code.forget_all();
    translator_.forget_all();
  }

 private:
  /// Hardly a block fits in fewer cycles.
  static constexpr Cycle shortest_run = 8;

  /// Only the handlers check PMP, and report to a profiler or a debugger.
  [[nodiscard]] bool is_usable() const {
    return fits_in_tally_ && translator_.is_on() && !path_.checks_pmp &&
           !path_.core.account.profile.is_on() && !path_.core.debug.is_attached();
  }
  void run_blocks(Address pc, Cycle from, Cycle until);
  void take_over(const translate::Stop& stop, Cycle from);
  void count_coupled(const translate::Tally& tally);

  FastPath& path_;
  bool fits_in_tally_;
  Cycle now_ = 0;
  TimingStates states_;
  std::unordered_set<Address> coupled_code_;
  translate::Translator translator_;
};

}  // namespace sealsim::riscv
