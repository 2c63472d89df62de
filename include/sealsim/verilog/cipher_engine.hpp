// A block cipher in Verilog as the lanes of the secure memory controller's AES engine:
//
//     registry.add<verilog::CipherEngine<Vmine>>("mine", "My core");
//
// Every block goes through the Verilog. Its timing is measured once, and the engine keeps to that.
#pragma once

#include <algorithm>
#include <array>
#include <random>
#include <string>
#include <vector>

#include "sealsim/protection/cipher_core.hpp"
#include "sealsim/registry.hpp"
#include "sealsim/verilog/cipher_driver.hpp"

namespace sealsim::verilog {

/// Finds a core's latency and issue interval, and refuses one that those two do not describe.
template <class Top>
class CipherMeasurement {
 public:
  static const protection::CoreDescription& result() {
    static const protection::CoreDescription description = CipherMeasurement().measure();
    return description;
  }

 private:
  using Driver = CipherDriver<Top>;

  protection::CoreDescription measure() {
    driver_.load_key(random_bytes<Driver::key_bytes>());
    protection::CoreDescription description{Driver::key_bytes, time(Direction::encrypt)};
    if (Driver::decrypts) {
      description.decryption = time(Direction::decrypt);
      const protection::Block plaintext = random_bytes<protection::block_bytes>();
      const protection::Block ciphertext = driver_.run(plaintext, Direction::encrypt).block;
      if (driver_.run(ciphertext, Direction::decrypt).block != plaintext) {
        driver_.fail("does not decrypt what it has encrypted");
      }
    }
    return description;
  }

  protection::CoreTiming time(Direction direction) {
    // In a stream, an out_valid that stays high would pass for the next block's answer.
    driver_.run({}, direction);
    driver_.idle_until_ready(Driver::patience);

    std::vector<BlockPassage> passages(2);
    driver_.stream(passages, direction);
    const protection::CoreTiming timing{passages[0].latency(),
                                        passages[1].taken - passages[0].taken};

    // Enough to fill a pipeline twice over, and a small queue before it.
    passages.resize(static_cast<std::size_t>(32 + (2 * timing.latency / timing.interval)));
    for (BlockPassage& passage : passages) passage.block = random_bytes<protection::block_bytes>();
    const std::vector<BlockPassage> inputs = passages;
    driver_.stream(passages, direction);
    for (std::size_t i = 0; i < passages.size(); ++i) {
      require_same("latency", timing.latency, passages[i].latency());
      if (i != 0) {
        require_same("issue interval", timing.interval, passages[i].taken - passages[i - 1].taken);
      }
      if (driver_.run(inputs[i].block, direction).block != passages[i].block) {
        driver_.fail("gives another result for a block in a stream than for that block alone");
      }
    }
    return timing;
  }

  void require_same(const std::string& what, Tick first, Tick later) const {
    if (first == later) return;
    driver_.fail("has no fixed " + what + ": it was " + std::to_string(first) + " and then " +
                 std::to_string(later) + "; an engine needs a fixed one");
  }

  template <std::size_t Size>
  std::array<std::uint8_t, Size> random_bytes() {
    std::array<std::uint8_t, Size> bytes{};
    std::ranges::generate(bytes, [this] { return static_cast<std::uint8_t>(random_()); });
    return bytes;
  }

  Driver driver_;
  std::mt19937 random_{1};
};

template <class Top>
class CipherEngine final : public protection::CipherCore {
 public:
  struct Params : protection::CipherCoreParams {
    [[nodiscard]] protection::CoreDescription describe() const override {
      return CipherMeasurement<Top>::result();
    }
  };

  CipherEngine(const Context& context, const Params& params) : measured_(params.describe()) {
    driver_.load_key(context.key);
  }

  protection::Block encrypt(const protection::Block& block) override {
    return run(block, Direction::encrypt, measured_.encryption);
  }
  protection::Block decrypt(const protection::Block& block) override {
    return run(block, Direction::decrypt, measured_.decryption.value_or(measured_.encryption));
  }

 private:
  protection::Block run(const protection::Block& block, Direction direction,
                        protection::CoreTiming timing) {
    const BlockPassage passage = driver_.run(block, direction);
    if (passage.latency() != timing.latency) {
      driver_.fail("took " + std::to_string(passage.latency()) +
                   " clocks for a block, and was measured at " + std::to_string(timing.latency) +
                   "; an engine needs a fixed latency");
    }
    return passage.block;
  }

  protection::CoreDescription measured_;
  CipherDriver<Top> driver_;
};

}  // namespace sealsim::verilog
