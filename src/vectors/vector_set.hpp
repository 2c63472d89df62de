// Test vectors for one region's scheme, sealed and checked by the controller's own code.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "config/config.hpp"
#include "sealsim/protection/unit_codec.hpp"

namespace sealsim::vectors {

struct VectorOptions {
  std::string controller;  ///< Empty for the only one that protects anything.
  std::string region;      ///< An address in it; empty for the only one that is protected.
  std::size_t random_count = 100;
  std::uint64_t seed = 1;
};

struct TestVector {
  std::string name;
  protection::UnitBytes unit;  ///< If it fails, the plaintext is what comes out before the check.
  protection::Placement placement;
  bool passes = true;
};

struct VectorSet {
  std::string controller;
  protection::RegionDescription region;
  std::uint64_t seed = 0;
  std::vector<protection::PartKey> keys;
  std::vector<TestVector> vectors{};
  std::vector<std::string> not_covered{};
};

/// Throws an InputError unless the options leave exactly one protected region.
VectorSet make_vectors(const Config& config, const VectorOptions& options);

}  // namespace sealsim::vectors
