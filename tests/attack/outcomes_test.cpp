// How a trial is judged, and what its findings say.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include "attack/scripted_trial.hpp"
#include "campaign/verdict.hpp"

namespace sealsim::test {
namespace {

using namespace scripted;

TEST(Outcomes, TrialsThatNeverTestTheSchemeAreToldApart) {
  const auto outcome = [](const std::string& attack) { return Trial("gcm", attack).outcome; };
  EXPECT_EQ(outcome(R"("type": "spoof", "target": "counter")"), "not-applicable");
  EXPECT_EQ(outcome(R"("type": "replay", "with": "tree")"), "not-applicable");
  EXPECT_EQ(outcome(R"("type": "spoof", "trigger": {"cycle": 9000000})"), "not-triggered");
  EXPECT_EQ(outcome(R"("type": "replay", "at": "0x8000")"), "not-triggered");
  EXPECT_EQ(outcome(R"("type": "spoof", "mask": "00")"), "no-change");
  EXPECT_EQ(outcome(R"("type": "spoof", "at": "0x3000")"), "never-read");
  // The first write replaces it.
  EXPECT_EQ(outcome(R"("type": "spoof", "trigger": {"cycle": 0})"), "never-read");
}

TEST(Outcomes, AForgedTagThatOnlySharesALineWasNeverRead) {
  const std::string spoof = R"("type": "spoof", "target": "tag", "at": "0x2040")";
  const Settings cached{"secure.scheme.tags=cached"};
  const Trial unused(
      "zhang2021", spoof, [](Master& master) { get(master, unit); }, cached);
  EXPECT_NE(unused.finding("judge.fetched_cycle"), "");
  EXPECT_EQ(unused.outcome, "never-read");
  EXPECT_EQ(Trial(
                "zhang2021", spoof, [](Master& master) { get(master, unit, 128); }, cached)
                .outcome,
            "detected");
}

TEST(Outcomes, AnAcceptedForgeryIsAMissThoughTheAnswerIsRight) {
  const Script reads_one_word = [](Master& master) { get(master, unit, 4); };
  const char* const next_block = R"("type": "spoof", "at": "0x2010")";
  EXPECT_EQ(Trial("aes-direct", next_block, reads_one_word).outcome, "missed-benign");
  // XTS fetches only the block that is asked for.
  EXPECT_EQ(Trial("xts", next_block, reads_one_word).outcome, "never-read");
}

TEST(Outcomes, AForgeryThatOnlyAPrefetchReadIsDropped) {
  const Script prefetches = [](Master& master) {
    master.bytes.resize(64);
    master.transport({.address = unit, .data = master.bytes, .at = 100, .is_prefetch = true});
  };
  for (const std::string target : {"data", "tag", "counter", "tree"}) {
    const std::string spoof =
        R"("type": "spoof", "trigger": {}, "at": "0x2000", "target": ")" + target + '"';
    EXPECT_EQ(Trial("sgx", spoof, prefetches).outcome, "dropped") << target;
  }
  EXPECT_EQ(Trial("xts", R"("type": "spoof", "trigger": {})", prefetches).outcome, "missed-benign");
}

TEST(Outcomes, AnAlarmIsLateOnlyIfBadBytesWereReleased) {
  const auto outcome = [](const std::string& attack, const std::string& setting) {
    return Trial("zhang2021-hardened", attack, write_twice_and_read, {"secure.scheme." + setting})
        .outcome;
  };
  const std::string data = R"("type": "spoof")";
  const std::string tag = R"("type": "spoof", "target": "tag")";
  EXPECT_EQ(outcome(data, "release=after-check"), "detected");
  EXPECT_EQ(outcome(data, "release=before-check"), "detected-late");
  EXPECT_EQ(outcome(data, "on_alarm=log"), "detected-late");
  EXPECT_EQ(outcome(tag, "release=before-check"), "detected");
}

TEST(Outcomes, WordByWordIsLateOnlyIfAnEarlierForgedWordPassed) {
  // The memory is slower than the pad, so that words are checked as they come.
  const auto outcome = [](const std::string& mask) {
    return Trial("otp-crc8", fmt::format(R"("type": "spoof", "mask": "{}")", mask),
                 write_twice_and_read, {"memory.first_word_cycles=20"})
        .outcome;
  };
  EXPECT_EQ(outcome("00000000 00000000 01"), "detected");
  EXPECT_EQ(outcome("00000107 00000000 01"), "detected-late");
}

TEST(Outcomes, AnEarlyReleaseIsInTimeIfTheBadWordComesAfterTheAlarm) {
  // The check ends in cycle 24, and the words leave from cycle 16 to 31.
  const auto used = [](const std::string& at) {
    return Trial("zhang2021", fmt::format(R"("type": "spoof", "mask": "01", "at": "{}")", at),
                 write_twice_and_read, {"secure.scheme.release=before-check"})
        .outcome;
  };
  EXPECT_EQ(used("0x2000"), "detected-late");
  EXPECT_EQ(used("0x203c"), "detected");
}

TEST(Findings, TellForgeriesApartAndGiveTheProgramsAddress) {
  const auto spoof = [](const std::string& keys, const Settings& set = {}) {
    return Trial("none", R"("type": "spoof", )" + keys, write_twice_and_read, set);
  };
  // zlib's CRC-32 of 00 00 00 00 00 00 20 00 ff.
  EXPECT_EQ(spoof(R"("bytes": "ff")").finding("attacker.forged_crc32"), "f346bdc3");
  EXPECT_EQ(spoof(R"("mask": "00")").finding("attacker.forged_crc32"), "");

  const Trial moved =
      spoof(R"("mask": "01", "at": "0x2016")", {"cpu.next=bus", R"(bus={"type": "bus", "targets": [
                                {"base": "0x1000", "offset": "0x5000", "to": "secure"}]})"});
  EXPECT_EQ(moved.finding("attacker.address"), "0x6010");
  EXPECT_EQ(moved.finding("attacker.program_address"), "0x2016");
}

TEST(Outcomes, ACrashIsNoDetectionAndAnUnprovokedAlarmIsOurFault) {
  const std::string exits = R"({"stop": "exit", "exit_code": 0, "total_cycles": 9, "stats": {}})";
  const auto outcome = [&](const std::string& ending, bool tested, const std::string& clean) {
    const std::string json = fmt::format(
        R"({{{}, "stats": {{}}, "findings": {{"judge": {{"tested": {}}}}}}})", ending, tested);
    return name_of(classify(record_of(clean), record_of(json)).outcome);
  };
  const std::string alarms = R"("stop": "alarm", "alarms": [{"reason": "x"}])";
  EXPECT_EQ(outcome(R"("stop": "fault")", true, exits), "missed-crash");
  EXPECT_EQ(outcome(R"("stop": "limit")", true, exits), "missed-hang");
  EXPECT_EQ(outcome(R"("stop": "exit", "exit_code": 1)", true, exits), "missed-corrupt");
  EXPECT_EQ(outcome(R"("stop": "exit", "exit_code": 0, "total_cycles": 10)", false, exits),
            "error");
  EXPECT_EQ(outcome(alarms, false, exits), "false-alarm");
  EXPECT_EQ(outcome(alarms, true, "{" + alarms + R"(, "stats": {}})"), "false-alarm");
  EXPECT_EQ(outcome(alarms, true, R"({"stop": "error", "message": "x"})"), "error");
}

TEST(Outcomes, OutputThatDiffersIsCorruption) {
  const Script prints = [](Master& master) {
    master.read(unit, 1, late + 1);
    master.simulation.print(master.bytes[0] == 0 ? "yes" : "no!");
  };
  EXPECT_EQ(Trial("none", R"("type": "spoof", "mask": "01")", prints).outcome, "missed-corrupt");
}

}  // namespace
}  // namespace sealsim::test
