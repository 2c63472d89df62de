#include "protection/controller.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "protection/declared_engines.hpp"
#include "protection/scheme.hpp"
#include "sealsim/burst.hpp"

namespace sealsim::protection {
namespace {

bool uses_ecc_lane(const RegionPlan& plan) { return plan.is_protected() && plan.has_tags_in_ecc(); }

}  // namespace

Controller::Controller(const ControllerParams& params, std::vector<RegionPlan> plans,
                       std::uint64_t clock_hertz, Target& memory, MemoryRanges plain_memory,
                       Environment& environment, StatGroup& stats)
    : plans_(std::move(plans)),
      span_{0, plans_.empty() ? 0 : plans_.back().range().end()},
      metadata_cache_(*params.metadata_cache),
      ecc_lane_(std::ranges::any_of(plans_, uses_ecc_lane)
                    ? std::make_unique<EccLane>(memory, environment, stats)
                    : nullptr),
      memory_(ecc_lane_ ? *ecc_lane_ : memory),
      deferred_port_(memory_),
      write_buffer_stats_(&stats, "write_buffer"),
      write_buffer_(deferred_port_, WriteBuffer::Settings::from(*params.write_buffer, false),
                    std::move(plain_memory), &write_buffer_stats_,
                    [&environment](const Request& write, const Response& refusal) {
                      environment.report_refused_write(write, refusal);
                    }),
      untimed_memory_(params.write_buffer->depth != 0 ? write_buffer_ : memory_),
      timed_(AccessMode::timed, params, clock_hertz, memory_, metadata_cache_, environment, stats),
      debug_(AccessMode::loading, params, clock_hertz, untimed_memory_, metadata_cache_,
             environment, unreported_stats_),
      part_resources_(stats),
      pipeline_(params.outstanding) {
  if (ecc_lane_) timed_.port.use_ecc_lane(*ecc_lane_);
  part_resources_.use_cipher_core(params.aes->core);
  for (const EngineDeclaration* declared : declared_engines(plans_)) {
    const std::string& name = declared->name();
    timed_.watch_engine(name, part_resources_.add_engine(name, (*declared)->spec(clock_hertz)));
  }
  if (params.write_buffer->depth != 0) timed_.port.post_writes_to(write_buffer_);
  // A posted write may read metadata long after its requester was answered. If the port waited for
  // those cycles, SystemC's time would overtake the requester's.
  deferred_port_.work_ahead_of_other_threads();
  for (const RegionPlan& plan : plans_) {
    regions_.push_back(plan.is_protected()
                           ? std::make_unique<Region>(plan, params, untimed_memory_, timed_, debug_,
                                                      part_resources_)
                           : nullptr);
  }
}

std::size_t Controller::region_of(Address address) const {
  // A program's data usually lie in the last region.
  if (plans_.back().range().contains(address)) return plans_.size() - 1;
  const auto found = std::ranges::partition_point(
      plans_, [&](const RegionPlan& plan) { return plan.range().end() <= address; });
  return static_cast<std::size_t>(found - plans_.begin());
}

Controller::Route Controller::route_to(std::size_t region) const {
  const RegionPlan& plan = plans_[region];
  return {plan.range(), plan.shape.writable, plan.executable, regions_[region].get()};
}

template <class Visit>
void Controller::for_each_part(const Request& request, Visit visit) const {
  Request part = request;
  for (std::size_t done = 0; done < request.data.size(); done += part.data.size()) {
    part.address = request.address + done;
    const std::size_t region = region_of(part.address);
    const Address end = std::min(plans_[region].range().end(), request.range().end());
    part.data = request.data.subspan(done, end - part.address);
    visit(region, part);
  }
}

bool Controller::allows(const Request& request) {
  if (request.data.empty() || !span_.contains(request.range())) return false;
  if (request.is_read() && request.kind != AccessKind::fetch) return true;
  // A fill may run past the edge of a region, so a fetch is judged by the word it wants.
  if (request.is_read()) return plans_[region_of(request.wanted_word())].executable;
  // A cache writes a line or group back whole, with whatever constants share it.
  bool reaches_writable = false;
  bool changes_read_only = false;
  for_each_part(request, [&](std::size_t region, const Request& part) {
    if (plans_[region].shape.writable) {
      reaches_writable = true;
    } else {
      changes_read_only = changes_read_only || !already_holds(part);
    }
  });
  return reaches_writable && !changes_read_only;
}

// A real bus has byte enables, and would leave out the constants in a line that is written back.
// Ours has none, so a write to read-only bytes is allowed if it does not change them.
bool Controller::already_holds(const Request& write) {
  std::vector<std::uint8_t> present(write.data.size());
  return debug_transport({.address = write.address, .data = present}) &&
         std::ranges::equal(present, write.data);
}

Response Controller::route_and_serve(const Request& request) {
  if (span_.contains(request.address)) latest_route_ = route_to(region_of(request.address));
  if (latest_route_.takes(request)) return transport_now(request);
  if (allows(request)) return serve_whole(request, nullptr);
  if (!request.is_prefetch) ++timed_.refusals;
  return Response::error(request);
}

Response Controller::serve_whole(const Request& request, const Route* route) {
  timed_.port.serve(request);
  Response response = route != nullptr ? serve(route->region, request) : serve_in_parts(request);
  response.waits.bus = timed_.port.bus_wait();
  response.next_request = never;
  if (response.ok() && timed_.port.failed()) response.status = Status::bus_error;
  if (timed_.uninitialised) [[unlikely]] {
    refuse_uninitialised(response);
  }
  if (!request.is_read() && response.ok()) announce_write(request);
  // Dirty metadata are written back after the response, so they delay only the next transfer.
  timed_.port.begin_write_backs();
  metadata_cache_.settle(request.at);
  return response;
}

// If the timed transfer was refused too, nothing is at that address, which is an ordinary bus
// error.
[[gnu::cold]] void Controller::refuse_uninitialised(Response& response) {
  const std::optional<Address> address = std::exchange(timed_.uninitialised, std::nullopt);
  response.status = Status::bus_error;
  if (!address || timed_.port.failed()) return;
  timed_.stop(response.last_word,
              fmt::format("its memory refuses the debug write to {:#010x} that gives protected "
                          "memory its first contents; expected a target with transport_dbg",
                          *address));
}

[[gnu::flatten]] Response Controller::pass_on(const Request& request) {
  ended_unprotected_ = true;
  Response response = pass_unprotected(request);
  if (!is_data(request.kind)) response.waits.bus = 0;
  response.next_request = never;
  return response;
}

// The port and the engines take work in order, so transfers overlap as far as those allow. Their
// answers leave in order too, and share one path.
Response Controller::transport_pipelined(Request request) {
  request.at = std::max(request.at, pipeline_.accepts_at());
  Response response = transport_now(request);
  const Cycle handing_over = request.is_read() ? 1 : request.words(request.word_bytes);
  pipeline_.admit(request, response, request.at + handing_over);
  return response;
}

inline Response Controller::serve(Region* region, const Request& request) {
  ended_unprotected_ = region == nullptr;
  return region == nullptr ? pass_unprotected(request) : region->transport(request);
}

Response Controller::pass_unprotected(const Request& request) {
  const PortState port(timed_.port);
  if (!request.is_read()) {
    for (PlaintextObserver* observer : timed_.observers)
      observer->sealed(request.address, request.data);
  }
  Response response = timed_.port.pass(request);
  port.charge_wait(request.at, response.waits);
  if (timed_.is_asked_for_openings()) announce_unprotected_read(request, response);
  return response;
}

[[gnu::noinline]] void Controller::announce_unprotected_read(const Request& request,
                                                             const Response& response) const {
  if (!request.is_read() || !response.ok()) return;
  for (PlaintextObserver* observer : timed_.observers) {
    observer->opened({.kind = request.kind,
                      .address = request.address,
                      .plaintext = request.data,
                      .requested = request.range(),
                      .released = response.first_word,
                      .is_prefetch = request.is_prefetch});
  }
}

// The regions are served one after another, in address order.
Response Controller::serve_in_parts(const Request& request) {
  Response whole{.last_word = request.at - 1};
  Burst burst(request);
  const Address wanted = request.wanted_word();
  for_each_part(request, [&](std::size_t region, Request part) {
    if (!whole.ok()) return;
    const bool has_wanted = part.range().contains(wanted);
    part.at = whole.last_word + 1;
    part.wanted = has_wanted ? static_cast<std::uint32_t>(wanted - part.address) : 0;
    const bool skipped = !part.is_read() && !plans_[region].shape.writable;
    const Response response =
        skipped ? Response{Status::ok, part.at + 1, part.at + part.words(part.word_bytes)}
                : serve(regions_[region].get(), part);
    if (has_wanted || !response.ok()) whole.first_word = response.first_word;
    whole.status = response.status;
    whole.last_word = response.last_word;
    whole.waits += response.waits;
    burst.add(part.range(), part, response);
  });
  if (whole.ok() && request.is_read()) std::move(burst).finish(whole);
  return whole;
}

bool Controller::debug_transport(const Request& request) {
  if (request.data.empty()) return true;
  if (!span_.contains(request.range())) return false;
  bool complete = true;
  // A timed request may be under way, and what this access cannot initialise is not its fault.
  const std::optional<Address> uninitialised = timed_.uninitialised;
  for_each_part(request, [&](std::size_t region, const Request& part) {
    const bool done = regions_[region] ? regions_[region]->debug_transport(part)
                                       : untimed_memory_.debug_transport(part);
    if (done && !part.is_read()) announce_write(part);
    complete = complete && done;
  });
  timed_.uninitialised = uninitialised;
  return complete;
}

void Controller::announce_write(const Request& request) const {
  for (PlaintextObserver* observer : timed_.observers) {
    observer->written(request.address, request.data);
  }
}

Cycle Controller::empty_cache(Cycle at) {
  timed_.port.serve({.at = at, .word_bytes = timed_.port.word_bytes()});
  const Cycle flushed = metadata_cache_.flush(at);
  Waits unreported;
  return std::max({flushed, timed_.port.idle_at(), write_buffer_.drain(at, unreported)});
}

// A protected burst always completes off chip. Only its delivery to the requester is cut short.
bool Controller::release_early(const EarlyRelease::Cut& cut, EarlyRelease* next) {
  if (pipeline_.overlaps()) return false;
  if (!ended_unprotected_) return true;
  if (timed_.port.posts_writes() || next == nullptr || !next->release_early(cut)) return false;
  timed_.port.end_early(cut);
  return true;
}

std::vector<RegionDescription> Controller::regions() const {
  std::vector<RegionDescription> descriptions;
  for (const RegionPlan& plan : plans_) {
    descriptions.push_back({plan.is_protected(), plan.shape, {}});
    if (plan.is_protected()) descriptions.back().parameters = values_by_path(*plan.scheme);
  }
  return descriptions;
}

std::optional<Placement> Controller::locate(Address address) const {
  if (!span_.contains(address)) return std::nullopt;
  const std::size_t region = region_of(address);
  Placement placement = plans_[region].locate(address);
  placement.region = region;
  return placement;
}

std::optional<Content> Controller::identify(Address off_chip) const {
  for (std::size_t region = 0; region < plans_.size(); ++region) {
    if (auto content = plans_[region].identify(off_chip)) {
      content->region = region;
      return content;
    }
  }
  return std::nullopt;
}

void Controller::note_private_memory() {
  for (const auto& region : regions_) {
    if (region) region->note_private_memory();
  }
}

void Controller::materialise(AddressRange off_chip) {
  const std::optional<Address> uninitialised = timed_.uninitialised;
  for (const auto& region : regions_) {
    if (region) region->materialise(off_chip);
  }
  timed_.uninitialised = uninitialised;
}

}  // namespace sealsim::protection
