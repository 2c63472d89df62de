// Lets a master abort the rest of a burst, as a core does with the fetch of a line that it has
// branched away from. Supporting it is optional: if a model on the path does not derive from
// EarlyRelease, the burst runs to its end.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "sealsim/model.hpp"

namespace sealsim {

class EarlyRelease {
 public:
  struct Cut {
    Cycle planned_last_word = 0;  ///< The burst's original end, which identifies it.
    Cycle last_word = 0;
    Cycle now = 0;  ///< When the master gives up, which is before `last_word`.
  };

  EarlyRelease() = default;
  EarlyRelease(const EarlyRelease&) = delete;
  EarlyRelease& operator=(const EarlyRelease&) = delete;
  virtual ~EarlyRelease() = default;

  /// Null if the component cannot end a burst early.
  static EarlyRelease* of(const Simulation& simulation, std::string_view component) {
    return dynamic_cast<EarlyRelease*>(simulation.find(component));
  }

  /// Ends the latest transfer, a fetch, early. Returns false, and changes nothing, if it is too
  /// late for that or something further on cannot.
  virtual bool release_early(const Cut& cut) = 0;
};

/// Remembers the latest fetch, whose whole burst was added to the statistics. If the burst is then
/// cut short, this subtracts the bytes and cycles that never happened.
class CountedBurst {
 public:
  void note(const Request& request, const Response& response) {
    if (request.kind != AccessKind::fetch) return;
    note(request, response.first_word, response.last_word);
    // Most bursts come at an even pace, and have no offsets to copy.
    if (!response.word_offsets.empty()) response_.word_offsets = response.word_offsets;
  }
  /// For a burst whose words come at an even pace.
  void note(const Request& request, Cycle first_word, Cycle last_word) {
    if (request.kind != AccessKind::fetch) [[likely]]
      return;
    response_.first_word = first_word;
    response_.last_word = last_word;
    response_.word_offsets.clear();
    words_ = request.words(request.word_bytes);
    word_bytes_ = request.word_bytes;
  }

  void take_back_bytes(const EarlyRelease::Cut& cut, Counter& bytes) const {
    Cycle arrived = 1;
    while (arrived < words_ && response_.word(arrived, words_) <= cut.last_word) ++arrived;
    take_back(bytes, (words_ - arrived) * word_bytes_);
  }
  static void take_back_cycles(const EarlyRelease::Cut& cut, Counter& cycles) {
    take_back(cycles, cut.planned_last_word - cut.last_word);
  }

 private:
  /// The counter may have been reset since.
  static void take_back(Counter& counter, std::int64_t amount) {
    counter += -std::min(amount, static_cast<std::int64_t>(counter.value()));
  }

  Response response_;
  Cycle words_ = 1;
  std::uint32_t word_bytes_ = 1;
};

}  // namespace sealsim
