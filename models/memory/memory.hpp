// What every memory shares: sparse contents, bounds, and the order of transfers.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "sealsim/clock_crossing.hpp"
#include "sealsim/early_release.hpp"
#include "sealsim/host_prefetch.hpp"
#include "sealsim/image.hpp"
#include "sealsim/model.hpp"
#include "sealsim/pipelining.hpp"
#include "sealsim/sparse_bytes.hpp"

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

class Memory : public Model, public HostPrefetch {
 public:
  Memory(ModelContext& context, const MemoryParams& params, std::size_t outstanding = 1,
         std::uint8_t blank = 0)
      : Model(context), range_{0, params.size}, contents_(blank), pipeline_(outstanding) {}

  bool debug_transport(const Request& request) final {
    if (!range_.contains(request.range())) return false;
    contents_.access(request);
    return true;
  }
  void prefetch_on_host(std::span<const Address> addresses) const final {
    for (const Address address : addresses) contents_.prefetch(address);
  }

 protected:
  /// The whole of a memory's `transport`. Its `time_transfer(request, start)` says when the words
  /// arrive, if it turns to the transfer in cycle `start`.
  template <class Timing>
  Response serve(const Request& request, Timing& timing) {
    return range_.contains(request.range()) ? serve_in_range(request, timing)
                                            : Response::error(request);
  }

  /// The first cycle after the latest transfer's last word.
  [[nodiscard]] Cycle idle_at() const { return idle_; }

  /// For a memory that can stop in the middle of a burst; see EarlyRelease.
  bool end_burst(const EarlyRelease::Cut& cut) {
    if (pipeline_.overlaps() || free_ != cut.planned_last_word + 1) return false;
    free_ = idle_ = cut.last_word + 1;
    latest_burst_.take_back_bytes(cut, bytes_read_);
    CountedBurst::take_back_cycles(cut, busy_cycles_);
    return true;
  }

 private:
  template <class Timing>
  Response serve_in_range(const Request& request, Timing& timing) {
    const Cycle start = std::max(request.at, free_);
    Response response = timing.time_transfer(request, start);
    if (!response.ok()) return response;
    if (pipeline_.overlaps()) [[unlikely]]
      pipeline_.admit(request, response, start + 1);
    busy_cycles_ += response.last_word + 1 - std::max(start, idle_);
    idle_ = response.last_word + 1;
    free_ = response.accepts_at();
    latest_burst_.note(request, response);
    if (request.is_read()) {
      ++reads_;
      bytes_read_ += request.data.size();
      contents_.read(request.address, request.data);
    } else {
      ++writes_;
      bytes_written_ += request.data.size();
      contents_.write(request.address, request.data);
    }
    return response;
  }

  AddressRange range_;
  SparseBytes contents_;
  InOrderPipeline pipeline_;
  Cycle free_ = 0;  ///< When it takes the next request.
  Cycle idle_ = 0;
  CountedBurst latest_burst_;
  Counter reads_{this, "reads", "read transfers"};
  Counter writes_{this, "writes", "write transfers"};
  Counter bytes_read_{this, "bytes_read", "bytes read", "bytes"};
  Counter bytes_written_{this, "bytes_written", "bytes written", "bytes"};
  Counter busy_cycles_{this, "busy_cycles", "time spent on transfers", "cycles"};
};

}  // namespace sealsim
