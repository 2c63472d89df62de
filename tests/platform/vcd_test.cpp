// Waveforms as GTKWave reads them: each file goes through its converters before it is looked at.
#include <gtest/gtest.h>

#include <cstdint>
#include <map>
#include <set>
#include <sstream>

#include "support/process.hpp"

namespace sealsim::test {
namespace {

/// A signal's value in each cycle in which it is neither 0 nor unknown.
using Wave = std::map<long, std::uint64_t>;

/// By dotted name, sampled at the falling edges of a 100 MHz clock.
std::map<std::string, Wave> sample(const std::string& vcd) {
  constexpr long period = 10'000;
  std::map<std::string, Wave> waves;
  std::map<std::string, std::string> names;
  std::map<std::string, std::uint64_t> values;
  std::string scope;
  std::istringstream words(vcd.substr(vcd.find("$scope")));
  for (std::string word, other; words >> word;) {
    if (word == "$scope") {
      words >> other >> other;
      scope += other + ".";
    } else if (word == "$upscope") {
      scope.erase(scope.rfind('.', scope.size() - 2) + 1);
    } else if (word == "$var") {
      words >> other >> other >> word >> other;
      names[word] = scope + other;
    } else if (word[0] == 'b') {
      words >> other;
      values[names.at(other)] = word[1] == 'x' ? 0 : std::stoull(word.substr(1), nullptr, 2);
    } else if (word[0] == '0' || word[0] == '1') {
      values[names.at(word.substr(1))] = word[0] == '1' ? 1 : 0;
    } else if (word[0] == '#' && std::stol(word.substr(1)) % period != 0) {
      for (const auto& [name, value] : values) {
        if (value != 0) waves[name][std::stol(word.substr(1)) / period] = value;
      }
    }
  }
  return waves;
}

std::set<long> cycles_of(const Wave& wave) {
  std::set<long> cycles;
  for (const auto& [cycle, value] : wave) cycles.insert(cycle);
  return cycles;
}

class Vcd : public testing::Test {
 protected:
  [[nodiscard]] std::map<std::string, Wave> record(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), {"run", "--vcd", "run.vcd"});
    const Finished finished = run_sealsim(arguments, folder.path());
    EXPECT_NE(finished.status, 2) << finished.err;
    const Finished converted = run_process({"vcd2fst", "run.vcd", "run.fst"}, folder.path());
    EXPECT_EQ(converted.status, 0);
    EXPECT_EQ(converted.out + converted.err, "");
    return sample(run_process({"fst2vcd", "run.fst"}, folder.path()).out);
  }

  TempFolder folder;
};

TEST_F(Vcd, ShowsThePadOverlappingItsRead) {
  folder.write("t.din", "0 1000\n");
  auto waves = record({"traces/din", "--set", "cpu.file=t.din"});
  // Sixteen words from cycle 2 on, while four timestamps and then twelve cycles of AES go by.
  const std::set<long> read = cycles_of(waves["soc.secure.to_memory.read"]);
  ASSERT_EQ(read.size(), 18);
  EXPECT_EQ(*read.begin(), 0);
  ASSERT_EQ(waves["soc.secure.aes.lane3"].size(), 12);
  EXPECT_LT(waves["soc.secure.aes.lane3"].rbegin()->first, 17);
  EXPECT_EQ(waves["soc.dcache.miss"], waves["soc.bus.read"]);
  EXPECT_EQ(waves["soc.bus.address"][0], 0x1000);

  waves =
      record({"traces/din", "--set", "cpu.file=t.din", "--vcd-from", "16", "--vcd-cycles", "3"});
  EXPECT_EQ(cycles_of(waves["soc.secure.to_memory.read"]), (std::set<long>{16, 17}));
  EXPECT_EQ(cycles_of(waves["soc.bus.read"]), (std::set<long>{16, 17, 18}));
}

TEST_F(Vcd, AgreesWithTheEventTraceFromTheCycleOfTheReset) {
  for (const char* platform : {"zhang2021", "riscv64"}) {
    auto waves = record({platform, "crc", "--vcd-cycles", "300", "--trace", "run.txt"});
    Wave retired;
    std::istringstream lines(read_text(folder.path("run.txt")));
    long cycle = 0;
    for (std::string what, rest; lines >> std::dec >> cycle >> what && cycle < 300;) {
      std::uint64_t address = 0;
      std::getline(lines >> std::hex >> address, rest);
      if (what == "retire") {
        retired[cycle] = address;
      } else {
        EXPECT_EQ(waves["soc.bus." + what][cycle], 1) << platform << " " << cycle;
        EXPECT_EQ(waves["soc.bus.address"][cycle], address) << platform << " " << cycle;
      }
    }
    EXPECT_TRUE(retired.contains(0));
    EXPECT_EQ(waves["soc.retired_pc"], retired) << platform;
  }
}

TEST_F(Vcd, ShowsABurstThatIsUnderWayAtTheReset) {
  // The last load has its word in cycle 11, and the rest of its line follows until 14.
  folder.write("t.din", "0 1000\n0 100c\n0 100c\n0 100c\n0 100c\n0 2000\n0 1000\n");
  auto waves = record({"traces/din", "--set", "cpu.file=t.din", "--set", "cpu.warm_up=6", "--set",
                       "secure.scheme=none", "--set", "dcache.fill_bytes=16", "--vcd-cycles", "5"});
  EXPECT_EQ(cycles_of(waves["soc.bus.read"]), (std::set<long>{0, 1, 2, 3}));
}

TEST_F(Vcd, KeepsAllOfAWideAddress) {
  folder.write("wide.json", R"({"components": {"memory": {"type": "ssram", "size": "64GiB"},
    "dma": {"type": "traffic", "base": "0x800000010", "count": 1, "next": "memory"}}})");
  EXPECT_EQ(record({"wide.json"})["soc.dma.to_memory.address"][0], 0x800000010);
}

}  // namespace
}  // namespace sealsim::test
