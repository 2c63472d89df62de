// `sealsim vectors`, with its arguments parsed.
#pragma once

#include <string>

#include "vectors/vector_set.hpp"

namespace sealsim {

struct VectorsArguments {
  ConfigArguments config;
  vectors::VectorOptions options;
  std::string out = "out/vectors";
};
int vectors_command(const VectorsArguments& arguments);

}  // namespace sealsim
