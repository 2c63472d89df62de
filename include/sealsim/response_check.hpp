// Refuses the times of a response that no hardware could give, before they reach a result.
#pragma once

#include <string>

#include "sealsim/transfer.hpp"

namespace sealsim {

/// Later than any run can last, and yet far from overflowing.
inline constexpr Cycle last_possible_cycle = never / 2;

/// Throws an InputError that names `model` and says what is wrong with its response.
[[noreturn]] void reject_response(const std::string& model, const Request& request,
                                  const Response& response);

bool has_words_outside_burst(const Response& response);

inline bool has_negative_wait(const Waits& waits) {
  return (waits.bus | waits.cipher | waits.counter | waits.tag | waits.tree) < 0;
}

[[gnu::always_inline]] inline void check_response(const std::string& model, const Request& request,
                                                  const Response& response) {
  if (response.first_word < request.at || response.last_word < response.first_word ||
      response.last_word > last_possible_cycle || response.next_request < request.at ||
      has_negative_wait(response.waits) ||
      (!response.word_offsets.empty() && has_words_outside_burst(response))) [[unlikely]] {
    reject_response(model, request, response);
  }
}

}  // namespace sealsim
