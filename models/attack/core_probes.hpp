// Decides how the trigger and the judge learn what the cores retire.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sealsim/core.hpp"
#include "sealsim/retirement_probe.hpp"

namespace sealsim::attack {

/// The probe of every core. Nothing if a core has none, as a plug-in's may not: then each
/// retirement has to be observed.
inline std::optional<std::vector<RetirementProbe*>> probes_of_all_cores(ModelContext& context) {
  std::vector<RetirementProbe*> probes;
  for (const std::string& name : context.wiring().masters()) {
    Model* const master = context.simulation().find(name);
    if (auto* const probe = dynamic_cast<RetirementProbe*>(master)) {
      probes.push_back(probe);
    } else if (dynamic_cast<Core*>(master) != nullptr) {
      return std::nullopt;
    }
  }
  return probes;
}

}  // namespace sealsim::attack
