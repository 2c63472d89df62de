// The statistics that a model declares, for `sealsim models`.
#pragma once

#include <string>
#include <vector>

#include "sealsim/registry.hpp"

namespace sealsim {

struct StatDescription {
  std::string name;
  std::string unit;
  std::string meaning;
};

/// Builds a model with its defaults, outside any platform, to list what it declares.
std::vector<StatDescription> statistics_of(const Entry& model);

}  // namespace sealsim
