// A quicker way to send transfers, for a model that lies on the path of every miss.
#pragma once

#include <string>

#include "sealsim/response_check.hpp"
#include "sealsim/running.hpp"
#include "sealsim/transfer.hpp"

namespace sealsim {

class MemoryArray;

/// The framework's end of a link. Once it has found another model at the far end, and if
/// ShortCuts::direct_calls allows, transfers need no TLM payload.
class DirectLink {
 public:
  /// A link that stays closed.
  static const DirectLink none;

  /// `memory` is `model` again if that is a MemoryArray, and otherwise null.
  void open(Target& model, const std::string& name, MemoryArray* memory = nullptr) {
    model_ = &model;
    name_ = &name;
    memory_ = memory;
  }
  /// Both are null while it is closed.
  [[nodiscard]] Target* model() const { return model_; }
  [[nodiscard]] MemoryArray* memory() const { return memory_; }

  /// An empty transfer is left to the socket, which refuses it.
  [[nodiscard]] bool carries(const Request& request) const {
    return model_ != nullptr && !request.data.empty();
  }

  /// Gives what the sockets would: the same response, or the same message about a failure.
  [[gnu::always_inline]] Response call(const Request& request) const {
    running_now.cycle = request.at;
    return while_running(
        *name_, [&]() __attribute__((always_inline)) {
          Response response = model_->transport(request);
          check_response(*name_, request, response);
          // A target that is not pipelined must stay so even if the caller delays the last word.
          // The TLM path does the same.
          if (response.next_request > response.last_word) response.next_request = never;
          return response;
        });
  }

 private:
  Target* model_ = nullptr;
  const std::string* name_ = nullptr;
  MemoryArray* memory_ = nullptr;
};

inline constexpr DirectLink DirectLink::none{};

/// Wrap the result of ModelContext::connect in this, and use it like a `Target&`. It gives the same
/// responses, but inlines the call to the next model.
class OutputPort {
 public:
  explicit OutputPort(Target& next) : next_(&next), link_(dynamic_cast<DirectLink*>(&next)) {
    if (link_ == nullptr) link_ = &DirectLink::none;
  }

  // NOLINTBEGIN(modernize-use-nodiscard): as with a Target, a caller may ignore the answer.
  [[gnu::always_inline]] Response transport(const Request& request) const {
    return link_->carries(request) ? link_->call(request) : next_->transport(request);
  }
  bool debug_transport(const Request& request) const { return next_->debug_transport(request); }
  // NOLINTEND(modernize-use-nodiscard)

  /// The next model, if the link is direct and that is a MemoryArray. Otherwise null.
  [[nodiscard]] MemoryArray* memory() const { return link_->memory(); }

 private:
  Target* next_;
  const DirectLink* link_;
};

}  // namespace sealsim
