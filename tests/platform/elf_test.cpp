#include <gtest/gtest.h>

#include <cstddef>

#include "platform/elf_reader.hpp"
#include "platform/job.hpp"
#include "support/bench.hpp"
#include "support/elf_image.hpp"
#include "support/process.hpp"

namespace sealsim::test {
namespace {

/// Reports the words at 0x1000 and 0x1004, and exits with code 7.
const Piece code{
    0x100, 0x100,
    pack(or1k_abi, {0x84601000, 0x15000002, 0x84601004, 0x15000002, 0xa8600007, 0x15000001}), 24,
    PF_R | PF_X};

class Elf : public testing::Test {
 protected:
  Outcome run(const std::string& image) {
    return simulate({.config = "or1200-reference", .program = folder.write("p.elf", image)});
  }
  std::string refusal(const std::string& image) {
    return input_error([&] { run(image); });
  }

  TempFolder folder;
};

TEST_F(Elf, LoadsEmptyZeroFilledAndOddSegments) {
  const Outcome outcome = run(elf_of({{0xdead0000, 0xdead0000, "", 0},
                                      code,
                                      {0x2000, 0x2000, "", 4096},
                                      {0x1000, 0x1000, "\1\2\3\4\5", 5}}));
  EXPECT_EQ(outcome.reports, (std::vector<std::uint64_t>{0x01020304, 0x05000000}));
  EXPECT_EQ(outcome.exit_code, 7);
}

TEST_F(Elf, PutsASegmentAtItsLoadAddress) {
  const Outcome outcome = run(elf_of({code, {0x1004, 0x1000, "\1\2\3\4", 4}}));
  EXPECT_EQ(outcome.reports, (std::vector<std::uint64_t>{0, 0x01020304}));
}

TEST_F(Elf, FitsToTheLastByteAndNoFurther) {
  EXPECT_EQ(run(elf_of({code, {0xfffffc, 0xfffffc, "abcd", 4}})).exit_code, 7);
  EXPECT_CONTAINS(refusal(elf_of({code, {0xfffffc, 0xfffffc, "abcd", 5}})),
                  "p.elf: the segment at 0xfffffc-0x1000000 is outside the memory that cpu "
                  "reaches: expected addresses in 0x0-0xffffff");
}

TEST_F(Elf, WarnsOfAStackOutsideMemory) {
  EXPECT_TRUE(simulate({"or1200-reference", {}, "crc"}).warnings.empty());
  const Outcome outcome = simulate({"or1200-reference", {"memory.size=8MiB"}, "crc"});
  EXPECT_EQ(outcome.stop, StopReason::fault);
  EXPECT_CONTAINS(outcome.warnings.at(0),
                  "stack starts at 0x1000000, outside its memory at 0x0-0x7fffff");
}

TEST_F(Elf, WithoutSectionsTheSegmentsFlagsTellCodeFromData) {
  const Program program = read_elf(
      folder.write("p.elf",
                   elf_of({code, {0x118, 0x118, "abcd", 4, PF_R}, {0x200, 0x200, "x", 1}})),
      or1k_abi);
  EXPECT_EQ(program.code, (std::vector<AddressRange>{{0x100, 24}}));
  EXPECT_EQ(program.read_only, (std::vector<AddressRange>{{0x100, 28}}));
  EXPECT_CONTAINS(run_process({"sha256sum", folder.path("p.elf")}).out, program.sha256 + " ");
}

TEST_F(Elf, PaddingBetweenSectionsIsNoData) {
  // Both sections lie in one segment, and their ends in the middle of Zhang's 64-byte groups.
  const std::string source = folder.write("p.s", R"(
    .section .vectors, "ax"
    l.j 1f
    l.nop
    .text
    1: l.nop 1
)");
  const std::string script = folder.write(
      "p.ld", "SECTIONS { .vectors 0x100 : { *(.vectors) } .text 0x610 : { *(.text) } }");
  const std::string path = folder.path("p.elf");
  ASSERT_EQ(
      run_process({"or1k-elf-gcc", "-nostdlib", "-Wl,-e,0x100", "-T", script, source, "-o", path})
          .err,
      "");
  EXPECT_EQ(read_elf(path, or1k_abi).code,
            (std::vector<AddressRange>{{0x100, 0x100}, {0x600, 0x14}}));
  // Zhang's scheme leaves fetches alone, and the program makes no other transfer.
  EXPECT_EQ(
      simulate({.config = "zhang2021", .program = path}).cycles,
      simulate({.config = "zhang2021", .set = {"secure.scheme=none"}, .program = path}).cycles);
}

TEST_F(Elf, StrippingChangesNoFigure) {
  const std::string original = locate_program(argument("CRC:Paper"), or1k_abi);
  ASSERT_EQ(run_process({"or1k-elf-strip", "-o", folder.path("stripped"), original}).status, 0);
  EXPECT_NE(read_elf(original, or1k_abi).find_symbol("main"), nullptr);
  EXPECT_EQ(simulate({.config = "zhang2021", .program = folder.path("stripped")}).stats,
            simulate({.config = "zhang2021", .program = "crc"}).stats);
}

TEST_F(Elf, LeavesOutTheHeadersThatTheLinkerPutsBelowTheCode) {
  folder.write("t.s", ".global _start\n_start: li a0, 42\nslti x0, a0, 2\n1: j 1b\n");
  ASSERT_EQ(run_process({"riscv64-unknown-elf-gcc", "-march=rv64imac", "-mabi=lp64", "-nostdlib",
                         "-Ttext=0x80000000", "t.s"},
                        folder.path())
                .status,
            0);
  EXPECT_EQ(simulate({.config = "riscv64", .program = folder.path("a.out")}).reports,
            std::vector<std::uint64_t>{42});
}

/// `code`, with `count` symbols that all have the name at the start of `names`.
std::string with_symbols(std::size_t count, const std::string& names) {
  std::string image = elf_of({code});
  image.resize(align_up(image.size(), 4));
  const std::uint64_t symbols_at = image.size();
  const std::string symbol = pack(or1k_abi, {0, 0x100, 4, SHN_ABS});
  for (std::size_t index = 0; index < count; ++index) image += symbol;
  const std::uint64_t names_at = image.size();
  image += names;
  image.replace(offsetof(Elf32_Ehdr, e_shoff), 4, pack(or1k_abi, {image.size()}));
  image.replace(offsetof(Elf32_Ehdr, e_shentsize), 4, pack(or1k_abi, {sizeof(Elf32_Shdr), 3}, 2));
  return image + std::string(sizeof(Elf32_Shdr), '\0') +
         pack(or1k_abi, {0, SHT_SYMTAB, 0, 0, symbols_at, names_at - symbols_at, 2, 0, 4, 16}) +
         pack(or1k_abi, {0, SHT_STRTAB, 0, 0, names_at, names.size(), 0, 0, 1, 0});
}

TEST_F(Elf, SymbolsCannotMakeASmallFileCostly) {
  const std::string long_name = std::string(1023, 'n') + '\0';
  EXPECT_EQ(run(with_symbols(5, long_name)).exit_code, 7);
  EXPECT_CONTAINS(refusal(with_symbols(1000, long_name)), "its symbols' names overlap");

  // A search for the table's last terminator, for each symbol, would take minutes.
  const std::string unterminated = std::string("abc\0", 4) + std::string(16_MiB, 'n');
  const Program program =
      read_elf(folder.write("p.elf", with_symbols(300'000, unterminated)), or1k_abi);
  EXPECT_EQ(program.symbols.size(), 300'000U);
  EXPECT_EQ(program.symbols.back().name, "abc");
}

TEST_F(Elf, AnAssemblersConstantNamesNoPlace) {
  folder.write("a.s", ".set constant, 0x104\n.global _start\n_start: l.nop\nl.nop\n");
  ASSERT_EQ(
      run_process({"or1k-elf-gcc", "-nostdlib", "-Wl,-Ttext=0x100", "a.s"}, folder.path()).status,
      0);
  EXPECT_EQ(read_elf(folder.path("a.out"), or1k_abi).symbol_before(0x104)->name, "_start");
}

TEST_F(Elf, RefusesAForeignOrTruncatedFile) {
  const std::string expected = "expected a 32-bit big-endian OpenRISC executable";
  EXPECT_CONTAINS(refusal("int main() {}"), "not an ELF file: " + expected);
  EXPECT_CONTAINS(refusal(elf_of({code}, {"", EM_MIPS, 32, true})),
                  "is for 32-bit big-endian MIPS: " + expected);
  EXPECT_CONTAINS(refusal(read_text(build_path("share/sealsim/workloads/riscv64/crc.paper.elf"))),
                  "is for 64-bit little-endian RISC-V: " + expected);
  EXPECT_CONTAINS(refusal(elf_of({})), "nothing to load");
  const std::string whole = elf_of({code});
  for (std::size_t length = 4; length < whole.size(); ++length) {
    EXPECT_CONTAINS(refusal(whole.substr(0, length)), "p.elf: the file is truncated");
  }
}

}  // namespace
}  // namespace sealsim::test
