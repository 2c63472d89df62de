// A parameter's range in words, for messages, `sealsim models` and the schema.
#pragma once

#include <string>
#include <vector>

#include "sealsim/params.hpp"

namespace sealsim {

std::vector<std::string> keys_of(const ParamSet& params);

/// What a parameter accepts, as the end of a sentence that starts with "expected".
std::string accepted_values(const ParamBase& param);

}  // namespace sealsim
