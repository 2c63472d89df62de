#include "sealsim/short_cuts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include "api/words.hpp"
#include "sealsim/types.hpp"

namespace sealsim {
namespace {

constexpr const char* variable = "SEALSIM_SHORT_CUTS";

struct Switch {
  std::string_view name;
  bool ShortCuts::*member;
  bool value;
};

constexpr std::array<Switch, 5> switches{{
    {"no-fast-paths", &ShortCuts::fast_paths, false},
    {"no-translation", &ShortCuts::translation, false},
    {"no-direct-calls", &ShortCuts::direct_calls, false},
    {"no-run-ahead", &ShortCuts::run_ahead, false},
    {"eager-translation", &ShortCuts::eager_translation, true},
}};

[[noreturn]] void refuse(std::string_view word) {
  std::vector<std::string> names(switches.size());
  std::ranges::transform(switches, names.begin(), &Switch::name);
  throw InputError(
      fmt::format("{} has {}; {}", variable, in_quotes(word), expected_one_of(word, names)));
}

ShortCuts read_environment() {
  ShortCuts chosen;
  const char* const text = std::getenv(variable);
  std::istringstream list(text != nullptr ? text : "");
  for (std::string item; std::getline(list, item, ',');) {
    const std::string_view word = trim(item);
    if (word.empty()) continue;
    const auto* const found = std::ranges::find(switches, word, &Switch::name);
    if (found == switches.end()) refuse(word);
    chosen.*found->member = found->value;
  }
  return chosen;
}

}  // namespace

ShortCuts& short_cuts() {
  static ShortCuts chosen = read_environment();
  return chosen;
}

}  // namespace sealsim
