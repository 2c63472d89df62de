// What the built-in memories share: their parameters, and how a transfer is served.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "sealsim/clock_crossing.hpp"
#include "sealsim/early_release.hpp"
#include "sealsim/host_prefetch.hpp"
#include "sealsim/image.hpp"
#include "sealsim/memory_array.hpp"
#include "sealsim/model.hpp"
#include "sealsim/pipelining.hpp"

namespace sealsim {

struct MemoryParams : ModelParams {
  Param<Bytes> size{this, "size", 16_MiB, "capacity", between(1, 1024_GiB)};
  ImageParams image{this};

  [[nodiscard]] Roles roles() const override { return {.memory = true}; }
  [[nodiscard]] std::vector<Window> windows(const Wiring& /*wiring*/) const override {
    return {{{0, size}}};
  }
};

/// For a memory behind a controller, with a clock of its own.
struct ClockedMemoryParams : MemoryParams {
  Param<Hertz> clock{this, "clock", 0, "the memory's clock; 0 for the platform's"};
  Param<Count> data_rate{this, "data_rate", 1, "transfers per clock: 1 for SDR, 2 for DDR",
                         between(1, 2)};
  Param<Cycles> controller_cycles{this, "controller_cycles", 1,
                                  "platform cycles from a request to the first command",
                                  between(1, 1'000'000)};

  [[nodiscard]] ClockCrossing crossing(const Wiring& wiring) const {
    return {clock, wiring.clock_hertz()};
  }
};

class Memory : public Model, public HostPrefetch, public MemoryArray {
 public:
  Memory(ModelContext& context, const MemoryParams& params, std::size_t outstanding = 1,
         std::uint8_t blank = 0)
      : Model(context), MemoryArray(this, params.size, blank), pipeline_(outstanding) {}

  bool debug_transport(const Request& request) final {
    if (!holds(request.range())) return false;
    contents().access(request);
    return true;
  }
  void prefetch_on_host(std::span<const Address> addresses) const final {
    for (const Address address : addresses) contents().prefetch(address);
  }

 protected:
  /// The whole of a memory's `transport`. Its `time_transfer(request, start)` says when the words
  /// arrive, if it turns to the transfer in cycle `start`.
  template <class Timing>
  Response serve(const Request& request, Timing& timing) {
    return holds(request.range()) ? serve_in_range(request, timing) : Response::error(request);
  }

  /// For a memory that can stop in the middle of a burst; see EarlyRelease.
  bool end_burst(const EarlyRelease::Cut& cut) { return !pipeline_.overlaps() && cut_short(cut); }

 private:
  template <class Timing>
  Response serve_in_range(const Request& request, Timing& timing) {
    const Cycle start = std::max(request.at, free_at());
    Response response = timing.time_transfer(request, start);
    if (!response.ok()) return response;
    if (pipeline_.overlaps()) [[unlikely]]
      pipeline_.admit(request, response, start + 1);
    carry_out(request, start, response);
    return response;
  }

  InOrderPipeline pipeline_;
};

}  // namespace sealsim
