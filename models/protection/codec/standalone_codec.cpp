// The controller's own Codec, for units that the caller makes up.
#include <utility>

#include "protection/codec/codec.hpp"
#include "protection/declared_engines.hpp"
#include "sealsim/protection/unit_codec.hpp"

namespace sealsim::protection {
namespace {

class StandaloneCodec final : public UnitCodec {
 public:
  StandaloneCodec(const ControllerParams& params, RegionPlan plan) : plan_(std::move(plan)) {
    resources_.use_cipher_core(params.aes->core);
    for (const EngineDeclaration* declared : engines_of(*plan_.scheme)) {
      resources_.add_engine(declared->name(), (*declared)->spec());
    }
    codec_.emplace(plan_, 0, resources_);
  }

  [[nodiscard]] RegionDescription region() const override {
    return {true, plan_.shape, values_by_path(*plan_.scheme)};
  }
  [[nodiscard]] Placement locate(Address address) const override { return plan_.locate(address); }

  [[nodiscard]] std::vector<PartKey> keys() override {
    std::vector<PartKey> keys;
    add_keys(plan_.scheme->cipher, keys);
    add_keys(plan_.scheme->authenticator, keys);
    return keys;
  }

  void seal(UnitBytes& bytes) override {
    Unit unit = unit_over(bytes);
    codec_->seal(unit, bytes.tag);
  }
  bool open(UnitBytes& bytes) override {
    Unit unit = unit_over(bytes);
    const Codec::Opened opened = codec_->open(unit, bytes.tag);
    return opened.cipher_passed && !opened.bad_piece;
  }

 private:
  /// Builds the part once more, to see which keys it asks for.
  template <class Family>
  void add_keys(const Part<Family>& part, std::vector<PartKey>& keys) {
    if (!part.chosen()) return;
    std::vector<Keys::Issued> issued;
    PartContext context{plan_.shape, Keys(plan_.key), &resources_, Family::family_name};
    context.keys.record_in(issued);
    while_running(label_of(plan_.scheme_path, part), [&] { return part.make(context); });
    for (Keys::Issued& key : issued) keys.push_back({part.name(), std::move(key)});
  }

  Unit unit_over(UnitBytes& bytes) {
    static constexpr std::array<std::uint64_t, 1> no_counters{};
    bytes.plaintext.resize(plan_.shape.unit_bytes);
    bytes.ciphertext.resize(plan_.shape.stored_bytes);
    bytes.tag.resize(plan_.shape.tag_bytes);
    Unit unit;
    unit.engines = &engines_;
    unit.address = bytes.address;
    unit.counters = no_counters;
    if (!bytes.counters.empty()) unit.counters = bytes.counters;
    unit.plaintext = bytes.plaintext;
    unit.ciphertext = bytes.ciphertext;
    return unit;
  }

  RegionPlan plan_;
  StatGroup stats_;
  Engines engines_{{&stats_, "aes", {}},
                   {&stats_, "ghash", {}},
                   {&stats_, "hash", {}},
                   {&stats_, "counters", {}},
                   false};
  PartResources resources_{stats_};
  std::optional<Codec> codec_;
};

}  // namespace

std::vector<std::unique_ptr<UnitCodec>> ControllerParams::unit_codecs(
    const Wiring& wiring, const std::string& component) const {
  std::vector<std::unique_ptr<UnitCodec>> codecs;
  for (RegionPlan& plan : plan_regions(*this, wiring, component, nullptr)) {
    if (!plan.is_protected()) continue;
    codecs.push_back(std::make_unique<StandaloneCodec>(*this, std::move(plan)));
  }
  return codecs;
}

}  // namespace sealsim::protection
