// The base class of counter-mode ciphers. They XOR the data with a pad (a keystream), which is AES
// of a seed (a counter block) and so can be computed before the data arrive.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "protection/parts/parts.hpp"
#include "sealsim/protection/parts.hpp"

namespace sealsim::protection {

struct PadParams : PartParams {
  Param<Cycles> xor_cycles{this, "xor_cycles", 0, "the time to XOR the pad with the data"};

  [[nodiscard]] std::size_t smallest_unit() const override { return min_unit_bytes; }

  static void describe_pad(SchemeShape& shape, unsigned counter_bits, Address address_end) {
    shape.uses_pad = true;
    if (shape.counter_bits > counter_bits) {
      throw PartMismatch(fmt::format("has room in its seed for a counter of {} bits, not of {}",
                                     counter_bits, shape.counter_bits));
    }
    if (shape.range.end() > address_end) {
      throw PartMismatch(
          fmt::format("has room in its seed for addresses below {:#x} only", address_end));
    }
  }
};

class PadCipher : public Cipher {
 public:
  [[gnu::flatten]] void encrypt(Unit& unit) final {
    apply(unit, unit.plaintext, unit.ciphertext);
    time(unit, unit.plaintext_ready, unit.ciphertext_ready);
  }
  [[gnu::flatten]] bool decrypt(Unit& unit) final {
    apply(unit, unit.ciphertext, unit.plaintext);
    if (unit.plaintext_cycles.empty()) {
      time(unit, unit.ciphertext_ready, unit.plaintext_ready);
    } else {
      time_each_word(unit);
    }
    return true;
  }

 protected:
  /// A pad that is not as long as the data is repeated.
  PadCipher(const PartContext& context, const PadParams& params,
            std::size_t longest_pad = max_unit_bytes)
      : aes_(context.aes(context.keys.main())),
        longest_pad_(longest_pad),
        xor_cycles_(params.xor_cycles) {}

  /// `pad` is whole blocks.
  virtual void make_pad(Aes& aes, const Unit& unit, ByteSpan pad) const = 0;

 private:
  [[nodiscard]] std::size_t pad_blocks(const Unit& unit) const {
    return divide_up(std::min(unit.plaintext.size(), longest_pad_), block_bytes);
  }

  void apply(Unit& unit, ByteView from, ByteSpan into) {
    const ByteSpan pad(pad_.data(), pad_blocks(unit) * block_bytes);
    make_pad(aes_, unit, pad);
    for (; into.size() > pad.size(); into = into.subspan(pad.size())) {
      xor_bytes(into.first(pad.size()), from, pad);
      from = from.subspan(pad.size());
    }
    xor_bytes(into, from, pad);
    std::memcpy(unit.first_pad.data(), pad.data(), block_bytes);
  }

  void time(Unit& unit, const Arrival& input, Arrival& output) const {
    const auto pads = unit.engines->aes.issue(unit.counters_ready, pad_blocks(unit));
    unit.pad_ready = pads.first;
    output = {std::max(input.first, pads.first) + xor_cycles_,
              std::max(input.last, pads.last) + xor_cycles_, input.words, input.word_bytes};
  }

  /// The blocks of the pad are made in the order in which the burst needs them.
  [[gnu::noinline]] void time_each_word(Unit& unit) const {
    const Arrival& input = unit.ciphertext_ready;
    const std::span<Cycle> output = unit.plaintext_cycles;
    const std::size_t blocks = pad_blocks(unit);
    std::size_t made = 0;
    Cycle pad = 0;
    for (std::size_t word = 0; word < output.size(); ++word) {
      const std::size_t bytes = (word + 1) * input.word_bytes;
      const std::size_t needed = divide_up((unit.burst_start % block_bytes) + bytes, block_bytes);
      for (; made < std::min(needed, blocks); ++made) {
        pad = std::max(pad, unit.engines->aes.issue(unit.counters_ready).last);
        if (((unit.burst_start / block_bytes) + made) % blocks == 0) unit.pad_ready = pad;
      }
      output[word] = std::max(input.of(bytes), pad) + xor_cycles_;
    }
    unit.plaintext_ready = {output.front(), output.back(), output.size(), input.word_bytes, output};
  }

  Aes aes_;
  std::size_t longest_pad_;
  Cycle xor_cycles_;
  std::array<std::uint8_t, max_unit_bytes> pad_{};
};

}  // namespace sealsim::protection
