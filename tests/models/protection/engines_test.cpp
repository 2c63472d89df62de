// An engine's rounds and its clock, worked out by hand.
#include <random>

#include "rig.hpp"

namespace sealsim::test {
namespace {

using protection::Engine;

/// From a read's request to its first word, with a memory that gives its first word in cycle 60.
Cycle first_word_with_engines(const std::string& scheme, const Settings& settings) {
  Rig rig(scheme, settings);
  rig.memory.first_word_cycles = 60;
  return rig.timed_read(0, 32).front();
}

TEST(Engines, ALongKeyTakesFourRoundsMore) {
  for (const std::string scheme : {"xts", "aes-direct", "pe-ice"}) {
    for (const auto& [latency, more] : {std::pair{0, 0}, {5, 2}, {12, 4}, {44, 16}}) {
      const std::string engine = "aes.latency_cycles=" + std::to_string(latency);
      EXPECT_EQ(first_word_with_engines(scheme, {engine, "scheme.cipher.key_bits=256"}) -
                    first_word_with_engines(scheme, {engine}),
                more)
          << scheme << ' ' << latency;
    }
  }
}

TEST(Engines, ALongKeyHoldsAnIterativeLaneButNotAPipelinedOne) {
  StatGroup stats;
  Engine iterative(&stats, "a", {.latency = 12});
  EXPECT_EQ(iterative.issue_aes(0, 2, 32).last, 32);
  EXPECT_EQ(iterative.busy_cycles(), 32U);
  Engine pipelined(&stats, "b", {.latency = 12, .pipelined = true});
  EXPECT_EQ(pipelined.issue_aes(0, 2, 32).last, 17);
}

TEST(Engines, OperationsIssuedTogetherTakeTheLanesInTurn) {
  std::mt19937 random(1);
  for (const std::size_t lanes : {1, 2, 3, 4}) {
    for (const bool pipelined : {false, true}) {
      StatGroup stats;
      Engine engine(&stats, "a", {.lanes = lanes, .latency = 7, .pipelined = pipelined});
      std::vector<Cycle> free_at(lanes);
      std::size_t issued = 0;
      Cycle queued = 0;
      for (Cycle now = 0; now < 5000; now += static_cast<Cycle>(random() % 40)) {
        // In a walk through a tree, a later operation may have its inputs sooner.
        const Cycle ready = now + static_cast<Cycle>(random() % 30);
        std::vector<Cycle> starts(1 + (random() % 9));
        for (Cycle& start : starts) {
          Cycle& lane = free_at[issued++ % lanes];
          start = std::max(ready, lane);
          lane = start + (pipelined ? 1 : 7);
          queued += start - ready;
        }
        const Engine::Results results = engine.issue(ready, starts.size());
        ASSERT_EQ(results.first, starts.front() + 7);
        ASSERT_EQ(results.last, std::ranges::max(starts) + 7);
      }
      EXPECT_EQ(engine.busy_cycles(), issued * (pipelined ? 1 : 7));
      EXPECT_EQ(dynamic_cast<const Counter&>(*stats.statistics().back()).value(),
                static_cast<std::uint64_t>(queued));
    }
  }
}

TEST(Engines, AnOperationStartsAndEndsOnClockEdges) {
  StatGroup stats;
  // At 40 MHz beside 100, cycle 101 lies before edge 41. Edges 51 and 61 lie in cycles 127 and 152.
  Engine slow(&stats, "a", {.latency = 10, .clock = {40, 100}});
  const Engine::Results results = slow.issue(101, 2);
  EXPECT_EQ(results.first, 128);
  EXPECT_EQ(results.last, 153);
  // Four products and two levels of adders take three edges at 300 MHz.
  Engine fast(&stats, "b", {.lanes = 4, .latency = 1, .clock = {300, 100}});
  EXPECT_EQ(fast.issue_and_sum(7, 4), 8);
  EXPECT_EQ(Engine(&stats, "c", {.lanes = 4}).issue_and_sum(7, 0), 7) << "a sum of nothing";
}

TEST(Engines, TheControllerGivesEachItsOwnClock) {
  EXPECT_EQ(first_word_with_engines("xts", {"aes.clock=50MHz"}), 64 + 24);
  EXPECT_EQ(first_word_with_engines("xts", {"aes.clock=400MHz"}), 64 + 3);
}

}  // namespace
}  // namespace sealsim::test
