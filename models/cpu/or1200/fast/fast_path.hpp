// The second short cut. It runs for as long as both caches hit and nothing interrupts. The pipeline
// then has only three states between instructions, and each instruction has a known cost.
#pragma once

#include "cpu/or1200/fast/decoded_code.hpp"
#include "cpu/or1200/fast/fast_handlers.hpp"
#include "cpu/or1200/pipeline/machine.hpp"

namespace sealsim::or1200 {

class FastPath {
 public:
  /// A step that is about to begin.
  struct Position {
    Cycle now = 0;
    const Decoded* execute = nullptr;  ///< Unless it is in a delay slot, the next entry follows it.
    const Decoded* target = nullptr;   ///< Set if it is in the delay slot of a taken branch.
    bool follows_access = false;
  };

  FastPath(Machine& machine, DecodedCode& code);

  /// Starts from a step that is about to begin, in which `decode` follows `execute`, which is no
  /// branch, and the word after that is being looked up. The data cache has to be idle. Returns the
  /// first step that it has not run, and only `now` if it has run none.
  Position run(const Slot& execute, const Slot& decode, Cycle now, Cycle deadline);

 private:
  /// Runs handlers up to `deadline` at most, and counts what they did.
  void run_handlers(Cycle deadline);

  Machine& machine_;
  DecodedCode& code_;
  HandlerState state_;
  /// The MMU has let in a line of the upper half, so a matching tag is no longer proof of a hit.
  bool has_cached_high_ = false;
};

}  // namespace sealsim::or1200
