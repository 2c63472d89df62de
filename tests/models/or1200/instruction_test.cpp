// Instructions against qemu-or1k, binutils, and wider arithmetic.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <random>
#include <sstream>

#include "cpu/or1200/isa/semantics.hpp"
#include "models/or1200/guest.hpp"

namespace sealsim::test {
namespace {

constexpr std::array<std::uint32_t, 12> edges{
    0, 1, 2, 31, 32, 0x7f, 0x8000, 0xffff, 0x7fff'ffff, 0x8000'0000, 0x8000'0001, 0xffff'ffff};

/// Writes programs that run unchanged in sealsim and under Linux. r2 points to the results.
class RandomProgram {
 public:
  explicit RandomProgram(unsigned seed) : random_(seed) {}

  std::string text() {
    // Only Linux sets a stack pointer, and only sealsim may turn the caches on.
    std::string text = R"(
      .global _start
      _start: l.sfeqi r1, 0; l.bnf 1f; l.ori r4, r0, 0x8019; l.mtspr r0, r4, 17
      1: l.movhi r2, hi(results); l.ori r2, r2, lo(results); l.ori r20, r2, 256
      l.ori r21, r0, 3; l.add r4, r0, r0; l.macrc r4
    )";
    for (int number = 3; number < 12; ++number) text += constant(number);
    text += "again:\n";
    for (int count = 0; count < 600; ++count) {
      text += below(12) == 0 ? branch() : sequence();
      // A result is kept with the flag and the carry that go with it.
      text +=
          fmt::format("l.addic r22, r{}, 0; l.cmov r23, r21, r0; l.xor r22, r22, r23\n", latest_);
      text += "l.sw 0(r20), r22; l.addi r20, r20, 4\n";
    }
    return text + R"(
      l.sfnei r21, 1; l.bf again; l.addi r21, r21, -1
      l.ori r4, r2, 0; l.sub r5, r20, r2
      1: l.lbz r3, 0(r2); l.srli r3, r3, 4; l.addi r3, r3, 'a'; l.nop 4
      l.lbz r3, 0(r2); l.andi r3, r3, 15; l.addi r3, r3, 'a'; l.nop 4
      l.addi r2, r2, 1; l.sfne r2, r20; l.bf 1b; l.ori r3, r0, 0
      l.nop 1
      l.ori r3, r0, 1; l.ori r11, r0, 64; l.sys 1; l.nop
      l.ori r3, r0, 0; l.ori r11, r0, 93; l.sys 1; l.nop
      .bss; .balign 4; results: .skip 8192
    )";
  }

 private:
  unsigned below(std::size_t bound) { return static_cast<unsigned>(random_() % bound); }
  std::string pick(std::initializer_list<const char*> names) {
    return names.begin()[below(names.size())];
  }
  unsigned source() { return 3 + below(9); }
  std::uint32_t value() {
    return below(2) == 0 ? edges.at(below(edges.size())) : static_cast<std::uint32_t>(random_());
  }
  std::string constant(unsigned number) {
    return fmt::format("l.movhi r{0}, hi({1}); l.ori r{0}, r{0}, lo({1})\n", number, value());
  }
  std::string condition() {
    return pick({"eq", "ne", "gtu", "geu", "ltu", "leu", "gts", "ges", "lts", "les"});
  }

  std::string single() {
    const unsigned d = latest_ = source();
    const unsigned a = source();
    const unsigned b = source();
    const auto immediate = static_cast<std::int16_t>(value());
    const unsigned offset = below(256);
    switch (below(13)) {
      case 0:
        return fmt::format("l.{} r{}, r{}, {}\n", pick({"addi", "addic", "xori", "muli"}), d, a,
                           immediate);
      case 1:
        return fmt::format("l.{} r{}, r{}, {}\n", pick({"andi", "ori"}), d, a, immediate & 0xffff);
      case 2:
        return fmt::format("l.{} r{}, r{}, {}\n", pick({"slli", "srli", "srai", "rori"}), d, a,
                           below(32));
      case 3:
        return fmt::format("l.{} r{}, r{}\n",
                           pick({"exths", "exthz", "extbs", "extbz", "ff1", "fl1"}), d, a);
      case 4:
        return fmt::format("l.sf{} r{}, r{}\n", condition(), a, b);
      case 5:
        return fmt::format("l.sf{}i r{}, {}\n", condition(), a, immediate);
      case 6:
        return fmt::format("l.{} r{}, r{}\n", pick({"mac", "msb"}), a, b);
      case 7:
        return below(2) == 0 ? fmt::format("l.maci r{}, {}\n", a, immediate)
                             : fmt::format("l.macrc r{}\n", d);
      case 8: {
        const std::string load = pick({"lwz", "lws", "lhz", "lhs", "lbz", "lbs"});
        return fmt::format("l.{} r{}, {}(r2)\n", load, d, aligned(offset, load[1]));
      }
      case 9: {
        const std::string store = pick({"sw", "sh", "sb"});
        return fmt::format("l.{} {}(r2), r{}\n", store, aligned(offset, store[1]), a);
      }
      default:
        return fmt::format("l.{} r{}, r{}, r{}\n",
                           pick({"add", "addc", "sub", "and", "or", "xor", "mul", "cmov"}), d, a,
                           b);
    }
  }

  static unsigned aligned(unsigned offset, char width) {
    if (width == 'b') return offset;
    return offset & (width == 'h' ? ~1U : ~3U);
  }

  /// The manual leaves a shift by over 31 and a division by zero undefined.
  std::string sequence() {
    const unsigned roll = below(14);
    if (roll > 4) return single();
    latest_ = source();
    if (roll < 2) return constant(latest_);
    const std::string operands = fmt::format(" r{}, r{}, r22\n", latest_, source());
    const unsigned b = source();
    if (roll == 2) {
      return fmt::format("l.andi r22, r{}, 31; l.", b) + pick({"sll", "srl", "sra", "ror"}) +
             operands;
    }
    // qemu 7.2 takes this carry from the signed product, so it is cleared again.
    if (roll == 3)
      return fmt::format("l.ori r22, r{}, 0; l.mulu", b) + operands + "l.add r0, r0, r0\n";
    return fmt::format("l.ori r22, r{}, 3; l.xori r22, r22, 1; l.", b) + pick({"div", "divu"}) +
           operands;
  }

  std::string branch() {
    const std::string jump = pick({"j 1f", "jal 1f", "bf 1f", "bnf 1f", "jr r22", "jalr r22"});
    std::string text = "l.movhi r22, hi(1f); l.ori r22, r22, lo(1f); l." + jump + "\n";
    // The manual forbids the link register in the delay slot of a call.
    std::string slot = single();
    while (contains(slot, "r9")) slot = single();
    return text + slot + single() + "1:\n";
  }

  std::mt19937 random_;
  unsigned latest_ = 3;
};

std::string build(const TempFolder& folder, const std::string& text) {
  EXPECT_EQ(run_process({"or1k-elf-as", folder.write("a.s", text), "-o", folder.path("a.o")}).err,
            "");
  run_process(
      {"or1k-elf-ld", "-Ttext-segment=0x10000", folder.path("a.o"), "-o", folder.path("a")});
  return folder.path("a");
}

TEST(Or1200Instructions, AgreeWithQemuOnRandomPrograms) {
  const TempFolder folder;
  for (unsigned seed = 1; seed <= 20; ++seed) {
    const std::string program = build(folder, RandomProgram(seed).text());
    const Finished qemu = run_process({"qemu-or1k", program});
    ASSERT_EQ(qemu.out.size(), 256 + (3 * 600 * 4)) << qemu.err;
    std::string expected;
    for (const char byte : qemu.out) {
      expected += static_cast<char>('a' + (static_cast<std::uint8_t>(byte) / 16));
      expected += static_cast<char>('a' + (static_cast<std::uint8_t>(byte) % 16));
    }
    // Its first pass misses. The others can take the fast path.
    const Bench bench{"or1200-reference", {"icache.size=32KiB"}, program};
    EXPECT_TRUE(simulate_every_way(bench).console == expected) << "seed " << seed;
  }
}

// A program under qemu cannot read this flag.
TEST(Or1200Instructions, OverflowIsSetWhenTheSignedResultDoesNotFit) {
  using or1200::Op;
  for (const std::uint32_t a : edges) {
    for (const std::uint32_t b : edges) {
      const std::int64_t wide_a = static_cast<std::int32_t>(a);
      const std::int64_t wide_b = static_cast<std::int32_t>(b);
      for (const auto& [op, exact] : {std::pair{Op::add, wide_a + wide_b},
                                      {Op::addc, wide_a + wide_b + 1},
                                      {Op::sub, wide_a - wide_b},
                                      {Op::mul, wide_a * wide_b},
                                      {Op::div, b == 0 ? INT64_MAX : wide_a / wide_b}}) {
        or1200::Registers regs{.gpr = {0, a, b}, .carry = true};
        or1200::compute(op, {.op = op, .d = 3, .a = 1, .b = 2}, regs);
        EXPECT_EQ(regs.overflow, !std::in_range<std::int32_t>(exact))
            << static_cast<int>(op) << ": " << a << ", " << b;
      }
    }
  }
}

TEST(Or1200Instructions, AnUnsignedProductCarriesWhenItDoesNotFit) {
  for (const std::uint32_t a : edges) {
    for (const std::uint32_t b : edges) {
      or1200::Registers regs{.gpr = {0, a, b}};
      or1200::compute(or1200::Op::mulu, {.d = 3, .a = 1, .b = 2}, regs);
      EXPECT_EQ(regs.carry, std::uint64_t{a} * b > UINT32_MAX) << a << ", " << b;
    }
  }
}

TEST(Or1200Instructions, DisassembleAsBinutilsDoes) {
  const TempFolder folder;
  const std::string program = build(folder, RandomProgram(1).text() + R"(
    .text; l.mfspr r3, r4, 0x8021; l.mtspr r5, r6, 0xf9ab; l.rfe; l.trap 3; l.msync; l.psync
    l.csync; l.extws r1, r2; l.extwz r30, r31; l.sw -4(r1), r9
  )");
  std::istringstream listing(run_process({"or1k-elf-objdump", "-d", program}).out);
  int compared = 0;
  // "   10074:\tbc 01 00 00 \tl.sfeqi r1,0", with " <symbol>" after a branch's target.
  for (std::string line; std::getline(listing, line);) {
    const std::size_t text_at = line.find("\tl.");
    if (text_at == std::string::npos) continue;
    std::string digits = line.substr(line.find('\t'), 12);
    std::erase(digits, ' ');
    std::string expected = line.substr(text_at + 1);
    if (contains(expected, " <")) {
      expected.erase(expected.find(" <")).insert(expected.find(' ') + 1, "0x");
    }
    const auto word = static_cast<std::uint32_t>(std::stoul(digits, nullptr, 16));
    ASSERT_EQ(or1200::disassemble(word, std::stoul(line, nullptr, 16)), expected);
    ++compared;
  }
  EXPECT_GT(compared, 3000);
  EXPECT_EQ(or1200::disassemble(0xfc00'0001, 0), ".word 0xfc000001");
}

}  // namespace
}  // namespace sealsim::test
