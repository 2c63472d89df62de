// PlatformModule in a user's own simulation. The expected results are those of `sealsim run`.
#include "sealsim/platform_module.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <deque>
#include <numeric>

#include "config/plugins.hpp"
#include "embedding/as_sc_main.hpp"
#include "embedding/user_models.hpp"
#include "sealsim/sparse_bytes.hpp"
#include "support/bench.hpp"
#include "support/process.hpp"

namespace sealsim::test {
namespace {

using sc_core::sc_start;
using sc_core::sc_time;
using sc_core::sc_time_stamp;

PlatformOptions options_of(const Bench& bench) {
  return {.config = bench.config,
          .program = bench.program,
          .set = bench.set,
          .console = [](std::string_view /*text*/) {}};
}

void expect_result(PlatformModule& module, const Outcome& expected,
                   const std::vector<std::string>& ignored_keys = {}) {
  EXPECT_EQ(differences(result_without(module.finish().json, ignored_keys),
                        result_without(expected.json, ignored_keys)),
            "[]")
      << module.name();
}

/// Notes each time at which the signal rises.
struct Probe : sc_core::sc_signal<bool> {
  Probe() {
    sc_core::sc_spawn([this] {
      for (;;) {
        sc_core::wait(posedge_event());
        rises.push_back(sc_time_stamp());
      }
    });
  }
  std::vector<sc_time> rises;
};

const std::vector<Bench> whole_platforms{
    {"zhang2021", {}, "crc"},
    {"riscv32",
     {"clock=250MHz", "secure.scheme=gcm", "secure.write_buffer.depth=2", "max_cycles=30000"},
     "crc"},
    {"ibex", {"clock=20MHz", "max_instructions=10000"}, "crc"},
    {"mcu", {"max_cycles=40000"}, "firmware/dma"},
    {"zhang2021",
     {R"(noise={"type": "traffic", "next": "bus", "base": "8MiB", "count": 0, "gap_cycles": 50})"},
     "crc"},
    {"aesthetic-traffic", {"clock=125MHz"}},
};

TEST(PlatformModule, SeveralSocsInAParentGiveWhatEachGivesUnderRun) {
  struct Parent : sc_core::sc_module {
    explicit Parent(const sc_core::sc_module_name& name) : sc_module(name) {
      for (const Bench& bench : whole_platforms)
        socs.emplace_back(sc_core::sc_gen_unique_name("soc"), options_of(bench));
    }
    std::deque<PlatformModule> socs;
  };
  std::vector<Outcome> expected(whole_platforms.size());
  std::ranges::transform(whole_platforms, expected.begin(), simulate);
  for (const sc_core::sc_time_unit unit : {sc_core::SC_FS, sc_core::SC_NS}) {
    as_sc_main([&] {
      Parent parent("parent");
      sc_core::sc_set_time_resolution(1, unit);
      std::deque<Probe> finished;
      for (PlatformModule& soc : parent.socs) soc.finished.bind(finished.emplace_back());
      // The clock never lets the kernel starve, and the slices end within cycles.
      const sc_core::sc_clock clock("clock", ns(334));
      while (!std::ranges::all_of(parent.socs, &PlatformModule::has_finished) &&
             sc_time_stamp() < ns(1e8)) {
        sc_start(ns(7'777));
      }
      for (std::size_t index = 0; index < expected.size(); ++index) {
        PlatformModule& soc = parent.socs[index];
        const sc_time end = soc.clock_period() * static_cast<double>(expected[index].total_cycles);
        EXPECT_EQ(finished[index].rises, std::vector{end}) << soc.name();
        expect_result(soc, expected[index]);
      }
    });
  }
}

TEST(PlatformModule, DecoupledOnesRunPastAClockAndGiveTheSameResults) {
  std::vector<Outcome> expected(whole_platforms.size());
  std::ranges::transform(whole_platforms, expected.begin(), simulate);
  as_sc_main([&] {
    std::deque<PlatformModule> socs;
    for (const Bench& bench : whole_platforms) {
      PlatformOptions options = options_of(bench);
      options.decoupled = true;
      socs.emplace_back(sc_core::sc_gen_unique_name("soc"), options);
    }
    const sc_core::sc_clock clock("clock", ns(334));
    sc_start(ns(10));
    EXPECT_GT(socs[0].statistics().at("cpu.instructions"), 10);
    sc_start(ns(1e7));
    for (std::size_t index = 0; index < expected.size(); ++index)
      expect_result(socs[index], expected[index]);
  });
}

TEST(PlatformModule, AnExitStopsTheKernelOnlyIfAsked) {
  const Outcome expected = simulate(whole_platforms[0]);
  for (const bool stops : {false, true}) {
    as_sc_main([&] {
      // One tick for each cycle is enough.
      sc_core::sc_set_time_resolution(10, sc_core::SC_NS);
      PlatformOptions options = options_of(whole_platforms[0]);
      options.stop_when_finished = stops;
      std::string console;
      options.console = [&](std::string_view text) { console += text; };
      PlatformModule soc("soc", options);
      sc_time woken;
      sc_core::sc_spawn([&] {
        sc_core::wait(soc.finished_event());
        woken = sc_time_stamp();
      });
      sc_start(ns(1e9));
      const sc_time end = ns(10.0 * static_cast<double>(expected.total_cycles));
      EXPECT_EQ(woken, end);
      EXPECT_EQ(sc_time_stamp(), stops ? end : ns(1e9));
      EXPECT_EQ(console, expected.console);
      expect_result(soc, expected);
    });
  }
}

TEST(PlatformModule, ARunThatIsCutShortGivesWhatACycleLimitGives) {
  using Cut = std::function<void(const sc_time&)>;
  const Cut by_sc_stop = [](const sc_time& duration) {
    sc_core::sc_spawn([duration] {
      sc_core::wait(duration);
      sc_core::sc_stop();
    });
    sc_start();
  };
  const Cut by_slice = [](const sc_time& duration) { sc_start(duration); };
  for (const auto& [cycles, cut] :
       {std::pair(5'000, by_slice), {4'321, run_for}, {4'321, by_sc_stop}}) {
    for (const char* config : {"zhang2021", "riscv32", "ibex"}) {
      const Outcome expected = simulate({config, {fmt::format("max_cycles={}", cycles)}, "crc"});
      as_sc_main([&, cycles = cycles, cut = cut] {
        PlatformModule soc("soc", options_of({config, {}, "crc"}));
        cut(ns(10.0 * cycles));
        EXPECT_EQ(soc.statistics().at("cpu.instructions"), expected.stat("cpu.instructions"));
        EXPECT_CONTAINS(soc.finish().message,
                        fmt::format("cut short after {} cycles, with cpu at pc", cycles));
        expect_result(soc, expected, {"config", "message"});
      });
    }
  }
}

/// What UserMemory is to a 100 MHz platform if its latency is above 40 ns and at most 50 ns.
class FiveCycleMemory final : public Model {
 public:
  struct Params : ModelParams {
    [[nodiscard]] Roles roles() const override { return {.memory = true}; }
    [[nodiscard]] std::vector<Window> windows(const Wiring& /*wiring*/) const override {
      return {{{0, 1_MiB}}};
    }
  };
  FiveCycleMemory(ModelContext& context, const Params& /*params*/) : Model(context) {}

  Response transport(const Request& request) override {
    bytes_.access(request);
    return {Status::ok, request.at + 5, request.at + 5};
  }
  bool debug_transport(const Request& request) override {
    bytes_.access(request);
    return true;
  }

 private:
  SparseBytes bytes_{0};
};

TEST(PlatformModule, InitiatorsGetTheCyclesOfTrafficAtAnyQuantumAndResolution) {
  const std::string config = R"({"components": {
    "a": {"type": "tlm_input", "next": "cache"},
    "b": {"type": "tlm_input", "next": "bus"},
    "cache": {"type": "cache", "size": "1KiB", "line": 32, "next": "bus"},
    "bus": {"type": "bus", "arbitration": "round-robin", "targets": [{"to": "secure"}]},
    "secure": {"type": "secure_memory", "scheme": "gcm", "next": "memory"},
    "memory": {"type": "tlm_output", "size": "1MiB"}}})";
  registry().add<FiveCycleMemory>("five_cycles", "");
  const Outcome expected = simulate(
      {config,
       {R"(a={"type": "traffic", "bytes": 4, "count": 900, "gap_cycles": 2})",
        R"(b={"type": "traffic", "bytes": 32, "count": 100, "gap_cycles": 9, "base": "128KiB"})",
        R"(memory={"type": "five_cycles", "size": null})"}});
  ASSERT_GT(expected.stat("bus.wait_cycles"), 0);
  StatisticValues statistics = expected.stats;
  std::erase_if(statistics, [](const auto& each) {
    return each.first.starts_with("a.") || each.first.starts_with("b.");
  });

  // Traffic asks again in the cycle after its gap. Any time after the edge before that will do.
  const auto reader = [](Address base, unsigned bytes, unsigned count, double gap_cycles) {
    return [=](UserCpu& cpu) {
      for (Address index = 0; index < count; ++index) {
        EXPECT_TRUE(cpu.read(base + (index * bytes), bytes));
        cpu.work(ns((10 * gap_cycles) + 2));
      }
    };
  };
  for (const sc_core::sc_time_unit unit : {sc_core::SC_FS, sc_core::SC_NS}) {
    for (const double quantum : {0, 35, 1'000, 1'000'000}) {
      for (const bool memory_waits : {false, true}) {
        SCOPED_TRACE(fmt::format("unit {}, quantum {}, {}", int{unit}, quantum, memory_waits));
        as_sc_main([&] {
          sc_core::sc_set_time_resolution(1, unit);
          UserCpu b("b", reader(128_KiB, 32, 100, 9));
          PlatformModule chip("chip", {config});
          UserCpu a("a", reader(0, 4, 900, 2));
          UserMemory memory("memory", ns(42), memory_waits);
          a.quantum = b.quantum = ns(quantum);
          a.socket.bind(chip.tlm_input("a"));
          b.socket.bind(chip.tlm_input("b"));
          chip.tlm_output("memory").bind(memory.socket);
          sc_start(ns(1e6));
          EXPECT_EQ(chip.finish().stop, StopReason::exit);
          EXPECT_EQ(chip.finish().cycles, expected.cycles);
          EXPECT_EQ(chip.finish().stats, statistics);
        });
      }
    }
  }
}

TEST(PlatformModule, PlaintextIsLoadedThroughTheControllerAndTamperingRaisesTheAlarm) {
  std::vector<std::uint8_t> secret(32);
  std::iota(secret.begin(), secret.end(), 1);
  for (const std::string action : {"trap", "halt"}) {
    as_sc_main([&] {
      struct Loader : UserCpu {
        using UserCpu::UserCpu;
        void start_of_simulation() override { EXPECT_EQ(debug(tlm::TLM_WRITE_COMMAND, 64), 32); }
      };
      UserMemory memory("memory", ns(50), false);
      sc_time refused_at;
      Loader cpu("cpu", [&](UserCpu& self) {
        for (const Address address : {0, 64}) {
          EXPECT_TRUE(self.read(address, 32));
          EXPECT_EQ(self.bytes, secret);
        }
        EXPECT_TRUE(std::ranges::search(memory.bytes, secret).empty());
        memory.bytes[0] ^= 1;
        EXPECT_FALSE(self.read(0, 32));
        refused_at = self.local_time();
        self.work(ns(1'000));
        EXPECT_EQ(self.read(64, 32), action == "trap");
      });
      cpu.bytes = secret;
      PlatformModule chip(
          "chip", {.config = controller_alone, .set = {"secure.scheme.on_alarm=" + action}});
      Probe alarm;
      cpu.socket.bind(chip.tlm_input("cpu"));
      chip.tlm_output("memory").bind(memory.socket);
      chip.alarm.bind(alarm);
      chip.debug_write("cpu", 0, secret);
      sc_start();

      ASSERT_EQ(chip.alarms().size(), 1);
      EXPECT_EQ(alarm.rises, std::vector{ns(10.0 * static_cast<double>(chip.alarms()[0].cycle))});
      EXPECT_LE(alarm.rises.at(0), refused_at);
      EXPECT_EQ(chip.debug_read("secure", 64, 32), secret);
      EXPECT_EQ(chip.debug_read("memory", 0, 1)[0], memory.bytes[0]);
      EXPECT_EQ(chip.has_finished(), action == "halt");
      EXPECT_EQ(reported.size(), action == "halt" ? 1 : 0);
      EXPECT_TRUE(alarm.read());
      chip.clear_alarm();
      sc_start(ns(20));
      EXPECT_FALSE(alarm.read());
      EXPECT_EQ(chip.finish().stop, action == "halt" ? StopReason::alarm : StopReason::exit);
    });
  }
}

TEST(PlatformModule, AnInterruptThatLeavesAndComesBackKeepsItsCycle) {
  const Outcome expected = simulate({"aesthetic"});
  ASSERT_GT(expected.stat("cpu.interrupts"), 0);
  as_sc_main([&] {
    PlatformModule soc(
        "soc",
        options_of(
            {"aesthetic",
             {R"(out={"type": "interrupt_output"})", "aes.interrupt.to=out", "aes.interrupt.line=0",
              R"(in={"type": "interrupt_input", "interrupt": {"to": "cpu", "line": 3}})"}}));
    Probe line;
    soc.interrupt_output("out").bind(line);
    soc.interrupt_input("in").bind(line);
    sc_start();
    EXPECT_FALSE(line.rises.empty());
    expect_result(soc, expected, {"config"});
  });
}

TEST(PlatformModule, InputsAreServedAfterTheProgramHasExitedButNotAfterTheRun) {
  const Outcome expected = simulate(whole_platforms[0]);
  as_sc_main([&] {
    PlatformModule soc(
        "soc", options_of({"zhang2021", {R"(host={"type": "tlm_input", "next": "bus"})"}, "crc"}));
    bool has_returned = false;
    UserCpu host("host", [&](UserCpu& self) {
      sc_core::wait(soc.finished_event());
      EXPECT_EQ(sc_time_stamp(), ns(10.0 * static_cast<double>(expected.total_cycles)));
      EXPECT_TRUE(self.read(0x100, 4));
      // The run ends while this transfer waits for its time.
      self.ahead = ns(1e9);
      EXPECT_FALSE(self.read(0x100, 4));
      has_returned = true;
    });
    host.socket.bind(soc.tlm_input("host"));
    sc_start(ns(1e8));
    EXPECT_EQ(soc.finish().exit_code, 0);
    EXPECT_EQ(soc.finish().cycles, expected.cycles);
    EXPECT_GT(soc.finish().total_cycles, expected.total_cycles);
    sc_start();
    EXPECT_TRUE(has_returned);
  });
}

TEST(PlatformModule, TwoWithDifferentClocksCanBeChained) {
  as_sc_main([&] {
    PlatformModule slow("slow", {R"({"clock": "40MHz", "components": {
      "in": {"type": "tlm_input", "next": "memory"},
      "memory": {"type": "ssram", "first_word_cycles": 2, "next_word_cycles": 1}}})"});
    PlatformModule fast("fast", {R"({"clock": "100MHz", "components": {
      "reader": {"type": "traffic", "next": "out", "bytes": 16, "count": 10},
      "out": {"type": "tlm_output"}}})"});
    fast.tlm_output("out").bind(slow.tlm_input("in"));
    sc_start();
    // Four words end 125 ns after a 25 ns edge. So the reads end at 125, 275, 425 ns and so on, and
    // the tenth at 1475 ns, which is in cycle 148 of the fast clock and 59 of the slow one.
    EXPECT_EQ(fast.finish().cycles, 149);
    EXPECT_EQ(slow.finish().cycles, 60);
  });
}

TEST(PlatformModule, AnOutputsParametersSayWhatLiesBehindIt) {
  const auto error_of = [](const std::string& memory) {
    return input_error([&] {
      const PlatformModule soc(
          "soc", {.config = "or1200-reference", .program = "crc", .set = {"memory=" + memory}});
    });
  };
  EXPECT_CONTAINS(error_of(R"({"type": "tlm_output", "size": 64})"), "is outside the memory");
  EXPECT_CONTAINS(error_of(R"({"type": "tlm_output", "memory": false})"), "reaches no memory");
}

TEST(PlatformModule, CountsTransfersWithNothingBetweenItsInputAndOutput) {
  as_sc_main([] {
    PlatformModule chip("chip",
                        {.config = controller_alone, .set = {"secure=null", "cpu.next=memory"}});
    UserMemory memory("memory", ns(50), false);
    UserCpu cpu("cpu", [](UserCpu& self) { EXPECT_TRUE(self.read(0, 4)); });
    cpu.socket.bind(chip.tlm_input("cpu"));
    chip.tlm_output("memory").bind(memory.socket);
    sc_start();
    EXPECT_EQ(chip.finish().cycles, 6) << "cycles 0 to 5, at 10 ns each";
  });
}

TEST(PlatformModule, AnInitiatorThatIsAheadOfTheKernelCanClearItsAlarm) {
  as_sc_main([] {
    PlatformModule chip("chip",
                        {.config = controller_alone, .set = {"secure.scheme.on_alarm=trap"}});
    UserMemory memory("memory", ns(50), false);
    Probe alarm;
    UserCpu cpu("cpu", [&](UserCpu& self) {
      EXPECT_TRUE(self.read(0, 32));
      memory.bytes[0] ^= 1;
      EXPECT_FALSE(self.read(0, 32));
      chip.clear_alarm();
    });
    cpu.socket.bind(chip.tlm_input("cpu"));
    chip.tlm_output("memory").bind(memory.socket);
    chip.alarm.bind(alarm);
    sc_start();
    EXPECT_EQ(alarm.rises.size(), 1);
    EXPECT_FALSE(alarm.read());
  });
}

TEST(PlatformModule, TheSimulationCanGoOnWithoutOneThatWasDestroyed) {
  const Outcome expected = simulate(whole_platforms[0]);
  as_sc_main([&] {
    { const PlatformModule trial("trial", options_of(whole_platforms[3])); }
    PlatformModule soc("soc", options_of(whole_platforms[0]));
    sc_start();
    expect_result(soc, expected);
  });
}

}  // namespace
}  // namespace sealsim::test
