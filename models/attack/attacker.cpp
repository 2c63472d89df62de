// The model that sits on the off-chip bus and lets one attack act there.
#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <memory>
#include <stdexcept>
#include <utility>

#include "attacks/attacks.hpp"
#include "builtin.hpp"
#include "forged_bytes.hpp"
#include "plain_layout.hpp"
#include "sealsim/early_release.hpp"
#include "sealsim/host_prefetch.hpp"
#include "sealsim/memory_array.hpp"
#include "sealsim/output_port.hpp"
#include "sealsim/run_listener.hpp"
#include "sealsim/running.hpp"
#include "sealsim/side_lane.hpp"
#include "targets.hpp"
#include "trigger.hpp"
#include "witness.hpp"

namespace sealsim::attack {
namespace {

struct AttackerParams : ModelParams {
  Part<Attack> attack{this, "attack", "monitor", "the attack to carry out"};
  Link controller{this, "controller", "", "the secure memory controller in front, if there is one",
                  LinkKind::peer};
  Link next{this, "next", required, "the off-chip memory"};

  /// It takes no time, so it can stand before a memory that has a port for each master.
  [[nodiscard]] Roles roles() const override { return {.arbitrates = controller.empty()}; }

  [[nodiscard]] std::uint64_t extent(const Wiring& wiring) const {
    return next.empty() ? 0 : wiring.extent(next);
  }

  [[nodiscard]] Places places(const Wiring& wiring, const Program* program,
                              const std::string& name) const {
    return {wiring, program, controller.empty() ? name : controller.value(), name, extent(wiring)};
  }

  void review(Review& review) const override {
    const Places known = places(review.wiring, review.program, review.component);
    std::vector<const Text*> named = attack->places();
    named.push_back(&attack->at);
    for (const Text* place : named) {
      if (!place->empty()) std::ignore = known.off_chip(*place);
    }
    if (!attack->trigger->symbol.empty()) std::ignore = known.instruction(attack->trigger->symbol);
  }
};

class Attacker final : public Model,
                       public EarlyRelease,
                       public SideLane,
                       public HostPrefetch,
                       public FindingSource,
                       public RunListener,
                       public WitnessedAttacker,
                       private OffChip {
 public:
  using Params = AttackerParams;

  Attacker(ModelContext& context, const Params& params)
      : Model(context),
        context_(context),
        params_(params),
        tampering_(dynamic_cast<const TamperingParams*>(&*params.attack)),
        next_(context.connect(params.next)),
        size_(params.extent(context.wiring())),
        plain_layout_(size_),
        places_(params.places(context.wiring(), context.program(), name())),
        trigger_(*params.attack->trigger, places_),
        random_(params.attack->seed) {}

  void platform_built() override { trigger_.watch_cores(context_); }

  void start() override {
    if (!controller().empty()) {
      layout_ = dynamic_cast<protection::PublicLayout*>(simulation().find(controller()));
      if (layout_ == nullptr) params_.controller.reject("expected a secure memory controller");
    }
    next_lane_ = SideLane::of(simulation(), params_.next.value());
    next_release_ = EarlyRelease::of(simulation(), params_.next.value());
    next_hinted_ = dynamic_cast<const HostPrefetch*>(simulation().find(params_.next.value()));
    regions_ = layout_->regions();
    targets_.emplace(*params_.attack, places_, *layout_, random_);
    while_running(attack_label_, [this] {
      attack_ = params_.attack.make(*this);
      if (!targets_->exist_for(*attack_)) attack_.reset();
      enter(Stage::waiting);
    });
    if (needs_.evidence) return;
    for (Witness* witness : witnesses_) witness->expect_no_evidence();
  }

  Response transport(const Request& request) override {
    return intercept(request, [&] { return transport_to_memory(next_port_, request); });
  }

  bool move_beside(const Request& request) override {
    Request beside = request;
    beside.at = latest_request_;
    return intercept(beside,
                     [&] {
                       const bool moved = SideLane::move(next_lane_, next_, beside);
                       return Response{moved ? Status::ok : Status::bus_error, idle_from_ - 1,
                                       idle_from_ - 1};
                     })
        .ok();
  }

  bool debug_transport(const Request& request) override {
    if (!next_.debug_transport(request)) return false;
    if (request.is_read()) return true;
    if (stays_in_memory()) forged_.forget_changed(request);
    for (Witness* witness : witnesses_) witness->debug_written(request);
    return true;
  }

  bool release_early(const Cut& cut) override {
    return next_release_ != nullptr && next_release_->release_early(cut);
  }

  void prefetch_on_host(std::span<const Address> addresses) const override {
    if (next_hinted_ != nullptr) next_hinted_->prefetch_on_host(addresses);
  }

  Findings conclude(Cycle last) override {
    if (attack_) {
      if (stage_ == Stage::waiting && trigger_.has_fired(last)) stage_ = Stage::triggered;
      while_running(attack_label_, [&] {
        offer_live(last);
        attack_->finish();
      });
    }
    const auto kind = static_cast<std::size_t>(targets_->kind());
    findings_["target"] = params_.attack->target.choices()[kind];
    findings_["passive"] = is_passive();
    findings_["applicable"] = attack_ != nullptr;
    findings_["triggered"] = stage_ != Stage::waiting;
    findings_["struck"] = stage_ == Stage::done;
    findings_["bytes_changed"] = bytes_changed_;
    if (bytes_changed_ != 0) findings_["forged_crc32"] = fmt::format("{:08x}", forged_crc_);
    return findings_;
  }

  void add_witness(Witness& witness) override {
    witnesses_.push_back(&witness);
    if (!needs_.evidence) witness.expect_no_evidence();
  }
  [[nodiscard]] bool is_passive() const override { return tampering_ == nullptr; }
  [[nodiscard]] const std::string& controller() const override {
    return params_.controller.value();
  }

 private:
  /// Lets the attack act before and after `move` passes a request on.
  template <class Move>
  Response intercept(const Request& request, Move move) {
    const bool takes_part = attack_ && AddressRange{0, size_}.contains(request.range());
    if (takes_part) while_running(attack_label_, [&] { prepare_for(request); });
    Response response = move();
    if (response.ok()) follow_up(request, response, takes_part);
    return response;
  }

  [[gnu::always_inline]] void follow_up(const Request& request, const Response& response,
                                        bool takes_part) {
    forged_in_transfer_.clear();
    if (forged_.may_overlap(request.range())) {
      if (request.is_read()) forged_.apply(request, forged_in_transfer_);
      if (!request.is_read() || !stays_in_memory()) forged_.forget(request.range());
    }
    for (Witness* witness : witnesses_) witness->moved(request, response, forged_in_transfer_);
    if (takes_part && needs_.transfers) {
      while_running(attack_label_, [&] { attack_->after(request); });
    }
    idle_from_ = response.last_word + 1;
    latest_request_ = request.at;
    wrote_counter_ = !request.is_read() && request.kind == AccessKind::counter;
  }

  void enter(Stage stage) {
    stage_ = stage;
    needs_ = attack_ ? attack_->needs() : Needs{false, false, false, false};
  }

  [[nodiscard]] bool picks_live() const {
    return needs_.victims && params_.attack->pick == Pick::live;
  }

  [[nodiscard]] bool stays_in_memory() const {
    return tampering_ != nullptr && tampering_->lasts == Lasts::memory;
  }

  // Nothing reads memory between transfers. Acting just before the next transfer therefore has the
  // same effect as acting in the trigger's own cycle, and needs no thread.
  [[gnu::always_inline]] void prepare_for(const Request& request) {
    if (stage_ == Stage::waiting) check_trigger(request);
    // A unit whose counter, data and tag are only partly written is in no state to be copied.
    const bool mid_write =
        !request.is_read() && (wrote_counter_ || request.kind == AccessKind::tag);
    if (!mid_write) offer_live(request.at);
    now_ = request.at;
    if (stage_ == Stage::triggered && needs_.victims && request.is_read()) {
      targets_->offer_read(request, strike_);
    }
    if (stage_ != Stage::done && (needs_.live_victims || (picks_live() && !offered_live_))) {
      targets_->note_live(request);
    }
    if (needs_.transfers) attack_->before(request);
  }

  void check_trigger(const Request& request) {
    if (trigger_.counts_accesses(request.at)) {
      targets_->find_items(request, counted_items_);
      if (!counted_items_.empty()) trigger_.count_access(request.at);
    }
    if (trigger_.has_fired(request.at)) enter(Stage::triggered);
  }

  /// Offers the attack the live victims, which are those that have crossed the bus. That happens
  /// once, in the first idle cycle from the trigger on.
  void offer_live(Cycle latest) {
    if (stage_ != Stage::triggered || std::exchange(offered_live_, true)) return;
    now_ = std::min(std::max(idle_from_, trigger_.cycle()), latest);
    if (picks_live()) targets_->offer_all(strike_);
  }

  [[nodiscard]] const protection::PublicLayout& layout() const override { return *layout_; }
  [[nodiscard]] const protection::RegionDescription& region(std::size_t index) const override {
    return regions_.at(index);
  }
  [[nodiscard]] std::uint64_t size() const override { return size_; }
  [[nodiscard]] Stage stage() const override { return stage_; }

  /// Addresses at which nothing answers read as zeros.
  Data read(AddressRange range) override {
    Data bytes(range.size);
    if (range.base >= size_) return bytes;
    range.size = std::min(range.size, size_ - range.base);
    layout_->materialise(range);
    next_.debug_transport({.address = range.base, .data = std::span(bytes).first(range.size)});
    return bytes;
  }

  void read_again(Address address, protection::ByteSpan into) override {
    if (AddressRange{0, size_}.contains({address, into.size()}) &&
        next_.debug_transport({.address = address, .data = into})) {
      return;
    }
    OffChip::read_again(address, into);
  }

  void overwrite(Address address, ByteView bytes) override {
    if (tampering_ == nullptr) {
      throw std::logic_error("an attack that changes bytes needs TamperingParams");
    }
    enter(Stage::done);
    Data stored = read({address, std::min(bytes.size(), size_ - std::min(size_, address))});
    for (std::size_t i = 0; i < stored.size(); ++i) {
      if (stored[i] == bytes[i]) continue;
      if (bytes_changed_++ == 0) note_injection(address + i);
      stored[i] = bytes[i];
      forged_.set(address + i, bytes[i]);
      std::array<std::uint8_t, 9> change{};
      protection::put_big_endian<8>(change.data(), address + i);
      change.back() = bytes[i];
      forged_crc_ = crc32_z(forged_crc_, change.data(), change.size());
    }
    if (stays_in_memory()) {
      next_.debug_transport({.command = Command::write, .address = address, .data = stored});
    }
  }

  void note_injection(Address off_chip) {
    findings_["injected_cycle"] = now_;
    findings_["off_chip_address"] = fmt::format("{:#x}", off_chip);
    if (const auto content = layout_->identify(off_chip)) {
      const Address offset = content->kind == AccessKind::data ? off_chip - content->item.base : 0;
      note_victim(content->serves.base, std::max(std::min(offset, content->serves.size - 1),
                                                 aimed_offset(content->serves)));
    }
  }

  /// Where `at` starts within `victim`, or else 0. A replay changes a whole unit, whose first byte
  /// may belong to another variable than the one that the user named.
  [[nodiscard]] Address aimed_offset(AddressRange victim) const {
    if (params_.attack->at.empty()) return 0;
    const Address aimed = places_.off_chip(params_.attack->at).range.base;
    return victim.contains(aimed) ? aimed - victim.base : 0;
  }

  void note_victim(Address base, Address offset) {
    findings_["address"] = fmt::format("{:#x}", base);
    const std::optional<Address> address = places_.program_address(base + offset);
    if (!address) return;
    findings_["program_address"] = fmt::format("{:#x}", *address);
    if (std::string symbol = places_.name_of(*address); !symbol.empty()) {
      findings_["symbol"] = std::move(symbol);
    }
  }

  std::vector<Victim> victims_of(const Request& request) override { return targets_->of(request); }
  void items_of(const Request& request, std::vector<protection::Content>& items) override {
    targets_->find_items(request, items);
  }
  std::optional<Victim> random_live() override {
    if (!needs_.live_victims) {
      throw std::logic_error("an attack that draws live victims must have them in its needs");
    }
    return targets_->random_live();
  }
  std::optional<Victim> victim_at(const Text& place) override {
    return targets_->at(places_.off_chip(place));
  }
  std::uint64_t random(std::uint64_t bound) override { return random_() % bound; }

  void record(Address address, ByteView stored) override {
    for (Witness* witness : witnesses_) witness->recorded(address, stored);
  }
  void guess(Address address, ByteView plaintext, std::optional<Address> other) override {
    if (!findings_.contains("address")) note_victim(address, 0);
    for (Witness* witness : witnesses_) witness->guessed(address, plaintext, other);
  }
  void note(const std::string& name, Finding value) override { findings_[name] = std::move(value); }

  ModelContext& context_;
  const Params& params_;
  std::string attack_label_ = fmt::format("{}.attack ({})", name(), params_.attack.type());
  const TamperingParams* tampering_;  ///< Null for a passive attack.
  Target& next_;
  OutputPort next_port_{next_};
  SideLane* next_lane_ = nullptr;
  EarlyRelease* next_release_ = nullptr;
  const HostPrefetch* next_hinted_ = nullptr;
  std::uint64_t size_;
  PlainLayout plain_layout_;
  protection::PublicLayout* layout_ = &plain_layout_;
  std::vector<protection::RegionDescription> regions_;
  Places places_;
  Trigger trigger_;
  std::mt19937_64 random_;
  std::optional<Targets> targets_;
  std::unique_ptr<Attack> attack_;  ///< Null if it does not apply.
  const Targets::Strike strike_ = [this](const Victim& victim) {
    if (attack_->applies(victim.placement) && attack_->strike(victim)) enter(Stage::done);
    return stage_ == Stage::done;
  };

  Stage stage_ = Stage::waiting;
  Needs needs_;
  bool offered_live_ = false;
  Cycle now_ = 0;
  Cycle latest_request_ = 0;
  Cycle idle_from_ = 0;
  bool wrote_counter_ = false;  ///< In the latest transfer.
  ForgedBytes forged_;
  std::vector<Address> forged_in_transfer_;
  std::vector<protection::Content> counted_items_;  ///< Room for a trigger that counts accesses.
  std::int64_t bytes_changed_ = 0;
  uLong forged_crc_ = 0;  ///< Of each changed byte's address and value, to tell forgeries apart.
  std::vector<Witness*> witnesses_;
  Findings findings_;
};

}  // namespace
}  // namespace sealsim::attack

void sealsim::register_attack(Registry& registry) {
  using namespace attack;
  registry.add<Attacker>("attacker", "Carries out one attack on the off-chip bus, without keys",
                         "the delay of an interposer; side channels; faults inside the chip");
  register_judge(registry);
  register_plain_attacks(registry);
  register_replays(registry);
  register_forgeries(registry);
  register_passive_attacks(registry);
}
