// Several transfers, one after another, as one response.
#pragma once

#include <algorithm>
#include <utility>

#include "sealsim/transfer.hpp"

namespace sealsim {

class TransferSequence {
 public:
  explicit TransferSequence(Cycle start) : first_word_(start - 1), last_word_(start - 1) {}

  [[nodiscard]] bool ok() const { return status_ == Status::ok; }
  [[nodiscard]] Cycle last_word() const { return last_word_; }
  [[nodiscard]] Cycle next_start() const { return std::min(next_request_, last_word_ + 1); }
  [[nodiscard]] Response total() const {
    return {status_, first_word_, last_word_, waits_, {}, next_request_};
  }

  /// The first failure gives the whole its status, and the cycle in which that is known.
  void append(const Response& response) {
    if (!std::exchange(started_, true)) first_word_ = response.first_word;
    if (ok() && !response.ok()) {
      status_ = response.status;
      first_word_ = response.first_word;
    }
    last_word_ = std::max(last_word_, response.last_word);
    next_request_ = response.next_request;
    waits_ += response.waits;
  }

 private:
  Status status_ = Status::ok;
  bool started_ = false;
  Cycle first_word_;
  Cycle last_word_;
  Cycle next_request_ = never;
  Waits waits_;
};

}  // namespace sealsim
