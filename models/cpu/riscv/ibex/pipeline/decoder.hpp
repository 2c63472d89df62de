// Decodes for Ibex, which has fewer instructions than the common decoder knows, and perhaps Zcb and
// Zcmp besides.
#pragma once

#include <array>
#include <cstdint>

#include "cpu/riscv/isa/code_size.hpp"

namespace sealsim::riscv::ibex {

class Decoder {
 public:
  explicit Decoder(bool has_zcb_and_zcmp) : has_zcb_and_zcmp_(has_zcb_and_zcmp) {}

  /// Step `index` of the instruction `word`. All but those of Zcmp have one step.
  Step step(std::uint32_t word, unsigned index) {
    if (index != 0) return decode_step(word, index);
    Recent& recent = recent_[(word * 0x9e3779b1U) >> (32 - index_bits)];
    if (recent.word != word) recent = {word, decode_step(word, 0)};
    return recent.step;
  }

 private:
  static constexpr unsigned index_bits = 11;

  /// A word that was decoded lately. An unused entry is valid too, since the word 0 is illegal.
  struct Recent {
    std::uint32_t word = 0;
    Step step;
  };

  [[nodiscard]] Step decode_step(std::uint32_t word, unsigned index) const {
    if (has_zcb_and_zcmp_) {
      if (const std::optional<Step> step = zcmp_step(word, index)) return *step;
      word = expand_zcb(word);
    }
    const Instruction in = decode(word, 32, extension::m);
    const bool is_missing =
        is_cache_operation(in.op) || in.op == Op::sret || in.op == Op::sfence_vma;
    return is_missing ? Step{} : Step{in};
  }

  bool has_zcb_and_zcmp_;
  std::array<Recent, std::size_t{1} << index_bits> recent_{};
};

}  // namespace sealsim::riscv::ibex
