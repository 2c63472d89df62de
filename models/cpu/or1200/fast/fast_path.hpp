// The second short cut. It runs for as long as both caches hit and nothing interrupts, when each
// instruction has a known cost. It uses translated code, or handlers where that cannot be had.
#pragma once

#include "cpu/or1200/fast/block_writer.hpp"
#include "cpu/or1200/fast/decoded_code.hpp"
#include "cpu/or1200/fast/fast_handlers.hpp"
#include "cpu/or1200/fast/hit_timing.hpp"
#include "cpu/or1200/units/data_unit.hpp"
#include "cpu/translate/translator.hpp"

namespace sealsim::or1200 {

class FastPath {
 public:
  /// The first step that it has not run.
  struct End {
    Cycle now = 0;
    const Decoded* execute = nullptr;  ///< Unless it is in a delay slot, the next entry follows it.
    const Decoded* target = nullptr;   ///< Set if it is in the delay slot of a taken branch.
    bool follows_access = false;
    bool may_resume = false;  ///< Only that one step was in its way.
  };

  FastPath(Machine& machine, DecodedCode& code, DataUnit& data);

  /// It can start this many cycles before the data cache has finished a fill.
  [[nodiscard]] Cycle longest_data_wait(Cycle now) const {
    // The profile would need the address of each access that waits.
    return translator_.is_on(now) && !machine_.profile.is_on() ? BlockPosition::longest_data_wait
                                                               : 0;
  }

  /// Starts as the step of `execute` begins. The next entry has to be in the decode stage, and the
  /// fetch unit as hits leave it. If it runs nothing, the result may lack its entries.
  End run(const Decoded& execute, bool follows_access, Cycle now, Cycle deadline);

  void forget_translations() { translator_.forget_all(); }

 private:
  End run_translated(const Decoded& first, bool follows_access, Cycle now, Cycle deadline);
  End run_handlers(Decoded& first, bool follows_access, Cycle now, Cycle deadline);
  /// `slots_entered` is 1 if the cycles end in a delay slot, less 1 if they began in one.
  void count(Cycle cycles, const HitCounts& counts, Cycle slots_entered);

  Machine& machine_;
  DecodedCode& code_;
  DataUnit& data_;
  HandlerState handlers_;
  translate::Translator translator_;
  /// The MMU has let in a line of the upper half, so a matching tag is no longer proof of a hit.
  bool has_cached_high_ = false;
};

}  // namespace sealsim::or1200
