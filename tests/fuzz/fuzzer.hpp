// Seeded fuzzing. Any input may be refused with a one-line InputError. None may crash, hang, fill
// the host's memory, trip a sanitizer or give a result that contradicts itself.
//
// Cases are numbered from SEALSIM_FUZZ_SEED, and each depends on its number alone.
// SEALSIM_FUZZ_SCALE multiplies how many there are; with 0, one is run.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "fuzz/random.hpp"
#include "support/bench.hpp"
#include "support/process.hpp"

namespace sealsim::test {

class Fuzz : public testing::Test {
 protected:
  /// Runs each case in a process of its own, and prints how often each ending was named.
  /// One case in `deep_one_in` or more must end otherwise than as `shallow`.
  void run_cases(std::uint64_t count, const std::function<std::string()>& one_case,
                 std::uint64_t deep_one_in = 2);

  /// Simulates, and checks what holds for every result. Throws the InputError of a refusal.
  Outcome checked_run(Bench bench);
  /// The same, and again with a trace, waveforms and no short cut in any core, which must change
  /// no result.
  Outcome checked_run_at_both_speeds(Bench bench);

  static std::string ending_of(const Outcome& outcome) {
    return std::string(name_of(outcome.stop));
  }
  static void expect_plain_words(const std::string& message);

  /// The ending of a case that threw an InputError, or got no further for another reason.
  static constexpr const char* shallow = "refused";

  Random random;
  TempFolder folder;
  std::vector<std::string> schemes = shipped_documents("schemes");
};

}  // namespace sealsim::test
