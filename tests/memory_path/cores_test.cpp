// Both cores with write buffers and prefetchers.
#include <gtest/gtest.h>

#include "models/or1200/guest.hpp"
#include "models/riscv/guest.hpp"
#include "sealsim/model.hpp"
#include "sealsim/short_cuts.hpp"

namespace sealsim::test {
namespace {

const Strings everything{"icache.size=512",
                         "icache.prefetch.policy=next-line",
                         "dcache.size=512",
                         "dcache.prefetch.policy=stream",
                         "dcache.write_buffer.depth=4",
                         "bus.outstanding=2",
                         "secure.scheme=gcm"};
const Strings second_master{
    R"(dma={"type": "traffic", "next": "bus", "count": 0, "gap_cycles": 150, "write_share": 0.5})"};

TEST(BufferedCores, GiveTheSameAnswersAndTheSameCyclesOnTheSlowPath) {
  for (const auto& [platform, base] :
       {std::pair{"zhang2021", "0x800000"}, {"riscv32", "0x80800000"}}) {
    const Outcome plain = simulate({platform, {}, "quicksort"});
    for (const std::string policy : {"write-back", "write-through"}) {
      const Bench bench{
          platform,
          everything + second_master +
              Strings{std::string("dma.base=") + base, "dcache.write_policy=" + policy},
          "quicksort"};
      const Outcome outcome = simulate(bench);
      EXPECT_EQ(outcome.exit_code, 0) << outcome.message;
      EXPECT_EQ(outcome.reports, plain.reports);
      EXPECT_EQ(outcome.instructions, plain.instructions);
      EXPECT_GT(outcome.stat("dcache.write_buffer.writes"), 0);
      EXPECT_GT(outcome.stat("icache.prefetch.issued"), 0);
      short_cuts().direct_calls = false;
      EXPECT_EQ(outcome.json, simulate_slowly(bench).json);
      short_cuts().direct_calls = true;
    }
  }
}

TEST(BufferedCores, StopInAnyCycleWithEveryCycleCharged) {
  for (const auto& [platform, base] :
       {std::pair{"zhang2021", "0x800000"}, {"riscv32", "0x80800000"}}) {
    for (Cycle limit = 3000; limit < 3400; limit += 23) {
      const Outcome outcome = simulate(
          {platform,
           everything + second_master +
               Strings{std::string("dma.base=") + base, "dcache.write_policy=write-through",
                       "dcache.write_buffer.depth=1", "max_cycles=" + std::to_string(limit)},
           "quicksort"});
      EXPECT_EQ(outcome.stop, StopReason::limit) << outcome.message;
      EXPECT_EQ(outcome.total_cycles, limit);
    }
  }
}

const Strings lazy{"dcache.write_buffer.depth=4", "dcache.write_buffer.hold_cycles=100000",
                   "icache.prefetch.policy=next-line", "icache.prefetch.degree=4"};

TEST(BufferedCores, AnOr1200RunsTheCodeThatItHasJustFlushed) {
  // The patched line is prefetched, and never in the instruction cache, before the store.
  const Assembly program(R"(
    li r4, patched
    li r5, 0xa8600007
    .balign 16
    l.sw 0(r4), r5
    l.mtspr r0, r4, 0x1802
    l.mtspr r0, r4, 0x2002
    .rept 13
    l.nop
    .endr
  patched:
    l.ori r3, r0, 1
    l.nop 2
    exit)");
  for (const std::string policy : {"write-back", "write-through"}) {
    EXPECT_EQ(program.run(lazy + Strings{"dcache.write_policy=" + policy}).reports, Reports{7});
  }
}

class BufferedRiscv : public RiscvTest {};
FOR_BOTH_WIDTHS(BufferedRiscv);

TEST_P(BufferedRiscv, RunsTheCodeThatItWroteBeforeFenceI) {
  assemble(R"(
    la t0, patched
    li t1, 0x00700513
    sw t1, 0(t0)
    fence.i
    .balign 64
  patched:
    li a0, 1
    report a0
  )");
  const Strings component{R"(ahead={"type": "prefetcher", "degree": 8, "next": "bus"})",
                          "icache.next=ahead"};
  for (const std::string policy : {"write-back", "write-through"}) {
    EXPECT_EQ(run(lazy + Strings{"dcache.write_policy=" + policy}).reports, Values{7});
    EXPECT_EQ(run(lazy + component + Strings{"dcache.write_policy=" + policy}).reports, Values{7});
  }
}

TEST_P(BufferedRiscv, AFenceShowsItsStoresToAnotherMaster) {
  for (const auto& [instruction, seen] : {std::pair{"fence", 7}, {"nop", 0}}) {
    assemble(std::string("li t0, 0x80100000\nli t1, 7\nsw t1, 0(t0)\n") + instruction +
             "\nli t1, 1000\n1: addi t1, t1, -1\nbnez t1, 1b\n");
    const Script other = [seen](Master& m) {
      m.read(0x80100000, 1, 500);
      m.simulation.reach(m.last_word);
      EXPECT_EQ(m.bytes[0], seen);
    };
    EXPECT_EQ(run_beside(other, lazy + Strings{"dcache.write_policy=write-through"}).exit_code, 0);
  }
}

TEST_P(BufferedRiscv, ALateAlarmTrapsTheCoreThatPostedTheWrite) {
  // A store to part of a unit checks the rest of it, which another master has forged. That master's
  // name comes first.
  assemble(R"(
    la t0, handler
    csrw mtvec, t0
    li t0, 0x80100000
    sw zero, 0(t0)
    li t1, 1000
  1: addi t1, t1, -1
    bnez t1, 1b
    j done
  handler:
    report t1
  )");
  Bench both = bench({"secure.scheme=gcm", "secure.scheme.on_alarm=trap", "secure.scheme.tags=zone",
                      "dcache.write_policy=write-through", "dcache.write_buffer.depth=1",
                      "dcache.write_buffer.hold_cycles=300"},
                     R"("a": {"type": "script", "next": "bus"})");
  both.scripts["a"] = [](Master& m) {
    m.read(0x80100000, 4, 0);
    std::vector<std::uint8_t> forged(4, 0x5a);
    m.simulation.find("memory")->debug_transport({Command::write, 0x100008, forged});
  };
  const Outcome outcome = simulate(both);
  EXPECT_EQ(outcome.exit_code, 0) << outcome.message;
  ASSERT_EQ(outcome.reports.size(), 1);
  EXPECT_LT(outcome.reports[0], 1000) << "the core had gone on";
  EXPECT_EQ(outcome.alarms.size(), 1);
}

TEST(ForgedPrefetch, RaisesNoAlarmUntilItsLineIsAskedFor) {
  const char* config = R"({"components": {"m": {"type": "script", "next": "ahead"},
    "ahead": {"type": "prefetcher", "line": 64, "next": "secure"},
    "secure": {"type": "secure_memory", "size": "64KiB", "scheme": {"extends": "gcm", "unit": 64}, "next": "ram"},
    "ram": {"type": "ssram"}}})";
  for (const std::string release : {"after-check", "before-check"}) {
    for (const bool is_asked_for : {false, true}) {
      const Script script = [&](Master& m) {
        m.write(64, std::vector<std::uint8_t>(64, 1), 0);
        std::vector<std::uint8_t> forged(4, 0x5a);
        m.simulation.find("ram")->debug_transport({Command::write, 100, forged});
        m.read(0, 64, 1000);
        m.read(is_asked_for ? 64 : 1024, 64, 2000);
      };
      const Outcome outcome =
          simulate({config, {"secure.scheme.release=" + release}, "", {{"m", script}}});
      EXPECT_EQ(outcome.stat("ahead.failed"), 1) << release;
      ASSERT_EQ(outcome.alarms.size(), is_asked_for ? 1 : 0) << release;
      if (is_asked_for) {
        EXPECT_GT(outcome.alarms[0].cycle, 2000);
      }
    }
  }
}

}  // namespace
}  // namespace sealsim::test
