// OR1K programs for tests.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "support/bench.hpp"
#include "support/process.hpp"

namespace sealsim::test {

using Settings = std::vector<std::string>;
using Reports = std::vector<std::uint64_t>;

/// The reference board, with its memory seen again, uncached, from 0x80000000.
inline const std::string mirrored_board = R"({"extends": "or1200-reference", "components": {
  "bus": {"targets": [{"to": "secure"}, {"base": "0x80000000", "to": "secure"}]}}})";

/// One of the programs that the build makes in this folder.
std::string built_program(const std::string& name);

/// A program in assembly. It is linked at 0 and starts at 0x2000 with both caches on. These
/// macros are at hand:
///   li REG, VALUE      a 32-bit constant or address
///   report REG         and report_spr NUMBER
///   set_spr NUMBER, VALUE
///   exit               with code 0
/// `handlers` go before it, and place themselves with .org.
class Assembly {
 public:
  explicit Assembly(const std::string& code, const std::string& handlers = "");

  [[nodiscard]] std::string path() const { return folder_.path("program.elf"); }
  [[nodiscard]] Outcome run(const Settings& set = {},
                            const std::string& config = "or1200-reference") const;

 private:
  TempFolder folder_;
};

/// Runs a bench one cycle at a time, with no short cut.
Outcome simulate_slowly(const Bench& bench);
/// Runs it cycle by cycle, with handlers, with eager translation, and as a user would. Expects the
/// same result from all four, and returns it.
Outcome simulate_every_way(const Bench& bench);

/// A script that holds the core's line 3 high for the last 40 of every 700 cycles.
void pulse_interrupt(Master& master);

}  // namespace sealsim::test
