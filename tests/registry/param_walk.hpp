// Every parameter of a platform, and other values that it could take.
#pragma once

#include <string>
#include <vector>

#include "config/config.hpp"

namespace sealsim::test {

struct PlacedParam {
  const ParamBase* param;
  std::string path;         ///< As --set takes it.
  std::string declaration;  ///< "FAMILY TYPE: PATH", the same wherever that model or part is used.
};

/// Ports included, but no groups or lists.
std::vector<PlacedParam> params_of(const Config& config);
std::vector<PlacedParam> ports_of(const Config& config);
/// The declarations of every registered model and part.
std::vector<std::string> declared_params();

/// Near ones first, the limits last. None for text, paths and ports.
std::vector<std::string> other_values(const ParamBase& param);

}  // namespace sealsim::test
