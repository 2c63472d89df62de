// Scenarios for the controller's pads made ahead, its ciphers' IVs, and a prefetch that fails its
// check.
#include "config/plugins.hpp"
#include "registry/scenarios.hpp"
#include "sealsim/protection/cipher_core.hpp"

namespace sealsim::test {
namespace {

/// sealsim ships no cipher core, so this gives `aes.core` a value to take.
class SlowAes final : public protection::CipherCore {
 public:
  struct Params : protection::CipherCoreParams {
    [[nodiscard]] protection::CoreDescription describe() const override {
      constexpr protection::CoreTiming timing{.latency = 30, .interval = 7};
      return {protection::block_bytes, timing, timing};
    }
  };
  SlowAes(const Context& context, const Params& /*params*/) : aes_(context.key) {}

  protection::Block encrypt(const protection::Block& block) override { return aes_.encrypt(block); }
  protection::Block decrypt(const protection::Block& block) override {
    protection::Block result;
    aes_.decrypt(block, result);
    return result;
  }

 private:
  protection::Aes aes_;
};

}  // namespace

void add_controller(std::vector<Scenario>& all) {
  if (registry().find(SlowAes::family_name, "slow-aes") == nullptr) {
    registry().add<SlowAes>("slow-aes", "AES with a timing of its own");
  }
  all.push_back({{R"({"components": {
      "t": {"type": "traffic", "next": "secure", "bytes": 32, "count": 20},
      "secure": {"type": "secure_memory", "scheme": "gcm", "pads_ahead": 32, "next": "ram"},
      "ram": {"type": "ssram"}}})"}});

  for (const std::string scheme : {"esp32-xts", "otfad", "otfdec"}) {
    Scenario scenario = all.back();
    scenario.bench.set = {"secure.scheme=" + scheme};
    scenario.other_values = {{"secure.scheme.cipher.iv", "0123456789abcdef"},
                             {"secure.scheme.cipher.address", "0x1000"}};
    all.push_back(scenario);
  }

  for (const std::string scheme : {"synergy", "tdx"}) {
    const std::string region = R"({"base": 0, "size": "4KiB", "scheme": ")" + scheme + R"("})";
    for (const std::string& setting :
         {"secure.scheme=" + scheme, "secure.regions=[" + region + "]"}) {
      all.push_back({{R"({"components": {
          "t": {"type": "traffic", "next": "secure", "bytes": 128, "count": 20, "write_share": 0.5},
          "secure": {"type": "secure_memory", "next": "ram"}, "ram": {"type": "ssram"}}})",
                      {setting}}});
    }
  }

  // The traffic skips the forged unit, so only the prefetcher reads it.
  const char* const skipping = R"({"components": {
      "t": {"type": "traffic", "next": "ahead", "pattern": "strided", "bytes": 32, "count": 20,
            "gap_cycles": 50},
      "ahead": {"type": "prefetcher", "line": 32, "next": "secure"},
      "secure": {"type": "secure_memory", "scheme": "gcm", "next": "evil"},
      "evil": {"type": "attacker", "controller": "secure", "next": "ram",
               "attack": {"type": "spoof", "at": "0x120"}},
      "ram": {"type": "ssram"}}})";
  all.push_back({{skipping}});
  all.push_back({{skipping, {R"(secure.regions=[{"base": 0, "size": "4KiB", "scheme": "gcm"}])"}}});
}

}  // namespace sealsim::test
