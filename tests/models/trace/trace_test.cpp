#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "cpu/trace/trace_format.hpp"
#include "support/bench.hpp"
#include "support/process.hpp"

namespace sealsim::test {
namespace {

using enum TraceRecord::Operation;

TEST(TraceFormat, ReadsEachFormatsLines) {
  const auto is = [](TraceFormat format, const char* line, std::optional<TraceRecord> expected) {
    EXPECT_TRUE(parse_trace_line(format, line, 8) == expected) << line;
  };
  is(TraceFormat::din, "0 1003", {{read, 0x1000, 4}});
  is(TraceFormat::din, "1 0X10 ignored words\r", {{write, 0x10, 4}});
  is(TraceFormat::din, "2\t400100", {{fetch, 0x400100, 4}});
  is(TraceFormat::din, "3 8", {{read, 8, 4}});
  is(TraceFormat::din, "4 8", {{copy_back, 8, 4}});
  is(TraceFormat::din, "5 8", {{invalidate, 8, 4}});
  is(TraceFormat::din, " \r", {});
  is(TraceFormat::dinero_extended, "w 1001 10", {{write, 0x1001, 16}});
  is(TraceFormat::dinero_extended, "I ABC 2", {{fetch, 0xabc, 2}});
  is(TraceFormat::dinero_extended, "c 0 0", {{copy_back, 0, 0}});
  is(TraceFormat::lackey, "I  00400100,3", {{fetch, 0x400100, 3}});
  is(TraceFormat::lackey, " L 1ffefffd48,10", {{read, 0x1ffefffd48, 10}});
  is(TraceFormat::lackey, " s 10,8", {{write, 0x10, 8}});
  is(TraceFormat::lackey, " M ffffffffff600000,4", {{modify, 0xffffffffff600000, 4}});
  is(TraceFormat::lackey, "==77== Lackey, an example Valgrind tool", {});
  is(TraceFormat::ramulator, "0x1004 R", {{read, 0x1000, 8}});
  is(TraceFormat::ramulator, "1000 w", {{write, 0x1000, 8}});
  is(TraceFormat::ramulator, "LD 0x1000", {{read, 0x1000, 8}});
  is(TraceFormat::ramulator, "st 4096", {{write, 0x1000, 8}});
}

constexpr const char* platform = R"({"components": {
  "cpu": {"type": "trace", "format": "din", "fetch": "icache", "data": "dcache"},
  "icache": {"type": "cache", "hit_cycles": 0, "next": "ram"},
  "dcache": {"type": "cache", "hit_cycles": 0, "next": "ram"},
  "ram": {"type": "ssram"}}})";

class Trace : public testing::Test {
 protected:
  Outcome play(std::string_view text, std::vector<std::string> set = {}) {
    set.push_back("cpu.file=" + folder.write("trace", text));
    return simulate({platform, set});
  }
  std::string refusal(std::string_view text, const std::string& format) {
    folder.write("trace", text);
    const Finished finished = run_sealsim(
        {"run", config, "--set", "cpu.file=trace", "--set", "cpu.format=" + format}, folder.path());
    EXPECT_EQ(finished.status, 2);
    return finished.err;
  }

  TempFolder folder;
  std::string config = folder.write("config.json", platform);
};

TEST_F(Trace, AHitTakesOneCycleAndAMissWaitsForMemory) {
  const Outcome outcome = play("2 0\n0 4000\n2 4\n1 4004\n1 4008");
  // The fetch's word comes in cycle 2. The load waits for that line to end, and gets its word in 8.
  // The stores wait for the rest of their line, in 11, and then take a cycle each.
  EXPECT_EQ(outcome.cycles, 13);
  EXPECT_EQ(outcome.instructions, 2);
  EXPECT_EQ(outcome.stat("cpu.loads"), 1);
  EXPECT_EQ(outcome.stat("cpu.stores"), 2);
  EXPECT_EQ(outcome.stall("base"), 5);
  EXPECT_TRUE(outcome.succeeded());
}

TEST_F(Trace, IsTheSameHoweverItWasSaved) {
  const std::string clean = play("0 a0\n1 2000\n2 c\n").json;
  EXPECT_EQ(play("\xef\xbb\xbf"
                 "0 A0\r\n\r\n# note\r\n1 0x2000\r\n2 C")
                .json,
            clean);
  folder.write("plain", "0 a0\n1 2000\n2 c\n");
  const std::string zipped = run_process({"gzip", "-c", folder.path("plain")}).out;
  EXPECT_EQ(play(zipped).json, clean);
  EXPECT_CONTAINS(refusal(zipped.substr(0, zipped.size() - 9), "din"), "unexpected end of file");
}

TEST_F(Trace, StreamsFromAPipe) {
  const Finished finished = run_process(
      {"sh", "-c", R"(yes '0 10' | head -n 100000 | "$0" run "$1" --set cpu.file=- --json -)",
       build_path("sealsim"), config});
  EXPECT_CONTAINS(finished.out, R"("cpu.loads": 100000)");
}

TEST_F(Trace, CopiesBackAndInvalidates) {
  EXPECT_EQ(play("1 0\n4 0\n0 0\n").stat("ram.writes"), 1);
  EXPECT_EQ(play("1 0\n4 0\n0 0\n").stat("dcache.read_misses"), 0);
  EXPECT_EQ(play("1 0\n5 0\n0 0\n").stat("dcache.read_misses"), 1);
  EXPECT_EQ(play("w 0 4\nw 100 4\nc 0 0\n", {"cpu.format=dinero-extended"}).stat("ram.writes"), 2);
}

TEST_F(Trace, NamesTheLineTheTokenAndWhatWasExpected) {
  EXPECT_CONTAINS(refusal("0 10\n\n7 10\n", "din"), "trace:3: found \"7\": expected 0 (read)");
  EXPECT_CONTAINS(refusal("0 10g\n", "din"), "trace:1: found \"10g\": expected a hex address");
  EXPECT_CONTAINS(refusal("0 10000000000000000\n", "din"), "of at most 64 bits");
  EXPECT_CONTAINS(refusal("r 10\n", "dinero-extended"),
                  "found the end of the line: expected a hex size");
  EXPECT_CONTAINS(refusal(" L 10,0\n", "lackey"), "found \"0\": expected a decimal size");
  EXPECT_CONTAINS(refusal("0x10 X\n", "ramulator"), "found \"X\": expected R or W");
  EXPECT_CONTAINS(refusal("3 20734016\n", "ramulator"), "expected R or W");
  EXPECT_CONTAINS(refusal(std::string(70'000, '0'), "din"), "trace:1: the line is too long");
  EXPECT_CONTAINS(refusal("\n", "din"), "the trace ends after 0 records");
  EXPECT_CONTAINS(refusal("0 7fff00001000\n", "din"), "cpu.fold=first-touch or modulo");
}

TEST_F(Trace, LinesThatEndInABareCrAreRefusedAndNotLost) {
  for (const auto& [format, text] : {std::pair{"din", "0 10\r0 20\r"},
                                     {"din", "# note\r0 10\n0 20\n"},
                                     {"dinero-extended", "r 10 4\rw 20 4"},
                                     {"lackey", "==1== Lackey\r L 10,4\r"},
                                     {"ramulator", "LD 16\rST 32\r"}}) {
    EXPECT_CONTAINS(refusal(text, format), "trace:1: found a CR inside the line");
  }
  EXPECT_EQ(play("0 10 a\r\n#\r\n0 20 note \r\r\n").stat("cpu.loads"), 2);
}

TEST_F(Trace, ACycleLimitCutsOnlyTheStallThatItFallsIn) {
  // The store ends in cycle 103 and the hit in 104. The last load would wait until 205.
  const Outcome outcome =
      play("1 0\n0 0\n0 1000\n", {"ram.first_word_cycles=100", "max_cycles=150"});
  EXPECT_EQ(outcome.stall("base"), 2);
  EXPECT_EQ(outcome.stall("data"), 148);
}

TEST_F(Trace, FoldsOnlyWholePages) {
  for (const char* setting : {"cpu.fold_size=6KiB", "cpu.fold_base=2"}) {
    EXPECT_CONTAINS(input_error([&] {
                      play("0 0\n", {"cpu.fold=modulo", setting});
                    }),
                    "expected a multiple of 4KiB");
  }
}

TEST_F(Trace, ModuloAliasesPagesAndFirstTouchKeepsThemApart) {
  const char* far_apart = "0 7f0000000010\n0 7e0000000010\n";
  EXPECT_EQ(play(far_apart, {"cpu.fold=modulo"}).stat("dcache.read_misses"), 1);
  EXPECT_EQ(play(far_apart, {"cpu.fold=first-touch"}).stat("dcache.read_misses"), 2);
}

TEST_F(Trace, TakesACoresPlaceUnderEveryScheme) {
  const std::string file = folder.write("t", " S 7ff000a8,8\n L 1ff000a8,8\n L 7ff000a8,8\n");
  for (const std::string& scheme : shipped_documents("schemes")) {
    const Outcome outcome = simulate(
        {"traces/lackey", {"cpu.file=" + file, "cpu.fold=modulo", "secure.scheme=" + scheme}});
    EXPECT_TRUE(outcome.succeeded()) << scheme;
    EXPECT_EQ(outcome.stat("cpu.loads"), 2);
  }
}

TEST_F(Trace, PlaysValgrindsRealOutput) {
  const std::string log = folder.path("true.log");
  ASSERT_EQ(
      run_process({"valgrind", "--tool=lackey", "--trace-mem=yes", "--log-file=" + log, "true"})
          .status,
      0);
  std::map<char, double> count;
  std::istringstream lines(read_text(log));
  for (std::string line; std::getline(lines, line);) ++count[line[0] == ' ' ? line[1] : line[0]];
  ASSERT_GT(count['M'], 0);

  const Outcome outcome =
      simulate({platform, {"cpu.file=" + log, "cpu.format=lackey", "cpu.fold=first-touch"}});
  EXPECT_EQ(outcome.instructions, count['I']);
  EXPECT_EQ(outcome.stat("cpu.loads"), count['L'] + count['M']);
  EXPECT_EQ(outcome.stat("cpu.stores"), count['S'] + count['M']);
}

}  // namespace
}  // namespace sealsim::test
