// For a model that needs to hear of rare events only. It could be an Observer, but while there is
// one, buses and engines report all that they do.
#pragma once

#include "sealsim/observer.hpp"

namespace sealsim {

/// For a Model to derive from.
class RunListener {
 public:
  RunListener() = default;
  RunListener(const RunListener&) = delete;
  RunListener& operator=(const RunListener&) = delete;
  virtual ~RunListener() = default;

  /// Every component exists and none has started, so observers can still be added.
  virtual void platform_built() {}
  virtual void alarm_raised(const Alarm& /*alarm*/) {}
};

}  // namespace sealsim
