#include <fmt/format.h>

#include <algorithm>
#include <random>
#include <vector>

#include "builtin.hpp"
#include "sealsim/bit_rate.hpp"
#include "sealsim/fence.hpp"
#include "sealsim/model.hpp"
#include "sealsim/output_port.hpp"
#include "sealsim/pipelining.hpp"

namespace sealsim {
namespace {

enum class Pattern : std::uint8_t { sequential, strided, random };

struct TrafficParams : ModelParams {
  Choice<Pattern> pattern{this,
                          "pattern",
                          Pattern::sequential,
                          "the order of addresses",
                          {"sequential", "strided", "random"}};
  Param<Location> base{this, "base", 0, "the lowest address"};
  Param<Bytes> span{this, "span", 64_KiB, "the range that addresses stay in, wrapping at its end",
                    between(1, address_limit)};
  Param<Bytes> bytes{this, "bytes", 16, "the size of each transfer", between(1, 64_KiB)};
  Param<Bytes> stride{this, "stride", 64, "the step of the strided pattern"};
  Param<double> write_share{this, "write_share", 0, "the chance that a transfer is a write", 0, 1};
  Param<bool> fetches{this, "fetches", false, "whether reads count as instruction fetches"};
  Param<Count> count{this, "count", 1'000, "transfers to make; 0 to go on until the run stops"};
  Param<Count> warm_up{this, "warm_up", 0,
                       "transfers to make first, after which the counted region begins"};
  Param<Cycles> start_cycle{this, "start_cycle", 0,
                            "the cycle in which the first transfer is requested",
                            between(0, address_limit)};
  Param<Cycles> gap_cycles{this, "gap_cycles", 0, "idle time between two transfers"};
  Param<Count> outstanding{this, "outstanding", 1,
                           "transfers that may be under way at once, if the target allows it",
                           outstanding_limits};
  Param<Count> seed{this, "seed", 1, "the seed of addresses, directions and written bytes"};
  Link next{this, "next", required, "a bus, a cache or a memory"};

  [[nodiscard]] Roles roles() const override {
    return {.target = false,
            .master = true,
            .workload = count == 0 ? Roles::Workload::endless : Roles::Workload::finite};
  }

  void check() const override {
    if (bytes > span) bytes.reject(fmt::format("expected at most the span, {}", span.text()));
  }

  void review(Review& review) const override {
    const std::uint64_t extent = review.wiring.extent(next);
    if (base + span > extent) {
      span.reject(fmt::format("from base {} it must end by {:#x}, where {} does", base.text(),
                              extent, next.value()));
    }
    if (count == 0 && review.wiring.masters().size() == 1) {
      count.reject("expected at least 1, since no other master would end the run");
    }
  }
};

class Traffic final : public Model {
 public:
  using Params = TrafficParams;

  Traffic(ModelContext& context, const Params& params)
      : Model(context),
        params_(params),
        next_(context.connect(params.next)),
        fence_(context, params.next, Fence::Extent::memory),
        slots_(params.outstanding),
        clock_hertz_(context.wiring().clock_hertz()),
        random_(params.seed),
        data_(params.bytes) {}

  Cycle run() override {
    Cycle at = params_.start_cycle;
    for (std::uint64_t made = 0; params_.count == 0 || made < params_.warm_up + params_.count;
         ++made) {
      const bool ends_warm_up = made != 0 && made == params_.warm_up;
      if (ends_warm_up) at = wait_for_all();
      if (made != 0) at += params_.gap_cycles;
      count_those_ended_before(at);
      if (ends_warm_up) simulation().begin_region(at - 1);
      if (!simulation().reach(at)) return at;
      if (made == simulation().instruction_limit()) {
        simulation().stop(at, StopReason::limit,
                          fmt::format("{} reached the limit of {} transfers", name(), made));
        return at;
      }
      at = transfer(at);
    }
    return wait_for_all() - 1;
  }

 private:
  struct Transfer {
    bool is_read;
    Cycle requested;
    Cycle first_word;
    Cycle last_word;
  };

  /// Returns the first cycle in which every transfer has ended, posted writes too.
  Cycle wait_for_all() {
    count_those_ended_before(never);
    const Cycle at = slots_.idle_at();
    Waits waits;
    return fence_.is_needed() && simulation().reach(at) ? fence_.wait(at, waits) : at;
  }

  Address next_address() {
    const std::uint64_t last_offset = params_.span - params_.bytes;
    if (params_.pattern == Pattern::random) {
      return params_.base + (random_() % (params_.span / params_.bytes) * params_.bytes);
    }
    const std::uint64_t offset = offset_ > last_offset ? 0 : offset_;
    offset_ = offset + (params_.pattern == Pattern::strided ? params_.stride : params_.bytes);
    return params_.base + offset;
  }

  /// Returns the first cycle in which it could make another.
  [[gnu::flatten]] Cycle transfer(Cycle at) {
    Request request{.address = next_address(), .data = data_, .at = at};
    // No std distribution is used, since their outputs differ between standard libraries.
    if (static_cast<double>(random_() >> 11U) * 0x1p-53 < params_.write_share) {
      request.command = Command::write;
      std::ranges::generate(data_, [&] { return static_cast<std::uint8_t>(random_()); });
    } else if (params_.fetches) {
      request.kind = AccessKind::fetch;
    }

    const Response response = next_.transport(request);
    if (response.status == Status::bus_error) {
      simulation().stop(response.last_word, StopReason::fault,
                        fmt::format("{} got a bus error at {:#x}", name(), request.address));
    }
    slots_.hold_until(response.last_word);
    const Cycle next = std::max(response.accepts_at(), slots_.room_at());
    const Transfer made{request.is_read(), at, response.first_word, response.last_word};
    if (under_way_.empty() && made.last_word < next) {
      count(made);
    } else {
      under_way_.insert(
          std::ranges::upper_bound(under_way_, made.last_word, {}, &Transfer::last_word), made);
    }
    return next;
  }

  void count_those_ended_before(Cycle cycle) {
    for (; !under_way_.empty() && under_way_.front().last_word < cycle;
         under_way_.erase(under_way_.begin())) {
      count(under_way_.front());
    }
  }

  // A transfer is counted in its last cycle, so it belongs to the counted region in which it ends.
  void count(const Transfer& ended) {
    if (!simulation().reach(ended.last_word)) return;
    bytes_ += data_.size();
    if (ended.is_read) {
      read_first_word_.add(ended.first_word - ended.requested);
      read_last_word_.add(ended.last_word - ended.requested);
    } else {
      write_last_word_.add(ended.last_word - ended.requested);
    }
  }

  [[nodiscard]] std::optional<double> throughput() const {
    const auto cycles = static_cast<std::uint64_t>(simulation().region_cycles());
    return bits_per_second(8 * bytes_.value(), cycles, clock_hertz_);
  }

  const Params& params_;
  OutputPort next_;
  Fence fence_;
  TransferSlots slots_;
  std::vector<Transfer> under_way_;  ///< In the order of their last words.
  std::uint64_t clock_hertz_;
  std::mt19937_64 random_;
  std::vector<std::uint8_t> data_;
  std::uint64_t offset_ = 0;
  Counter bytes_{this, "bytes", "bytes read and written", "bytes"};
  Histogram read_first_word_{this, "read_first_word", "from a read's request to its first word"};
  Histogram read_last_word_{this, "read_last_word", "from a read's request to its last word"};
  Histogram write_last_word_{this, "write_last_word", "from a write's request to its end"};
  Formula throughput_{this, "throughput", "the bits moved per second in the counted region",
                      "bit/s", [this] { return throughput(); }};
};

}  // namespace

void register_traffic(Registry& registry) {
  registry.add<Traffic>("traffic", "A seeded generator of sequential, strided or random transfers");
}

}  // namespace sealsim
