#include "models/or1200/guest.hpp"

#include <gtest/gtest.h>

#include <utility>

#include "sealsim/model.hpp"
#include "sealsim/short_cuts.hpp"

namespace sealsim::test {
namespace {

constexpr const char* prologue = R"(
  .set SR, 17
  .set EPCR, 32
  .set EEAR, 48
  .set ESR, 64
  .macro li reg, value
  l.movhi \reg, hi(\value)
  l.ori \reg, \reg, lo(\value)
  .endm
  .macro report reg
  l.ori r3, \reg, 0
  l.nop 2
  .endm
  .macro report_spr number
  l.mfspr r3, r0, \number
  l.nop 2
  .endm
  .macro set_spr number, value
  li r31, \value
  l.mtspr r0, r31, \number
  .endm
  .macro exit
  l.ori r3, r0, 0
  l.nop 1
  .endm
  .org 0x100
  set_spr SR, 0x8019
  l.j .Lcode
  l.nop
)";

Outcome simulate_with(const ShortCuts& chosen, const Bench& bench) {
  struct Restore {
    ShortCuts usual;
    ~Restore() { short_cuts() = usual; }
  } const restore{std::exchange(short_cuts(), chosen)};
  return simulate(bench);
}

}  // namespace

std::string built_program(const std::string& name) {
  return build_path("tests/models/or1200/" + name + ".elf");
}

Assembly::Assembly(const std::string& code, const std::string& handlers) {
  const std::string source =
      folder_.write("program.s", prologue + handlers + "\n.org 0x2000\n.Lcode:\n" + code + "\n");
  const std::string object = folder_.path("program.o");
  EXPECT_EQ(run_process({"or1k-elf-as", source, "-o", object}).err, "");
  EXPECT_EQ(
      run_process({"or1k-elf-ld", "--discard-all", "-Ttext=0", "-e", "0x100", object, "-o", path()})
          .err,
      "");
}

Outcome Assembly::run(const Settings& set, const std::string& config) const {
  // Every program that a test writes is thereby a test of the short cuts too.
  return simulate_every_way({.config = config, .set = set, .program = path()});
}

Outcome simulate_slowly(const Bench& bench) { return simulate_with({.fast_paths = false}, bench); }

Outcome simulate_every_way(const Bench& bench) {
  const std::string reference = simulate_slowly(bench).json;
  EXPECT_EQ(simulate_with({.translation = false}, bench).json, reference) << "with handlers";
  EXPECT_EQ(simulate_with({.eager_translation = true}, bench).json, reference) << "translated";
  Outcome outcome = simulate(bench);
  EXPECT_EQ(outcome.json, reference);
  return outcome;
}

void pulse_interrupt(Master& master) {
  Model& core = *master.simulation.find("cpu");
  for (Cycle rise = 660; master.simulation.reach(rise, Phase::event); rise += 700) {
    core.set_interrupt(3, true, rise);
    core.set_interrupt(3, false, rise + 40);
  }
}

}  // namespace sealsim::test
