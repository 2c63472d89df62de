// The instruction side's bus interface. It asks for the bus two cycles after it is first wanted,
// hands over words as they arrive (rule F3), and cuts short a burst that is no longer wanted (F6).
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "cpu/or1200/pipeline/machine.hpp"

namespace sealsim::or1200 {

class FetchBus {
 public:
  enum class Want : std::uint8_t { nothing, word, line };

  struct Arrival {
    Cycle words = 0;
    Exception error = Exception::none;
  };

  explicit FetchBus(Machine& machine) : machine_(machine) {}

  [[nodiscard]] bool is_idle() const { return state_ == State::idle && !was_wanted_; }
  [[nodiscard]] bool is_transferring() const { return state_ != State::idle; }
  [[nodiscard]] bool has_request() const { return state_ == State::requesting; }
  /// `pc` is the address that the pipeline is waiting for, before translation.
  void issue(Cycle now, std::uint32_t pc);

  /// What arrives in this cycle. Call it once, after issue().
  Arrival receive(Cycle now) {
    return state_ == State::receiving && now >= next_word_at_ ? take_words(now) : Arrival{};
  }

  void end_cycle(Cycle now, Want want, std::uint32_t address) {
    if (want != Want::nothing || !is_idle()) advance_state(now, want, address);
  }

  /// While the demand stays as it is, nothing changes before this cycle.
  [[nodiscard]] Cycle next_change() const {
    if (state_ == State::receiving || state_ == State::discarding) return next_word_at_;
    return is_idle() ? never : 0;
  }

  /// Requests and issues the line of `address` at once, for a caller that skips cycles.
  const Response& fill(std::uint32_t address, Cycle now) {
    address_ = address;
    is_burst_ = was_wanted_ = line_is_new_ = true;
    read_line(now, address);
    return response_;
  }
  /// Lets the words of such a fill arrive, up to the start of cycle `now`.
  void catch_up(Cycle now);
  [[nodiscard]] Cycle words_to_come() const {
    return state_ == State::receiving && is_burst_ && response_.ok() ? words_ - received_ : 0;
  }
  [[nodiscard]] Cycle last_word() const { return response_.last_word; }

  /// The cache model installs a line when its fill is requested. This is true from then until the
  /// first word arrives, and the line must not hit meanwhile.
  [[nodiscard]] bool line_is_installed_early() const {
    return state_ == State::receiving && line_is_new_ && received_ == 0;
  }
  [[nodiscard]] bool is_filling(const CachePort::Line& line) const;
  /// The word at `address`, if the last transfer was of that word alone.
  [[nodiscard]] std::optional<std::uint32_t> single_word(std::uint32_t address) const;
  /// The part of the latest transfer's delay that no stall has been charged to yet.
  [[nodiscard]] Waits& waits() { return response_.waits; }

  /// Adds all that changes in cycles without a transfer.
  void include_in(Checkpoint& checkpoint) {
    checkpoint.include(state_, was_wanted_, is_burst_, address_, response_.waits);
  }

 private:
  /// While `discarding`, it waits for the end of a burst that it has cut short.
  enum class State : std::uint8_t { idle, requesting, receiving, discarding };

  void read_line(Cycle now, std::uint32_t pc) {
    MemoryRoute& route = machine_.core.fetch_route;
    response_ = route.cache->fill(address_, now, AccessKind::fetch, machine_.privilege());
    ++route.counts.reads;
    ++route.counts.read_misses;
    if (machine_.profile.is_on()) [[unlikely]]
      machine_.profile.fetch_miss(pc);
    expect_words(route.cache->geometry().fill_bytes / 4);
  }
  void read_single_word(Cycle now);
  void expect_words(Cycle words) {
    state_ = State::receiving;
    words_ = words;
    received_ = 0;
    next_word_at_ = response_.first_word;
  }
  Arrival take_words(Cycle now);
  void advance_state(Cycle now, Want want, std::uint32_t address);
  void abandon(Cycle now);

  Machine& machine_;
  State state_ = State::idle;
  bool was_wanted_ = false;  ///< In the previous cycle. A request takes two such cycles.
  bool is_burst_ = false;
  bool line_is_new_ = false;
  std::uint32_t address_ = 0;
  std::array<std::uint8_t, 4> word_{};
  Response response_;
  Cycle words_ = 0;
  Cycle received_ = 0;
  Cycle next_word_at_ = 0;  ///< While discarding, the last word's cycle.
  Cycle latest_word_at_ = -1;
};

}  // namespace sealsim::or1200
