// The ways in which a run saves host time. None changes a result, and each can be switched off to
// check that.
#pragma once

namespace sealsim {

struct ShortCuts {
  /// A core runs whole instructions at a known cost, instead of stepping its pipeline. The secure
  /// memory controller takes a shorter way for the commonest miss, and remembers digests.
  bool fast_paths = true;
  /// Code that runs often is translated to the host's.
  bool translation = true;
  /// Built-in models call each other, instead of going through their TLM sockets.
  bool direct_calls = true;
  /// A master that shares nothing for a while runs ahead of the others.
  bool run_ahead = true;
  /// Code is translated the first time it runs. That is slower, and lets short tests reach it.
  bool eager_translation = false;
};

/// Those of this process, which models read when they are built. They start as the environment
/// variable SEALSIM_SHORT_CUTS says, such as "no-translation,no-direct-calls".
ShortCuts& short_cuts();

}  // namespace sealsim
