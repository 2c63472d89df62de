// What PlatformModule does about a user's mistakes, and about models of theirs that fail.
#include <gtest/gtest.h>

#include <stdexcept>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "embedding/as_sc_main.hpp"
#include "embedding/user_models.hpp"
#include "sealsim/platform_module.hpp"
#include "support/bench.hpp"
#include "support/process.hpp"

namespace sealsim::test {
namespace {

using sc_core::sc_start;

TEST(PlatformModule, MistakesAreNamed) {
  EXPECT_CONTAINS(input_error([] { simulate({controller_alone}); }),
                  "cpu has the type tlm_input, which leads out of the platform");
  const auto error_of = [](const PlatformOptions& options) {
    return input_error([&] { const PlatformModule chip("chip", options); });
  };
  EXPECT_CONTAINS(error_of({"zhang2012"}), R"(did you mean "zhang2021")");
  EXPECT_CONTAINS(error_of({"zhang2021"}), "needs a program");
  EXPECT_CONTAINS(error_of({.config = controller_alone, .decoupled = true}), "on its border");
  EXPECT_CONTAINS(error_of({"{\n\"components\": {\"in\": {\"type\": \"tlm_input\"}}}"}),
                  "the config of chip:2: in.next is missing");
  EXPECT_CONTAINS(
      error_of({.config = controller_alone, .set = {R"(irq={"type": "interrupt_input"})"}}),
      "expected the line to drive");
  as_sc_main([] {
    sc_core::sc_set_time_resolution(1, sc_core::SC_NS);
    PlatformModule chip("chip", {.config = controller_alone, .set = {"clock=150MHz"}});
    EXPECT_CONTAINS(input_error([&] { std::ignore = chip.tlm_input("cpo"); }),
                    R"(chip: it has no tlm_input named "cpo": expected cpu)");
    EXPECT_CONTAINS(input_error([&] { std::ignore = chip.interrupt_output("cpu"); }),
                    R"(expected a component with "type": "interrupt_output")");
    EXPECT_CONTAINS(input_error([&] { chip.debug_write("ram", 0, {}); }), "no component named");
    EXPECT_CONTAINS(input_error([&] { chip.finish(); }), "before the simulation had started");
    UserCpu cpu("cpu", [](UserCpu& /*self*/) {});
    UserMemory memory("memory", ns(50), false);
    cpu.socket.bind(chip.tlm_input("cpu"));
    chip.tlm_output("memory").bind(memory.socket);
    EXPECT_CONTAINS(input_error([] { sc_start(); }),
                    "period of 6667 ps, which SystemC's time resolution of 1 ns cannot express");
  });
}

TEST(PlatformModule, AnExceptionInAModelIsAnErrorReportAndLeavesAResult) {
  as_sc_main([] {
    PlatformModule chip("chip",
                        {.config = controller_alone, .set = {R"(cpu={"type": "traffic"})"}});
    UserMemory memory("memory", ns(50), false);
    memory.on_transfer = [] { throw std::runtime_error("out of order"); };
    chip.tlm_output("memory").bind(memory.socket);
    try {
      sc_start();
      ADD_FAILURE();
    } catch (const sc_core::sc_report& report) {
      EXPECT_STREQ(report.get_msg_type(), "sealsim");
      EXPECT_CONTAINS(report.get_msg(), "chip stopped in cycle 0: memory threw an exception");
      EXPECT_CONTAINS(report.get_msg(), "out of order");
    }
    EXPECT_EQ(chip.finish().stop, StopReason::fault);
  });
}

const std::vector<std::string> two_inputs_on_a_bus{
    "cpu.next=bus", R"(dma={"type": "tlm_input", "next": "bus"})",
    R"(bus={"type": "bus", "targets": [{"to": "secure"}]})"};

TEST(PlatformModule, ItsBusOutlivesAKilledInitiatorAndATargetThatThrows) {
  for (const std::string mishap : {"holder is killed", "waiter is killed", "target throws"}) {
    SCOPED_TRACE(mishap);
    as_sc_main([&] {
      PlatformModule chip("chip", {.config = controller_alone, .set = two_inputs_on_a_bus});
      UserMemory memory("memory", ns(500), true);
      bool throws = mishap == "target throws";
      memory.on_transfer = [&] {
        if (std::exchange(throws, false)) throw std::runtime_error("out of order");
      };
      sc_core::sc_process_handle victim;
      UserCpu cpu("cpu", [&](UserCpu& self) {
        victim = sc_core::sc_get_current_process_handle();
        if (mishap == "waiter is killed") self.work(ns(100));
        try {
          self.read(0, 32);
          ADD_FAILURE();
        } catch (const std::runtime_error&) {
          EXPECT_EQ(mishap, "target throws");
        }
      });
      int reads = 0;
      UserCpu dma("dma", [&](UserCpu& self) {
        self.work(ns(50));
        while (reads < 3 && self.read(64, 32)) ++reads;
      });
      cpu.socket.bind(chip.tlm_input("cpu"));
      dma.socket.bind(chip.tlm_input("dma"));
      chip.tlm_output("memory").bind(memory.socket);
      sc_core::sc_spawn([&] {
        sc_core::wait(ns(200));
        if (mishap != "target throws") victim.kill();
      });
      sc_start();
      EXPECT_EQ(reads, 3);
    });
  }
}

TEST(PlatformModule, StopsAtItsLimitEvenIfATargetNeverAnswers) {
  as_sc_main([] {
    PlatformModule soc("soc",
                       {.config = "riscv32",
                        .program = "crc",
                        .set = {"memory=null", R"(memory={"type": "tlm_output", "size": "64MiB"})",
                                "max_cycles=100"}});
    UserMemory memory("memory", ns(50), false);
    memory.on_transfer = [] { sc_core::wait(sc_core::sc_event{}); };
    soc.tlm_output("memory").bind(memory.socket);
    sc_start();
    EXPECT_TRUE(soc.has_finished());
    EXPECT_EQ(soc.finish().stop, StopReason::limit);
  });
}

}  // namespace
}  // namespace sealsim::test
