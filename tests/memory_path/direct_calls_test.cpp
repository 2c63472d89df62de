// A link's first use is always a payload, so these look at its second. That both ways give the
// same cycles is checked on the random platforms of plain_memory_test.cpp.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <array>
#include <exception>
#include <functional>
#include <numeric>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "config/plugins.hpp"
#include "sealsim/burst.hpp"
#include "sealsim/model.hpp"
#include "sealsim/output_port.hpp"
#include "sealsim/short_cuts.hpp"
#include "support/bench.hpp"
#include "support/process.hpp"

namespace sealsim::test {
namespace {

std::function<void(const Request&, Response&)> on_second_transfer;

class Answerer final : public Model {
 public:
  using Params = ModelParams;
  Answerer(ModelContext& context, const Params& /*params*/) : Model(context) {}

  Response transport(const Request& request) override {
    Response response{Status::ok, request.at + 2, request.at + 5};
    if (++transfers_ == 2) on_second_transfer(request, response);
    return response;
  }

 private:
  int transfers_ = 0;
};

/// Looks at its memory before the platform is wired.
class Impatient final : public Model {
 public:
  struct Params : ModelParams {
    Link next{this, "next", required, "a memory"};
  };
  Impatient(ModelContext& context, const Params& params) : Model(context) {
    std::array<std::uint8_t, 4> bytes{};
    Target& next = context.connect(params.next);
    try {
      next.debug_transport({.data = bytes});
    } catch (const std::exception& error) {
      if (std::string_view(error.what()).find("not bound") != std::string_view::npos) ++refusals_;
    }
  }

 private:
  Counter refusals_{this, "refusals", "transfers that were refused as too early"};
};

class DirectCalls : public ::testing::TestWithParam<bool> {
 protected:
  static void SetUpTestSuite() {
    registry().add<Answerer>("answerer", "");
    registry().add<Impatient>("impatient", "");
  }
  void SetUp() override { short_cuts().direct_calls = GetParam(); }
};

INSTANTIATE_TEST_SUITE_P(OnAndOff, DirectCalls, ::testing::Bool());

TEST_P(DirectCalls, HandOverTheCallersOwnRequestOnlyWhenOn) {
  Bench bench{
      R"({"components": {"m": {"type": "script", "next": "odd"}, "odd": {"type": "answerer"}}})"};
  bench.scripts["m"] = [](Master& m) {
    const OutputPort port(m.port);
    std::array<std::uint8_t, 16> bytes{};
    const Request second{.data = bytes, .at = 100};
    const Request* seen = nullptr;
    on_second_transfer = [&](const Request& request, Response& /*response*/) { seen = &request; };
    port.transport({.data = bytes});
    EXPECT_EQ(port.transport(second).last_word, 105);
    EXPECT_NE(seen, nullptr);
    EXPECT_EQ(seen == &second, GetParam());
    EXPECT_EQ(port.transport({.at = 200}).status, Status::bus_error) << "an empty transfer";
  };
  simulate(bench);
}

TEST_P(DirectCalls, NameAModelThatAnswersWronglyWhateverIsInFrontOfIt) {
  const std::vector<std::pair<std::function<void(Response&)>, std::string>> faults{
      {[](Response& r) { r.first_word = 99; }, "its first word in cycle 99"},
      {[](Response& r) { r.waits.tag = -1; }, "a negative wait"},
      {[](Response& r) { r.word_offsets.assign(4, 4); }, "a word outside its burst"}};
  for (const char* front : {R"({"type": "bus", "targets": [{"to": "odd"}]})",
                            R"({"type": "cache", "hit_cycles": 0, "next": "odd"})",
                            R"({"type": "fixed_latency", "next": "odd"})"}) {
    Bench bench{
        R"({"components": {"m": {"type": "script", "next": "front"}, "odd": {"type": "answerer"}}})",
        {fmt::format("front={}", front)}};
    bench.scripts["m"] = [](Master& m) {
      m.read(0, 16, 0);
      m.read(0x40, 16, 100);
    };
    for (const auto& fault : faults) {
      on_second_transfer = [&](const Request& /*request*/, Response& r) { fault.first(r); };
      EXPECT_CONTAINS(input_error([&] { simulate(bench); }),
                      "odd answered a read of 0x40 in cycle 100 with " + fault.second);
    }
  }
}

TEST_P(DirectCalls, RefuseATransferBeforeThePlatformIsWired) {
  Bench bench{R"({"components": {"m": {"type": "script", "next": "early"},
      "early": {"type": "impatient", "next": "ram"}, "ram": {"type": "ssram"}}})"};
  bench.scripts["m"] = [](Master& /*m*/) {};
  EXPECT_EQ(simulate(bench).stat("early.refusals"), 1);
}

// A Burst keeps the times of up to 64 words in itself.
TEST(Burst, TimesShortAndLongBurstsAlike) {
  for (const std::size_t words : {3, 64, 65, 1024}) {
    std::vector<std::uint8_t> bytes(4 * words);
    const Request request{.data = bytes};
    Burst burst(request);
    burst.add(request.range(), [](Address byte) { return byte < 4 ? Cycle{10} : Cycle{20}; });
    Response response = std::move(burst).response();
    std::vector<Cycle> offsets(words);
    std::iota(offsets.begin() + 1, offsets.end(), 10);
    EXPECT_EQ(response.word_offsets, offsets);

    Burst even(request);
    even.add(request.range(), [](Address /*byte*/) { return Cycle{7}; });
    std::move(even).finish(response);
    EXPECT_EQ(response.last_word, 6 + static_cast<Cycle>(words));
    EXPECT_TRUE(response.word_offsets.empty());
  }
}

}  // namespace
}  // namespace sealsim::test
