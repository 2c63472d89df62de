// A Verilated module with the inputs `clk` and `rst_n`, which its owner clocks by hand.
#pragma once

#include <verilated.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>

#include "sealsim/clock_crossing.hpp"

namespace sealsim::verilog {

// Both are for a port of over 64 bits that is as long as `bytes`, in whole 32-bit words. The first
// byte is the most significant, so the port reads as the bytes do in hex.
template <class WidePort>
void put_bytes(WidePort& port, std::span<const std::uint8_t> bytes) {
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    std::uint32_t& word = port[(bytes.size() - 1 - at) / 4];
    word = (word << 8U) | bytes[at];
  }
}
template <class WidePort>
void get_bytes(const WidePort& port, std::span<std::uint8_t> bytes) {
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    const std::size_t from_end = bytes.size() - 1 - at;
    bytes[at] = static_cast<std::uint8_t>(port[from_end / 4] >> (8 * (from_end % 4)));
  }
}

/// One clock is: set the inputs, `settle`, read the outputs, `edge`.
template <class Top>
class Clocked {
 public:
  static constexpr Tick reset_clocks = 16;

  /// Resets the module, with its other inputs at 0.
  Clocked() {
    top_.rst_n = 0;
    while (now_ < reset_clocks) {
      settle();
      edge();
    }
    top_.rst_n = 1;
    now_ = 0;
  }

  Top* operator->() { return &top_; }
  /// The clocks since the reset.
  [[nodiscard]] Tick now() const { return now_; }

  void settle() { evaluate(0); }
  void edge() {
    evaluate(1);
    ++now_;
  }

  [[noreturn]] void fail(const std::string& what) const {
    throw std::runtime_error(std::string("the Verilog core ") + top_.modelName() + " " + what);
  }

 private:
  struct Context : VerilatedContext {
    Context() {
      threads(1);  // Verilator would start a pool, which does not survive a study's fork.
      fatalOnError(false);
    }
  };

  void evaluate(std::uint8_t level) {
    Verilated::threadContextp(&context_);
    top_.clk = level;
    top_.eval();
    if (context_.gotFinish()) fail("has run $finish, $stop, $error or $fatal");
  }

  Context context_;
  Top top_{&context_};
  Tick now_ = 0;
};

}  // namespace sealsim::verilog
