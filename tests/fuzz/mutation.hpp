// Small random changes to inputs that are valid.
#pragma once

#include <string>
#include <vector>

#include "fuzz/random.hpp"
#include "support/bench.hpp"

namespace sealsim::test {

/// Changes bytes, cuts and repeats stretches, and puts in `tokens`.
std::string mutate_text(Random& random, std::string text, const std::vector<std::string>& tokens);

/// Mostly changes keys and values, so that the result is still JSON.
std::string mutate_json(Random& random, const std::string& text);

/// Tries `count` changes of parameters, many of them to a limit, and keeps those that are accepted.
/// Their paths start with `prefix`.
void change_parameters(Random& random, Bench& bench, std::uint64_t count,
                       const std::string& prefix = "");

/// The same for wiring: ports are moved, and components added, bypassed or given another type.
void rewire(Random& random, Bench& bench, std::uint64_t count);

}  // namespace sealsim::test
