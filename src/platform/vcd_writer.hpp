// A window of the run as a Value Change Dump (IEEE 1364), for viewers such as GTKWave.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "config/files.hpp"
#include "sealsim/observer.hpp"

namespace sealsim {

/// The window is kept in memory, because the file must name every signal before its first change.
inline constexpr Cycle max_vcd_cycles = 1'000'000;

class VcdWriter final : public Observer {
 public:
  struct Options {
    std::string path;
    /// Counted as in the event trace: from the reset of the counters, or else from power-on.
    Cycle first = 0;
    Cycle cycles = 0;
    std::uint64_t clock_hertz = 0;
  };

  /// Opens the file at once, so that a bad path is reported before the run.
  explicit VcdWriter(Options options);

  [[nodiscard]] bool wants_retirements() const override { return true; }
  void retired(const Retirement& instruction) override;
  void transferred(std::string_view bus, const Request& request, const Response& response) override;
  void busy(std::string_view track, Cycle first, Cycle last) override;
  void alarm_raised(const Alarm& alarm) override;
  void region_began(Cycle at) override;

  void finish();

 private:
  struct Span {
    Cycle first;
    Cycle last;
    std::uint64_t value;
  };
  struct Signal {
    bool is_word = false;  ///< A word is unknown between its spans, and a single bit is 0.
    std::vector<Span> spans;

    [[nodiscard]] unsigned bits() const;
  };
  /// A span of the signal "source.leaf", or of "source" alone.
  struct Postponed {
    std::string source;
    std::string_view leaf;
    Cycle first = 0;
    Cycle last = -1;
    std::optional<std::uint64_t> word;
  };

  [[nodiscard]] Cycle window_start() const { return origin_ + options_.first; }
  [[nodiscard]] Cycle window_end() const { return window_start() + options_.cycles; }
  /// `leaf` is a literal.
  void add(std::string_view source, std::string_view leaf, Cycle first, Cycle last,
           std::optional<std::uint64_t> word = std::nullopt);
  void write_header();

  Options options_;
  File output_;
  Cycle origin_ = 0;
  std::map<std::string, Signal> signals_;
  /// The latest spans beyond the window. A reset moves the window onto those still under way.
  std::vector<Postponed> postponed_;
  std::size_t postponed_count_ = 0;
};

}  // namespace sealsim
