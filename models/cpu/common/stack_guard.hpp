// Notices when a bare-metal program's stack and heap meet. It follows the heap's end through the
// stores that the C library's sbrk makes, and so needs the program's symbols.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "sealsim/program.hpp"

namespace sealsim {

class StackGuard {
 public:
  /// One that never reports.
  StackGuard() = default;
  explicit StackGuard(const Program& program);

  [[nodiscard]] bool is_active() const { return stack_top_ != 0; }
  [[nodiscard]] bool is_in_sbrk(Address pc) const { return sbrk_.contains(pc); }
  [[nodiscard]] const Address& heap_end() const { return heap_end_; }
  /// A stack that starts at or below the heap's end, as a thread's does, never crosses it.
  [[nodiscard]] bool crosses_heap_end(Address stack_pointer, std::int64_t step) const {
    return stack_pointer - heap_end_ <= -static_cast<Address>(step) && step < 0 &&
           stack_pointer > heap_end_;
  }

  /// For a step that crosses it.
  [[nodiscard]] std::string describe_overflow(Address stack_pointer, std::int64_t step) const;
  /// For a store by sbrk. Says what has happened if the heap now reaches into the stack.
  [[nodiscard]] std::optional<std::string> note_store(Address address, std::uint64_t value,
                                                      Address stack_pointer);

 private:
  Address heap_start_ = 0;
  Address heap_end_ = ~Address{0};
  Address stack_top_ = 0;
  AddressRange sbrk_;
};

}  // namespace sealsim
