#include <gtest/gtest.h>

#include <set>

#include "support/bench.hpp"

namespace sealsim::test {
namespace {

struct AddressLog final : Observer {
  std::vector<Address> addresses;
  void transferred(std::string_view /*bus*/, const Request& request,
                   const Response& /*response*/) override {
    addresses.push_back(request.address);
  }
};

constexpr const char* generator = R"({"components": {
  "dma": {"type": "traffic", "base": "0x100", "span": 64, "count": 6, "next": "bus"},
  "bus": {"type": "bus", "targets": [{"to": "ram"}]}, "ram": {"type": "ssram"}}})";

void expect_addresses(const std::vector<std::string>& set,
                      const std::function<void(const std::vector<Address>&)>& check) {
  AddressLog log;
  simulate(
      {.config = generator,
       .set = set,
       .options = {.observers = {&log}, .inspect = [&](Simulation&) { check(log.addresses); }}});
}

TEST(Traffic, WalksItsPatternInsideItsSpan) {
  expect_addresses({}, [](const auto& seen) {
    EXPECT_EQ(seen, (std::vector<Address>{0x100, 0x110, 0x120, 0x130, 0x100, 0x110}));
  });
  expect_addresses({"dma.pattern=strided", "dma.stride=24"}, [](const auto& seen) {
    EXPECT_EQ(seen, (std::vector<Address>{0x100, 0x118, 0x130, 0x100, 0x118, 0x130}));
  });
  expect_addresses({"dma.pattern=random", "dma.count=100"}, [](const auto& seen) {
    EXPECT_EQ(std::set(seen.begin(), seen.end()), (std::set<Address>{0x100, 0x110, 0x120, 0x130}));
    EXPECT_NE(seen, std::vector(seen.rbegin(), seen.rend()));
  });
}

TEST(Traffic, MeasuresLatencyAndThroughputAfterItsWarmUp) {
  const Outcome outcome = simulate({generator, {"dma.gap_cycles=4", "dma.warm_up=3"}});
  EXPECT_EQ(outcome.cycles, (6 * 6) + (5 * 4));
  EXPECT_EQ(outcome.stat("dma.read_first_word.max"), 2);
  EXPECT_EQ(outcome.stat("dma.read_last_word.mean"), 5);
  EXPECT_EQ(outcome.stat("bus.read_transfers"), 6);
  EXPECT_DOUBLE_EQ(outcome.stat("dma.throughput"), 6 * 128 * 1e8 / 56);
  EXPECT_NEAR(simulate({generator, {"dma.count=4000", "dma.write_share=0.25"}}).stat("ram.writes"),
              1000, 100);
}

}  // namespace
}  // namespace sealsim::test
