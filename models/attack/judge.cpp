// Keeps a copy of the true plaintext, and notes what became of the attacker's bytes. It changes
// nothing, and neither the attacker nor any scheme can see it.
#include <algorithm>
#include <map>
#include <stdexcept>

#include "exposure.hpp"
#include "leaks.hpp"
#include "sealsim/image.hpp"
#include "sealsim/model.hpp"
#include "sealsim/run_listener.hpp"
#include "stored_plaintext.hpp"
#include "witness.hpp"

namespace sealsim::attack {
namespace {

using namespace protection;

constexpr std::uint64_t word_bytes = 4;

/// Evidence about an address whose plaintext the controller has yet to announce.
struct PostponedEvidence {
  bool is_guess = false;
  Address address = 0;
  std::vector<std::uint8_t> bytes;
  std::optional<Address> other;
};

class Judge final : public Model,
                    public FindingSource,
                    public RunListener,
                    private Witness,
                    private PlaintextObserver {
 public:
  struct Params : ModelParams {
    Link attacker{this, "attacker", required, "the attacker to watch", LinkKind::peer};

    [[nodiscard]] Roles roles() const override { return {.target = false}; }
  };

  Judge(ModelContext& context, const Params& params)
      : Model(context), context_(context), attacker_(params.attacker) {}

  void platform_built() override { exposure_.watch_cores(context_); }

  void start() override {
    auto* attacker = dynamic_cast<WitnessedAttacker*>(simulation().find(attacker_.value()));
    if (attacker == nullptr) attacker_.reject("expected a component of the type attacker");
    attacker->add_witness(*this);
    Model* controller = simulation().find(attacker->controller());
    if (auto* source = dynamic_cast<PlaintextSource*>(controller)) {
      want_openings(false);
      source->add_plaintext_observer(*this);
      layout_ = dynamic_cast<const PublicLayout*>(controller);
      regions_ = layout_->regions();
      keeps_plaintext_ = !attacker->is_passive();
      leaks_.use_layout(*layout_);
    } else if (controller != nullptr) {
      // Without the plaintext, the judge would mistake ciphertext for it, and could not tell a
      // timely alarm from a late one.
      attacker_.reject("its controller " + controller->name() +
                       " shows no plaintext to judge by: expected a protection::PlaintextSource");
    }
    Model& entry = layout_ != nullptr ? *controller : *simulation().find(attacker_.value());
    for (const PlacedProgram& placed : context_.wiring().programs()) copy_program(placed, entry);
    for (const ImageExtent& image : images_reached(context_.wiring(), attacker_.value())) {
      if (image.is_plaintext) continue;
      for (const AddressRange& range : image.ranges) copy_image(range, entry);
    }
  }

  void alarm_raised(const Alarm& alarm) override {
    first_alarm_ = std::min(first_alarm_, alarm.cycle);
    if (alarm.action != AlarmAction::log) exposure_.note_containment(alarm.cycle);
  }

  Findings conclude(Cycle /*last*/) override {
    Findings findings{{"tested", tested_ || !forged_metadata_.empty()}};
    if (dropped_) findings["dropped"] = true;
    if (first_alarm_ != never) findings["alarm_cycle"] = first_alarm_;
    if (exposure_.has_occurred()) findings["used_cycle"] = exposure_.first_bad_release();
    if (first_forged_read_ != never) {
      const RetiredCounts exposed = exposure_.total();
      findings["fetched_cycle"] = first_forged_read_;
      findings["instructions_on_bad_data"] = static_cast<std::int64_t>(exposed.instructions);
      findings["stores_on_bad_data"] = static_cast<std::int64_t>(exposed.stores);
    }
    leaks_.report(findings);
    return findings;
  }

 private:
  /// The program was loaded before the judge could see any write.
  void copy_program(const PlacedProgram& placed, Model& entry) {
    for (const Program::Segment& segment : placed.program->segments) {
      const AddressRange loaded{segment.load_address, segment.bytes.size()};
      if (loaded.size == 0) continue;
      for (const AddressRange& part : placed.wiring->reaching(entry.name(), loaded)) {
        copy_plaintext(part, entry);
      }
    }
  }

  /// Unit by unit, since an image may hold some that fail their check and are never used.
  void copy_image(AddressRange off_chip, Model& entry) {
    if (layout_ == nullptr) return copy_plaintext(off_chip, entry);
    for (Address address = off_chip.base; address < off_chip.end();) {
      const std::optional<Content> content = layout_->identify(address);
      if (content && content->kind == AccessKind::data) copy_plaintext(content->serves, entry);
      address = content ? content->item.end() : align_down(address, word_bytes) + word_bytes;
    }
  }

  void copy_plaintext(AddressRange range, Model& entry) {
    std::vector<std::uint8_t> bytes(range.size);
    if (entry.debug_transport({.address = range.base, .data = bytes})) written(range.base, bytes);
  }

  void expect_no_evidence() override { expects_evidence_ = false; }

  void moved(const Request& request, const Response& response,
             std::span<const Address> forged) override {
    if (!forged.empty()) {
      first_forged_read_ = std::min(first_forged_read_, request.at);
      want_openings(true);
    }
    if (layout_ == nullptr) {
      moved_unprotected(request, response, !forged.empty());
    } else if (request.is_read()) {
      if (request.kind == AccessKind::data) prepare_for_write_back(request.address);
      if (!tested_ && !(forged.empty() && suspects_.empty())) note_suspects(request, forged);
    } else if (expects_evidence_ && request.kind == AccessKind::data) {
      stored_.note_stored(plaintext_range_of(request.range()));
    }
  }

  void sealed(Address address, ByteView plaintext) override {
    if (expects_evidence_) stored_.note_sealed(address, plaintext);
  }

  /// The controller's addresses whose units are stored in a burst of data.
  [[nodiscard]] AddressRange plaintext_range_of(AddressRange burst) const {
    const std::optional<Content> first = layout_->identify(burst.base);
    const std::optional<Content> last = layout_->identify(burst.end() - 1);
    if (!first || !last || !regions_[first->region].is_protected) return burst;
    return {first->serves.base, last->serves.end() - first->serves.base};
  }

  void moved_unprotected(const Request& request, const Response& response, bool forged) {
    tested_ = tested_ || forged;
    if (!request.is_read()) {
      written(request.address, request.data);
    } else if (forged) {
      exposure_.note_bad_release(response.first_word);
    }
  }

  /// Forged counters and nodes test the scheme as soon as they are read. A forged tag may arrive
  /// with its line and never be used, so a tag or a unit counts as a test only once that unit is
  /// opened.
  void note_suspects(const Request& read, std::span<const Address> forged) {
    std::erase_if(suspects_, [&](const Content& old) { return old.item.overlaps(read.range()); });
    for (const Address address : forged) {
      const std::optional<Content> content = layout_->identify(address);
      if (!content) continue;
      const bool is_metadata =
          content->kind == AccessKind::counter || content->kind == AccessKind::tree;
      if (is_metadata) forged_metadata_[content->item.base] = content->serves;
      suspects_.push_back(*content);
    }
  }

  void opened(const Opening& opening) override {
    if (first_forged_read_ == never) return;
    const AddressRange range{opening.address, opening.plaintext.size()};
    if (opening.is_prefetch && !opening.passed) {
      dropped_ = true;
      std::erase_if(forged_metadata_,
                    [&](const auto& item) { return item.second.overlaps(range); });
      std::erase_if(suspects_, [&](const Content& each) { return each.serves.overlaps(range); });
      return;
    }
    tested_ = tested_ || std::ranges::any_of(suspects_, [&](const Content& content) {
                return content.serves.overlaps(range);
              });
    if (opening.purpose == Purpose::read && opening.released < exposure_.first_bad_release()) {
      exposure_.note_bad_release(release_of_bad_bytes(opening));
    }
  }

  /// The copies of a line that a cache has read are brought into the host's cache before they are
  /// written. An off-chip address will do for this hint, since most units are stored in place.
  void prepare_for_write_back(Address address) const {
    plaintext_.prefetch(address);
    stored_.bytes().prefetch(address);
  }

  /// `never` if the chip was given only true bytes.
  [[nodiscard]] Cycle release_of_bad_bytes(const Opening& opening) {
    const std::size_t size = opening.plaintext.size();
    truth_.resize(size);
    plaintext_.read(opening.address, truth_);
    if (std::ranges::equal(ByteView(truth_), opening.plaintext)) return never;
    Cycle first = never;
    for (std::size_t at = 0; at < size; ++at) {
      const Address address = opening.address + at;
      if (truth_[at] == opening.plaintext[at] || !opening.requested.contains(address)) continue;
      first = std::min(first, opening.release_of ? opening.release_of(address) : opening.released);
    }
    return first;
  }

  void written(Address address, ByteView plaintext) override {
    if (keeps_plaintext_) plaintext_.write(address, plaintext);
    std::erase_if(suspects_, [&](const Content& content) {
      return content.serves.overlaps({address, plaintext.size()});
    });
    if (!expects_evidence_) return;
    stored_.note_written(address, plaintext);
    for (const PostponedEvidence& each : postponed_) {
      leaks_.weigh({each.is_guess, each.address, each.bytes, each.other});
    }
    postponed_.clear();
  }

  void debug_written(const Request& request) override {
    if (layout_ == nullptr) written(request.address, request.data);
  }

  void recorded(Address address, ByteView stored) override { weigh({false, address, stored}); }
  void guessed(Address address, ByteView plaintext, std::optional<Address> other) override {
    weigh({true, address, plaintext, other});
  }

  void weigh(const Leaks::Evidence& evidence) {
    if (!expects_evidence_) {
      throw std::logic_error("an attack that records or guesses must have `evidence` in its needs");
    }
    if (stored_.is_known(evidence.address) &&
        (!evidence.other || stored_.is_known(*evidence.other))) {
      return leaks_.weigh(evidence);
    }
    postponed_.push_back({evidence.is_guess,
                          evidence.address,
                          {evidence.bytes.begin(), evidence.bytes.end()},
                          evidence.other});
  }

  ModelContext& context_;
  const Link& attacker_;
  const PublicLayout* layout_ = nullptr;  ///< Null if there is no controller.
  std::vector<RegionDescription> regions_;
  /// Only forged bytes that a controller has opened are compared with `plaintext_`. With no
  /// controller, they are bad data as they stand.
  bool keeps_plaintext_ = false;
  SparseBytes plaintext_;            ///< What the chip has written, and should read back.
  std::vector<std::uint8_t> truth_;  ///< Room for one opening's share of that.

  std::vector<Content> suspects_;  ///< Forged, fetched, and not yet opened.
  /// What each forged line of counters or node that was read serves, by its address.
  std::map<Address, AddressRange> forged_metadata_;
  bool tested_ = false;   ///< The chip has opened a unit that depends on forged bytes.
  bool dropped_ = false;  ///< A prefetch has failed its check.
  Cycle first_forged_read_ = never;
  Cycle first_alarm_ = never;
  Exposure exposure_;

  bool expects_evidence_ = true;
  StoredPlaintext stored_;
  Leaks leaks_{stored_.bytes()};
  std::vector<PostponedEvidence> postponed_;
};

}  // namespace

void register_judge(Registry& registry) {
  registry.add<Judge>("attack_judge", "Knows the plaintext, and notes what an attack achieved",
                      "the flow of bad data through registers: all that retires after their "
                      "release counts as having run on them");
}

}  // namespace sealsim::attack
