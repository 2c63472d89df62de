#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <map>
#include <utility>
#include <vector>

#include "builtin.hpp"
#include "bus/arbiter.hpp"
#include "sealsim/burst.hpp"
#include "sealsim/core.hpp"
#include "sealsim/early_release.hpp"
#include "sealsim/model.hpp"
#include "sealsim/nested_params.hpp"
#include "sealsim/output_port.hpp"
#include "sealsim/pipelining.hpp"
#include "sealsim/write_snooping.hpp"

namespace sealsim {
namespace {

struct TargetParams : ParamSet {
  Param<Location> base{this, "base", 0, "the first address that goes to this target"};
  Param<Bytes> size{this, "size", 0,
                    "the number of addresses that go to this target; 0 for all that it answers"};
  Param<Location> offset{this, "offset", 0, "the address that the target sees for base"};
  Link to{this, "to", required, "the target"};

  /// The parameter that reaches past the end of the target; null if the window fits.
  [[nodiscard]] const ParamBase* overrun(const Wiring& wiring) const {
    const std::uint64_t extent = wiring.extent(to);
    if (offset >= extent) return &offset;
    return size > extent - offset ? &size : nullptr;
  }

  /// `remark` ends the error for a window that does not fit.
  [[nodiscard]] Window window(const Wiring& wiring, std::string_view remark = "") const {
    const std::uint64_t extent = wiring.extent(to);
    if (offset >= extent) {
      offset.reject(
          fmt::format("expected less than {:#x}, where {} ends{}", extent, to.value(), remark));
    }
    if (size > extent - offset) {
      size.reject(fmt::format("expected at most the {} bytes that {} has from its offset on{}",
                              extent - offset, to.value(), remark));
    }
    return {{base, size == 0 ? extent - offset : size}, to.value(), offset};
  }
};

struct BusParams : ModelParams {
  List<TargetParams> targets{this, "targets", "the address map"};
  Param<Bytes> width{this, "width", 4, "bytes in one word of a burst", power_of_two(1, 256)};
  Choice<Arbitration> arbitration{this,
                                  "arbitration",
                                  Arbitration::first_come,
                                  "which waiting master goes next; one master's transfers keep "
                                  "their own order",
                                  {"first-come", "priority", "round-robin"}};
  Names priority{this, "priority",
                 "masters from the highest priority to the lowest, which also breaks ties under "
                 "the other policies; those not listed follow in order of name"};
  Param<Count> outstanding{this, "outstanding", 1,
                           "transfers that may be under way at once, if their targets allow it",
                           outstanding_limits};
  Param<Cycles> starvation{this, "starvation_cycles", 10'000'000,
                           "the run stops with a fault if a master that it waits for loses the "
                           "arbitration after waiting this long",
                           between(1, address_limit)};

  [[nodiscard]] Roles roles() const override { return {.arbitrates = true}; }

  void check() const override {
    if (targets.size() == 0) targets.reject(R"(expected at least one, such as [{"to": "memory"}])");
  }

  /// A smaller memory may leave several of its windows too large. The first error names them all.
  [[nodiscard]] std::string other_overruns(const TargetParams& first, const Wiring& wiring) const {
    if (first.overrun(wiring) == nullptr) return "";
    std::string remark;
    std::size_t index = 0;
    for (const TargetParams& other : targets) {
      const bool is_sibling = &other != &first && other.to.value() == first.to.value();
      if (const ParamBase* overrun = is_sibling ? other.overrun(wiring) : nullptr) {
        remark += fmt::format("; targets[{}].{} has to be lowered too", index, overrun->name());
      }
      ++index;
    }
    return remark;
  }

  [[nodiscard]] std::vector<Window> windows(const Wiring& wiring) const override {
    std::vector<Window> windows;
    std::map<Address, Window> by_base;
    for (const TargetParams& target : targets) {
      const Window window = target.window(wiring, other_overruns(target, wiring));
      // Those seen so far are disjoint, so only the last to start before its end can overlap it.
      if (auto other = by_base.lower_bound(window.range.end()); other != by_base.begin()) {
        const Window& before = (--other)->second;
        if (before.range.overlaps(window.range)) {
          target.base.reject(fmt::format(
              "{} at {:#x}-{:#x} overlaps {} at {:#x}-{:#x}; expected ranges that do not overlap",
              window.to, window.range.base, window.range.end() - 1, before.to, before.range.base,
              before.range.end() - 1));
        }
      }
      by_base[window.range.base] = window;
      windows.push_back(window);
    }
    return windows;
  }

  void review(Review& review) const override {
    const std::vector<std::string> masters = review.wiring.masters();
    for (const std::string& name : priority.value()) {
      if (std::ranges::find(masters, name) == masters.end() ||
          std::ranges::count(priority.value(), name) > 1) {
        priority.reject(
            fmt::format("expected each of the masters {} at most once", fmt::join(masters, ", ")));
      }
    }
  }

  [[nodiscard]] std::vector<std::size_t> ranks(const Wiring& wiring) const {
    const std::vector<std::string>& listed = priority.value();
    std::size_t next_unlisted = listed.size();
    std::vector<std::size_t> ranks;
    for (const std::string& master : wiring.masters()) {
      const auto found = std::ranges::find(listed, master);
      ranks.push_back(found == listed.end() ? next_unlisted++
                                            : static_cast<std::size_t>(found - listed.begin()));
    }
    return ranks;
  }
};

/// The components with a memory link to `name`.
std::vector<std::string> inputs_of(const std::string& name, const Wiring& wiring) {
  const auto leads_to_it = [&](const Link* link) {
    return link->carries() == LinkKind::memory && link->value() == name;
  };
  std::vector<std::string> inputs;
  for (const auto& [input, params] : wiring.components()) {
    if (std::ranges::any_of(links_of(*params), leads_to_it)) inputs.push_back(input);
  }
  return inputs;
}

/// The most buses that lie between a master and `name`.
// NOLINTNEXTLINE(misc-no-recursion): only a master can close a loop
unsigned buses_in_front(const std::string& name, const Wiring& wiring) {
  unsigned most = 0;
  for (const std::string& input : inputs_of(name, wiring)) {
    const Roles roles = wiring.components().at(input)->roles();
    if (!roles.master)
      most = std::max(most, buses_in_front(input, wiring) + (roles.arbitrates ? 1 : 0));
  }
  return most;
}

/// A shared bus. A transfer holds it from its request to its last word, or, if the bus is
/// pipelined, until both the bus and the target can take another request.
class Bus final : public Model, public EarlyRelease, public SnoopPoint {
 public:
  using Params = BusParams;

  Bus(ModelContext& context, const Params& params)
      : Model(context),
        params_(params),
        wiring_(context.wiring()),
        width_(static_cast<std::uint32_t>(params.width)),
        observers_(simulation().observers()),
        arbiter_(simulation(), params.arbitration, params.ranks(context.wiring()),
                 inputs_of(name(), wiring_).size() > 1 ? buses_in_front(name(), wiring_) : 0,
                 std::bind_front(&Bus::check_starvation, this)),
        pipeline_(params.outstanding) {
    for (const TargetParams& target : params.targets) {
      const Window window = target.window(context.wiring());
      routes_.push_back(
          {window.range, window.offset, OutputPort(context.connect(target.to)), window.to});
    }
  }

  void start() override {
    for (Route& route : routes_) route.release = EarlyRelease::of(simulation(), route.component);
    const std::vector<std::string> masters = wiring_.masters();
    const auto components = wiring_.components();
    const bool has_core = std::ranges::any_of(masters, [&](const std::string& master) {
      return dynamic_cast<Core*>(simulation().find(master)) != nullptr;
    });
    for (const std::string& master : masters) {
      const Roles::Workload workload = components.at(master)->roles().workload;
      is_background_.push_back(workload == Roles::Workload::endless ||
                               (workload == Roles::Workload::finite && has_core));
    }
  }

  Response transport(const Request& request) override {
    const Arbiter::Grant grant = arbiter_.acquire(request);
    return grant.is_given ? carry(request, grant) : refuse(grant);
  }

  /// What is behind the bus takes one master at a time, even while it is being emptied.
  Cycle empty_cache_noting_bus_wait(Cycle at, Cycle& waited) override {
    if (arbiter_.is_shared()) {
      const Arbiter::Grant grant = arbiter_.acquire({.at = at});
      held_for_emptying_ = grant.is_given;
      waited += grant.contended;
      at = grant.cycle;
    }
    return std::max(at, pipeline_.idle_at());
  }
  Cycle empty_cache(Cycle at) override {
    Cycle waited = 0;
    return empty_cache_noting_bus_wait(at, waited);
  }
  void caches_emptied(Cycle at) override {
    if (std::exchange(held_for_emptying_, false)) arbiter_.release(at - 1);
  }

  bool release_early(const Cut& cut) override {
    if (pipeline_.overlaps()) return false;
    if (latest_route_ == nullptr || !arbiter_.is_busy_until(cut.planned_last_word)) return false;
    EarlyRelease* const target = latest_route_->release;
    if (target == nullptr || !target->release_early(cut)) return false;
    arbiter_.release(cut.last_word);
    latest_burst_.take_back_bytes(cut, bytes_);
    CountedBurst::take_back_cycles(cut, busy_cycles_);
    return true;
  }

  /// Unlike a burst, this may span several targets.
  bool debug_transport(const Request& request) override {
    for (Request rest = request; !rest.data.empty();) {
      const Route* route = route_of(rest.address);
      if (route == nullptr) return false;
      Request part = rest;
      part.address = route->translate(rest.address);
      part.data = rest.data.first(std::min(rest.data.size(), route->range.end() - rest.address));
      if (!route->target.debug_transport(part)) return false;
      if (!rest.is_read()) announce_write({Command::write, rest.address, part.data}, Write::debug);
      rest.address += part.data.size();
      rest.data = rest.data.subspan(part.data.size());
    }
    return true;
  }

 private:
  struct Route {
    AddressRange range;
    Address offset;
    OutputPort target;
    std::string component;
    EarlyRelease* release = nullptr;

    [[nodiscard]] Address translate(Address address) const { return address - range.base + offset; }
  };

  [[nodiscard]] const Route* route_of(Address address) const {
    for (const Route& route : routes_) {
      if (route.range.contains(address)) return &route;
    }
    return nullptr;
  }

  /// For a request that is not granted before the run ends. No bytes move, and only the wait is
  /// reported.
  [[gnu::cold]] static Response refuse(const Arbiter::Grant& grant) {
    Response response = Response::error({.at = grant.cycle});
    response.waits.bus = grant.contended;
    return response;
  }

  [[gnu::always_inline]] Response carry(const Request& request, const Arbiter::Grant& grant) {
    Request granted = request;
    granted.at = grant.cycle;
    granted.word_bytes = width_;
    if (width_ < request.word_bytes) [[unlikely]] {
      granted.wanted = static_cast<std::uint32_t>(request.wanted_word() - request.address);
    }
    Response response = forward(granted);
    granted.address = request.address;
    if (!response.word_offsets.empty() && response.ok()) carry_one_word_a_cycle(granted, response);
    if (grant.contended != 0) response.waits.bus += grant.contended;
    Cycle busy_from = granted.at;
    if (pipeline_.overlaps()) [[unlikely]] {
      busy_from = std::max(busy_from, pipeline_.idle_at());
      follow_earlier_transfers(granted, response);
    } else {
      response.next_request = never;
    }
    arbiter_.release(response.accepts_at() - 1);

    if (!request.is_read()) announce_write(request, Write::timed);
    busy_cycles_ += response.last_word + 1 - busy_from;
    count(granted, response, granted.at - request.at);
    for (Observer* observer : observers_) observer->transferred(name(), granted, response);
    if (width_ != request.word_bytes && response.ok()) retime(request, granted, response);
    return response;
  }

  /// Translates `request.address` in place, which saves a copy of the request.
  [[gnu::always_inline]] Response forward(Request& request) {
    const Route* route = latest_route_ = route_of(request.address);
    if (route == nullptr || request.data.size() > route->range.end() - request.address)
      return Response::error(request);
    request.address = route->translate(request.address);
    try {
      return route->target.transport(request);
    } catch (...) {
      // A foreign target has thrown, or a foreign thread was reset or killed within one.
      arbiter_.release(request.at);
      throw;
    }
  }

  [[gnu::noinline]] void follow_earlier_transfers(const Request& granted, Response& response) {
    // Until another master's words have gone, this transfer is waiting for that master.
    const MasterId master = simulation().master_of(granted.master);
    if (std::exchange(latest_master_, master) != master) {
      response.waits.bus += std::max<Cycle>(0, pipeline_.idle_at() - granted.at);
    }
    pipeline_.admit(granted, response, std::max(granted.at + 1, response.accepts_at()));
  }

  void check_starvation(std::size_t master, Cycle waited, std::size_t winner, Cycle now) const {
    if (waited < params_.starvation || is_background_[master]) return;
    const std::vector<std::string> masters = wiring_.masters();
    simulation().stop(now, StopReason::fault,
                      fmt::format("{0} is starved: it has waited {1} cycles for {2}, which {3} "
                                  "keeps taking; put {0} earlier in {2}.priority, choose another "
                                  "{2}.arbitration, or raise {2}.starvation_cycles",
                                  masters[master], waited, name(), masters[winner]));
  }

  /// A wider bus further on delivers several of this one's words at once.
  [[gnu::noinline]] static void carry_one_word_a_cycle(const Request& granted, Response& response) {
    if (std::ranges::adjacent_find(response.word_offsets) == response.word_offsets.end()) return;
    Burst burst(granted);
    burst.add(granted.range(), granted, response);
    std::move(burst).finish(response);
  }

  /// Turns the times of the bus's words into those of the master's, which may share a cycle.
  [[gnu::noinline]] static void retime(const Request& request, const Request& granted,
                                       Response& response) {
    const bool splits_whole_words =
        granted.word_bytes > request.word_bytes &&
        ((request.address | request.data.size()) & (granted.word_bytes - 1)) == 0;
    if (splits_whole_words) return split_words(request, granted, response);
    Burst burst(request, 0);
    burst.add(request.range(), granted, response);
    std::move(burst).finish(response);
  }

  /// The usual case of that, as for every miss on a wide bus, with no search for each word.
  static void split_words(const Request& request, const Request& granted, Response& response) {
    const Cycle bus_words = granted.words(granted.word_bytes);
    std::vector<Cycle> offsets(static_cast<std::size_t>(request.words(request.word_bytes)));
    Cycle bus_word = 0;
    Cycle offset = 0;
    Address byte = request.wanted_word();
    for (Cycle& each : offsets) {
      each = offset;
      byte += request.word_bytes;
      if ((byte & (granted.word_bytes - 1)) == 0) {
        offset = response.word(++bus_word, bus_words) - response.first_word;
      }
    }
    response.word_offsets = std::move(offsets);
  }

  void count(const Request& request, const Response& response, Cycle waited) {
    if (request.kind == AccessKind::fetch) {
      ++fetch_transfers_;
    } else {
      ++(request.is_read() ? read_transfers_ : write_transfers_);
    }
    if (!response.ok()) ++errors_;
    bytes_ += request.data.size();
    wait_cycles_ += waited;
    latest_burst_.note(request, response);
  }

  const Params& params_;
  const Wiring& wiring_;
  std::uint32_t width_;
  const std::vector<Observer*>& observers_;
  Arbiter arbiter_;
  InOrderPipeline pipeline_;
  MasterId latest_master_ = running_master;
  std::vector<bool> is_background_;  ///< By master: whether the run can end without it.
  std::vector<Route> routes_;
  const Route* latest_route_ = nullptr;
  CountedBurst latest_burst_;
  bool held_for_emptying_ = false;
  Counter fetch_transfers_{this, "fetch_transfers", "instruction fetches that took the bus"};
  Counter read_transfers_{this, "read_transfers", "other reads that took the bus"};
  Counter write_transfers_{this, "write_transfers", "writes that took the bus"};
  Counter errors_{this, "errors", "transfers that failed"};
  Counter bytes_{this, "bytes", "bytes carried", "bytes"};
  Counter busy_cycles_{this, "busy_cycles", "time for which the bus was held", "cycles"};
  Counter wait_cycles_{this, "wait_cycles", "time from requests to their grants", "cycles"};
};

}  // namespace

void register_bus(Registry& registry) {
  registry.add<Bus>("bus", "A shared bus with address decoding and arbitration",
                    "split transfers, and answers out of order");
}

}  // namespace sealsim
