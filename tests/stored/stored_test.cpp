// Files as users have stored them with format version 1. Every later release has to open them, so
// they are never edited.
#include <gtest/gtest.h>

#include "support/process.hpp"

namespace sealsim::test {
namespace {

std::string stored(const std::string& name) { return source_path("tests/stored/v1/" + name); }

TEST(Stored, ResolvedConfigsRunAndStudyFilesAreAccepted) {
  const std::vector<std::vector<std::string>> commands{
      {"run", stored("zhang2021.json"), "crc"},
      {"run", stored("riscv64.json"), "crc"},
      {"sweep", stored("sweep.json"), "--dry-run"},
      {"attack", stored("campaign.json"), "--dry-run"}};
  for (const auto& command : commands) {
    const Finished finished = run_sealsim(command);
    EXPECT_EQ(finished.status, 0) << finished.err;
  }
}

TEST(Stored, StudiesAreReportedWithTheirOwnFigures) {
  for (const auto& [kind, figure] :
       {std::pair{"sweep", "4.92"}, {"attack", "1/1"}, {"reproduce", "92.6"}}) {
    const TempFolder folder;
    std::filesystem::copy(stored(kind), folder.path());
    const Finished finished = run_sealsim({"report", folder.path()});
    EXPECT_EQ(finished.status, 0) << finished.err;
    EXPECT_CONTAINS(finished.out, figure);
  }
}

}  // namespace
}  // namespace sealsim::test
