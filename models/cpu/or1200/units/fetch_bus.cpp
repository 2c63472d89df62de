#include "cpu/or1200/units/fetch_bus.hpp"

#include <algorithm>

namespace sealsim::or1200 {

void FetchBus::issue(Cycle now, std::uint32_t pc) {
  line_is_new_ = is_burst_ && machine_.core.fetch_route.cache->probe(address_) == nullptr;
  if (is_burst_) {
    read_line(now, pc);
  } else {
    read_single_word(now);
  }
}

void FetchBus::read_single_word(Cycle now) {
  response_ = machine_.core.fetch_route.pass({.address = address_,
                                              .data = word_,
                                              .at = now,
                                              .kind = AccessKind::fetch,
                                              .privilege = machine_.privilege()});
  expect_words(1);
}

void FetchBus::catch_up(Cycle now) {
  if (state_ == State::idle || now > response_.last_word) {
    state_ = State::idle;
    was_wanted_ = false;
  } else {
    receive(now - 1);
  }
}

FetchBus::Arrival FetchBus::take_words(Cycle now) {
  if (!response_.ok()) {
    received_ = words_;
    return {.error = exception_for(response_.status)};
  }
  const Cycle before = received_;
  while (++received_ < words_) {
    next_word_at_ = response_.word(received_, words_);
    if (next_word_at_ > now) break;
  }
  latest_word_at_ = now;
  return {.words = received_ - before};
}

void FetchBus::advance_state(Cycle now, Want want, std::uint32_t address) {
  const bool word_arrived = latest_word_at_ == now;
  switch (state_) {
    case State::idle:
      if (want != Want::nothing && was_wanted_) {
        state_ = State::requesting;
        address_ = address;
        is_burst_ = want == Want::line;
      }
      break;
    case State::receiving: {
      // The bus signals the last word of a burst in advance. After that, it cannot be cut short.
      const bool can_stop = received_ - (word_arrived ? 1 : 0) < words_ - 1;
      if (received_ == words_) {
        state_ = State::idle;
      } else if (want != Want::line && can_stop) {
        abandon(now);
      }
      break;
    }
    case State::discarding:
      if (now >= next_word_at_) state_ = State::idle;
      break;
    case State::requesting:
      break;
  }
  was_wanted_ = want == Want::line || (want == Want::word && !word_arrived);
}

void FetchBus::abandon(Cycle now) {
  // Rule F6: the end is signalled with the next word, and the word after that is the last.
  const Cycle last_word = response_.word(std::min(received_ + 2, words_) - 1, words_);
  next_word_at_ = response_.ok() ? machine_.core.fetch_route.cache->abandon_fill(now, last_word)
                                 : response_.last_word;
  state_ = State::discarding;
}

bool FetchBus::is_filling(const CachePort::Line& line) const {
  return state_ == State::receiving && is_burst_ && received_ < words_ &&
         &line == machine_.core.fetch_route.cache->probe(address_);
}

std::optional<std::uint32_t> FetchBus::single_word(std::uint32_t address) const {
  if (is_burst_ || address != address_) return std::nullopt;
  return read_word(word_.data());
}

}  // namespace sealsim::or1200
