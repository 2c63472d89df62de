// What every memory has, whatever its timing: sparse contents, bounds, the cycles for which it is
// busy, and statistics.
//
// A protected miss can make twenty transfers, and calling a memory model for one costs three times
// as much as the transfer itself. So a memory whose timing is simple can say so here, and the model
// in front then serves those transfers inline, with the same cycles, statistics and bytes.
#pragma once

#include <algorithm>
#include <cstdint>

#include "sealsim/early_release.hpp"
#include "sealsim/output_port.hpp"
#include "sealsim/running.hpp"
#include "sealsim/sparse_bytes.hpp"
#include "sealsim/stats.hpp"

namespace sealsim {

/// When the words of a burst arrive, if they come at an even pace.
struct BurstTimes {
  Cycle first_word = 0;
  Cycle last_word = 0;
  Cycle next_word = 0;  ///< From each to the next.

  [[nodiscard]] Response response() const { return {Status::ok, first_word, last_word}; }
};

class MemoryArray {
 public:
  /// The timing of a memory that takes one transfer at a time, with the same wait for each.
  struct SteadyPace {
    Cycle first_word = 0;  ///< From when it turns to a request.
    Cycle next_word = 0;
    std::uint64_t widest_word = 0;  ///< It holds only for words of up to so many bytes.
  };

  /// The memory behind `port`, if serve_steadily() can stand in for sending `request` there.
  [[nodiscard]] static MemoryArray* steady_behind(const OutputPort& port, const Request& request) {
    MemoryArray* const memory = port.memory();
    if (memory != nullptr && memory->is_steady(request)) [[likely]]
      return memory;
    return nullptr;
  }
  [[gnu::always_inline]] BurstTimes serve_steadily(const Request& request) {
    running_now.cycle = request.at;
    const Cycle start = std::max(request.at, idle_);
    const Cycle first = start + pace_.first_word;
    const Cycle last = first + ((request.words(request.word_bytes) - 1) * pace_.next_word);
    busy_cycles_ += last + 1 - start;
    free_ = idle_ = last + 1;
    latest_burst_.note(request, first, last);
    move_bytes(request);
    return {first, last, pace_.next_word};
  }

 protected:
  /// Bytes never written read as `blank`.
  MemoryArray(StatGroup* stats, std::uint64_t size, std::uint8_t blank)
      : size_(size),
        contents_(blank),
        reads_(stats, "reads", "read transfers"),
        writes_(stats, "writes", "write transfers"),
        bytes_read_(stats, "bytes_read", "bytes read", "bytes"),
        bytes_written_(stats, "bytes_written", "bytes written", "bytes"),
        busy_cycles_(stats, "busy_cycles", "time spent on transfers", "cycles") {}

  /// The model in front may then serve transfers without calling this model's transport(). That
  /// must therefore keep to `pace`, and do nothing for them but call carry_out().
  void declare_steady(SteadyPace pace) { pace_ = pace; }

  [[nodiscard]] bool holds(AddressRange range) const {
    return AddressRange{0, size_}.contains(range);
  }
  [[nodiscard]] SparseBytes& contents() { return contents_; }
  [[nodiscard]] const SparseBytes& contents() const { return contents_; }
  /// When it takes the next request.
  [[nodiscard]] Cycle free_at() const { return free_; }
  /// The first cycle after the latest transfer's last word.
  [[nodiscard]] Cycle idle_at() const { return idle_; }

  /// Carries out a request that it holds. The model turned to it in cycle `start`.
  void carry_out(const Request& request, Cycle start, const Response& response) {
    busy_cycles_ += response.last_word + 1 - std::max(start, idle_);
    idle_ = response.last_word + 1;
    free_ = response.accepts_at();
    latest_burst_.note(request, response);
    move_bytes(request);
  }
  /// As EarlyRelease::release_early, for a memory that is not pipelined.
  bool cut_short(const EarlyRelease::Cut& cut) {
    if (free_ != cut.planned_last_word + 1) return false;
    free_ = idle_ = cut.last_word + 1;
    latest_burst_.take_back_bytes(cut, bytes_read_);
    CountedBurst::take_back_cycles(cut, busy_cycles_);
    return true;
  }

 private:
  /// False for an empty request too, whose size wraps around.
  [[nodiscard]] bool is_steady(const Request& request) const {
    return request.word_bytes <= pace_.widest_word && request.address < size_ &&
           request.data.size() - 1 < size_ - request.address;
  }
  [[gnu::always_inline]] void move_bytes(const Request& request) {
    if (request.is_read()) {
      ++reads_;
      bytes_read_ += request.data.size();
      contents_.read(request.address, request.data);
    } else {
      ++writes_;
      bytes_written_ += request.data.size();
      contents_.write(request.address, request.data);
    }
  }

  std::uint64_t size_;
  SteadyPace pace_;
  Cycle free_ = 0;
  Cycle idle_ = 0;
  SparseBytes contents_;
  CountedBurst latest_burst_;
  Counter reads_;
  Counter writes_;
  Counter bytes_read_;
  Counter bytes_written_;
  Counter busy_cycles_;
};

/// As `port.transport(request)`, for a model that usually has a memory right behind it.
[[gnu::always_inline]] inline Response transport_to_memory(const OutputPort& port,
                                                           const Request& request) {
  MemoryArray* const memory = MemoryArray::steady_behind(port, request);
  return memory != nullptr ? memory->serve_steadily(request).response() : port.transport(request);
}

}  // namespace sealsim
