// A memory that declares a steady pace, and the transfers that the model in front makes inline.
#include "sealsim/memory_array.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <span>
#include <vector>

#include "config/plugins.hpp"
#include "sealsim/model.hpp"
#include "sealsim/short_cuts.hpp"
#include "support/bench.hpp"

namespace sealsim::test {
namespace {

constexpr std::uint64_t memory_bytes = 5000;
constexpr Cycle first_word_cycles = 3;
constexpr Cycle next_word_cycles = 2;

/// Its pace is steady only for words of up to four bytes. A wider one takes a cycle more.
class UsersMemory final : public Model, public MemoryArray {
 public:
  struct Params : ModelParams {
    [[nodiscard]] std::vector<Window> windows(const Wiring& /*wiring*/) const override {
      return {{{0, 8_KiB}}};
    }
  };
  UsersMemory(ModelContext& context, const Params& /*params*/)
      : Model(context), MemoryArray(this, memory_bytes, 0) {
    declare_steady({first_word_cycles, next_word_cycles, 4});
  }

  Response transport(const Request& request) override {
    ++calls_;
    if (!holds(request.range())) return Response::error(request);
    const Cycle start = std::max(request.at, free_at());
    const Cycle first = start + first_word_cycles + (request.word_bytes > 4 ? 1 : 0);
    const Cycle last = first + ((request.words(request.word_bytes) - 1) * next_word_cycles);
    Response response{Status::ok, first, last};
    carry_out(request, start, response);
    return response;
  }

 private:
  Counter calls_{this, "calls", "calls of transport"};
};

class SteadyArray : public ::testing::TestWithParam<bool> {
 protected:
  static void SetUpTestSuite() { registry().add<UsersMemory>("users_memory", ""); }
  void SetUp() override { short_cuts().direct_calls = GetParam(); }
  void TearDown() override { short_cuts().direct_calls = true; }

  static Outcome run(const Script& script) {
    return simulate({R"({"components": {"m": {"type": "script", "next": "front"},
        "front": {"type": "fixed_latency", "next": "ram"}, "ram": {"type": "users_memory"}}})",
                     {},
                     "",
                     {{"m", script}}});
  }
};

INSTANTIATE_TEST_SUITE_P(InlineOrCalled, SteadyArray, ::testing::Bool());

TEST_P(SteadyArray, KeepsItsPaceItsBytesAndItsStatistics) {
  constexpr int transfers = 400;
  const Outcome outcome = run([](Master& m) {
    std::mt19937 random(1);
    std::vector<std::uint8_t> plain(memory_bytes);
    Cycle at = 0;
    Cycle free = 0;
    std::uint64_t busy = 0;
    for (int count = 0; count < transfers; ++count) {
      const std::size_t size = count % 2 == 0 ? 8U << (random() % 4) : 1 + (random() % 70);
      const Address address = random() % (memory_bytes - size + 1);
      const std::span held = std::span(plain).subspan(address, size);
      const bool writes = count % 4 < 2;
      if (writes) std::ranges::generate(held, [&] { return random(); });
      at += static_cast<Cycle>(random() % 40);
      const Response response =
          writes ? m.write(address, {held.begin(), held.end()}, at) : m.read(address, size, at);

      const auto words = static_cast<Cycle>(((address + size + 3) / 4) - (address / 4));
      const Cycle start = std::max(at, free);
      free = start + first_word_cycles + ((words - 1) * next_word_cycles) + 1;
      busy += static_cast<std::uint64_t>(free - start);
      ASSERT_EQ(response.first_word, start + first_word_cycles);
      ASSERT_EQ(response.last_word, free - 1);
      ASSERT_TRUE(writes || std::ranges::equal(m.bytes, held));
    }
    m.simulation.report(busy);
  });
  EXPECT_EQ(outcome.stat("ram.reads"), transfers / 2);
  EXPECT_EQ(outcome.stat("ram.writes"), transfers / 2);
  EXPECT_EQ(outcome.stat("ram.busy_cycles"), outcome.reports.at(0));
  // A link finds its far end during its first transfer.
  EXPECT_EQ(outcome.stat("ram.calls"), GetParam() ? 1 : transfers);
}

TEST_P(SteadyArray, IsCalledForWhatItsPaceDoesNotCover) {
  const Outcome outcome = run([](Master& m) {
    m.read(0, 4, 0);
    EXPECT_TRUE(m.read(memory_bytes - 8, 8, 100).ok());
    EXPECT_EQ(m.read(memory_bytes - 7, 8, 200).status, Status::bus_error);
    EXPECT_EQ(m.read(memory_bytes, 1, 300).status, Status::bus_error);
    std::vector<std::uint8_t> bytes(16);
    EXPECT_EQ(m.transport({.data = bytes, .at = 400, .word_bytes = 8}).first_word,
              400 + first_word_cycles + 1);
  });
  EXPECT_EQ(outcome.stat("ram.calls"), GetParam() ? 4 : 5);
}

}  // namespace
}  // namespace sealsim::test
