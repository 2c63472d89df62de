// The secure memory controller as a model: it ties a Controller to the run.
#include <optional>

#include "builtin.hpp"
#include "protection/controller.hpp"
#include "protection/parts/parts.hpp"
#include "protection/plaintext_bypass.hpp"
#include "sealsim/early_release.hpp"
#include "sealsim/fast_forward.hpp"
#include "sealsim/fence.hpp"
#include "sealsim/held_writes.hpp"
#include "sealsim/model.hpp"
#include "sealsim/port_thread.hpp"
#include "sealsim/side_lane.hpp"

namespace sealsim::protection {
namespace {

MemoryRanges memory_behind(const ModelContext& context, const ControllerParams& params) {
  if (params.write_buffer->depth == 0) return MemoryRanges(std::vector<AddressRange>{});
  const Wiring& wiring = context.wiring();
  // The walk starts at the next component, since the controller's own window hides its metadata.
  if (!wiring.components().at(params.next.value())->roles().memory)
    return {wiring, params.next.value()};
  return MemoryRanges({{0, wiring.extent(params.next)}});
}

/// Whether nothing but the controller can see or change what lies behind it.
bool has_memory_to_itself(const ModelContext& context, const ControllerParams& params) {
  if (params.next.empty()) return false;
  const Roles next = context.wiring().components().at(params.next.value())->roles();
  return next.memory && !next.arbitrates;
}

class SecureMemory final : public Model,
                           private Environment,
                           public Controller,
                           public EarlyRelease,
                           public WriteGuard,
                           public HoldsWrites,
                           public PostsWrites,
                           public FastForwards {
 public:
  using Params = ControllerParams;

  SecureMemory(ModelContext& context, const Params& params)
      : Model(context),
        Controller(params,
                   plan_regions(params, context.wiring(), context.name(), context.program()),
                   context.wiring().clock_hertz(), context.connect(params.next),
                   memory_behind(context, params), *this, *this),
        params_(params),
        may_bypass_(has_memory_to_itself(context, params)) {
    if (posts_writes()) thread_.emplace(*this, deferred_port());
  }

  void start() override {
    end_loading();
    if (may_bypass_) note_private_memory();
    report_to(simulation().observers(), name());
    next_release_ = EarlyRelease::of(simulation(), params_.next.value());
    send_hints_to(dynamic_cast<const HostPrefetch*>(simulation().find(params_.next.value())));
    connect_side_lane(SideLane::of(simulation(), params_.next.value()));
  }

  Response transport(const Request& request) override {
    return bypass_ ? transport_bypassed(request) : Controller::transport(request);
  }
  bool debug_transport(const Request& request) override {
    return bypass_ ? bypass_->access(request) : Controller::debug_transport(request);
  }
  Cycle empty_cache(Cycle at) override { return Controller::empty_cache(at); }
  bool release_early(const Cut& cut) override {
    return bypass_ || Controller::release_early(cut, next_release_);
  }
  [[nodiscard]] bool refuses(const Request& write) override { return !allows(write); }
  [[nodiscard]] std::vector<Request> held_writes() override { return write_buffer().held_writes(); }
  [[nodiscard]] bool posts_writes() const override { return params_.write_buffer->depth != 0; }
  Cycle drain_writes(Cycle at, Waits& waits) override { return write_buffer().drain(at, waits); }

  void begin_fast_forward() override {
    if (!may_bypass_) return;
    memory_guard_ = dynamic_cast<WriteGuard*>(simulation().find(params_.next.value()));
    bypass_.emplace(*this);
  }
  void end_fast_forward() override {
    if (bypass_ && !bypass_->write_back()) {
      throw InputError(name() +
                       ": what the program wrote during the fast-forward cannot be sealed: "
                       "expected warm_up in its place");
    }
    bypass_.reset();
  }

 private:
  Response transport_bypassed(const Request& request) {
    const bool is_refused = !allows(request) || (!request.is_read() && memory_guard_ != nullptr &&
                                                 memory_guard_->refuses(request));
    if (is_refused || !bypass_->access(request)) return Response::error(request);
    return {Status::ok, request.at + 1, request.at + request.words(request.word_bytes)};
  }

  void report_refused_write(const Request& write, const Response& refusal) override {
    stop_for_refused_write(*this, write, refusal);
  }
  void report_alarm(Alarm alarm) override {
    alarm.component = name();
    simulation().raise_alarm(alarm);
  }
  void report_fault(Cycle at, const std::string& reason) override {
    simulation().stop(at, StopReason::fault, name() + ": " + reason);
  }
  [[nodiscard]] bool run_is_over(Cycle at) const override { return at > simulation().last_cycle(); }
  [[nodiscard]] Cycle counted_cycles() const override { return simulation().region_cycles(); }

  const Params& params_;
  bool may_bypass_;
  std::optional<PlaintextBypass> bypass_;
  WriteGuard* memory_guard_ = nullptr;
  std::optional<PortThread> thread_;
  EarlyRelease* next_release_ = nullptr;
};

}  // namespace
}  // namespace sealsim::protection

void sealsim::register_protection(Registry& registry) {
  using namespace protection;
  registry.add<SecureMemory>(
      "secure_memory", "Encrypts and checks off-chip memory, with a scheme composed of parts",
      "the time to load and expand keys and to seal memory at boot; reordering of an engine's "
      "operations, or of off-chip reads");
  register_parts(registry);
}
