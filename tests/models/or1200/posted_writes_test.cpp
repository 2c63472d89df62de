// The instructions that wait for a write buffer behind the data cache.
#include <gtest/gtest.h>

#include "models/or1200/guest.hpp"

namespace sealsim::test {
namespace {

TEST(PostedWrites, ASyncOrACacheOperationWaitsForThem) {
  const auto data_stall = [](const std::string& instruction, const std::string& store_buffer) {
    const Assembly program(
        "l.ori r4, r0, 0x4100; .balignl 128, 0x15000000; l.nop; l.nop; l.nop 5;"
        "l.sw 0(r4), r4;" +
        instruction + "; l.nop 16; exit");
    const Bench bench{"or1200-reference",
                      {"dcache.write_policy=write-through", "dcache.write_buffer.depth=4",
                       "memory.first_word_cycles=100", "icache.line=128", store_buffer},
                      program.path()};
    const Outcome outcome = simulate_every_way(bench);
    return outcome.stall("data");
  };
  for (const char* store_buffer : {"cpu.store_buffer=0", "cpu.store_buffer=4"}) {
    EXPECT_LT(data_stall("l.nop", store_buffer), 10);
    // The last two flush a line of the data cache, and invalidate one of the instruction cache.
    for (const char* instruction :
         {"l.msync", "l.psync", "l.csync", "l.mtspr r0, r4, 0x1802", "l.mtspr r0, r4, 0x2002"}) {
      EXPECT_GE(data_stall(instruction, store_buffer), 90) << instruction;
    }
  }
}

}  // namespace
}  // namespace sealsim::test
