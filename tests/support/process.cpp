#include "support/process.hpp"

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <stdexcept>

#include "config/files.hpp"
#include "sealsim/types.hpp"

namespace sealsim::test {
namespace {

int fork_and_wait(const std::function<int()>& child) {
  std::fflush(nullptr);
  const pid_t pid = fork();
  if (pid < 0) throw std::runtime_error("cannot fork");
  if (pid == 0) {
    int status = EXIT_FAILURE;
    try {
      status = child();
    } catch (const std::exception& error) {
      std::fprintf(stderr, "the child threw: %s\n", error.what());
    }
    std::fflush(nullptr);
    _exit(status);
  }
  int status = 0;
  waitpid(pid, &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

}  // namespace

std::filesystem::path source_path(const std::string& relative) {
  // Through the build tree's link, so that no path is compiled in.
  return std::filesystem::canonical(data_folder() / "configs").parent_path() / relative;
}

std::filesystem::path build_path(const std::string& relative) {
  return library_folder().parent_path() / relative;
}

std::string read_text(const std::filesystem::path& path) { return read_file(path, 1_GiB); }

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

TempFolder::TempFolder() {
  std::string pattern = std::filesystem::temp_directory_path() / "sealsim-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot make " + pattern);
  root_ = pattern;
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(root_, ignored);
}

std::string TempFolder::write(const std::string& name, std::string_view content) const {
  const std::filesystem::path file = root_ / name;
  std::filesystem::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << content;
  return file;
}

Finished run_process(const std::vector<std::string>& command, const std::string& folder) {
  const TempFolder captured;
  const std::string out = captured.write("out", "");
  const std::string err = captured.write("err", "");
  const int status = fork_and_wait([&] {
    std::vector<std::string> words = command;
    std::vector<char*> argv;
    argv.reserve(words.size() + 1);
    for (std::string& word : words) argv.push_back(word.data());
    argv.push_back(nullptr);
    if (std::freopen(out.c_str(), "w", stdout) != nullptr &&
        std::freopen(err.c_str(), "w", stderr) != nullptr &&
        (folder.empty() || chdir(folder.c_str()) == 0)) {
      execvp(argv[0], argv.data());
    }
    std::perror(argv[0]);
    return 127;
  });
  return {status, read_text(out), read_text(err)};
}

Finished run_sealsim(std::vector<std::string> arguments, const std::string& folder) {
  arguments.insert(arguments.begin(), build_path("sealsim"));
  return run_process(arguments, folder);
}

std::string in_child(const std::function<std::string()>& body) {
  const TempFolder folder;
  const std::string answer = folder.write("answer", "");
  const testing::TestResult& result =
      *testing::UnitTest::GetInstance()->current_test_info()->result();
  const int failures_before = result.total_part_count();
  const int status = fork_and_wait([&] {
    folder.write("answer", body());
    return result.total_part_count() > failures_before ? EXIT_FAILURE : EXIT_SUCCESS;
  });
  EXPECT_EQ(status, 0) << "the forked part of the test failed";
  return read_text(answer);
}

std::string input_error(const std::function<void()>& body) {
  try {
    body();
  } catch (const InputError& error) {
    return error.what();
  }
  ADD_FAILURE() << "the input was accepted";
  return "";
}

}  // namespace sealsim::test
