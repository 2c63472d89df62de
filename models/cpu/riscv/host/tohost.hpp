// The host-target interface of Spike and riscv-tests: commands in the 64-bit word `tohost`.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>

#include "cpu/common/host/host_services.hpp"

namespace sealsim::riscv {

class ToHost {
 public:
  ToHost(HostServices& host, const ModelContext& context);

  /// Empty if the program has no such symbol.
  [[nodiscard]] AddressRange range() const { return to_host_.range; }

  [[nodiscard]] bool has_registers() const { return has_registers_; }
  /// Where there is no memory for `tohost` or `fromhost`, it is a register of the core. Carries out
  /// a load or store if it is to such a register, and says whether it was.
  bool access_register(Command command, Address address, std::span<std::uint8_t> bytes) {
    return has_registers_ &&
           (to_host_.access(command, address, bytes) || from_host_.access(command, address, bytes));
  }
  /// `retired` counts the instructions up to and including the store.
  void note_store(AddressRange stored, std::uint64_t retired) {
    if (to_host_.range.overlaps(stored)) note_command(stored, retired);
  }

  /// The count of retired instructions at which to call serve().
  [[nodiscard]] std::uint64_t due() const { return due_; }
  [[nodiscard]] bool is_waiting() const { return bytes_written_ != 0; }
  /// Carries out the command from cycle `now` on. No instruction retires in its last cycle, which
  /// the core charges as a stall on data.
  HostCallEnd serve(Cycle now);

  /// To append to the place where a program does not end; empty unless it is stripped.
  [[nodiscard]] std::string hint() const;

 private:
  /// `tohost` or `fromhost`.
  struct Mailbox {
    Mailbox(const ModelContext& context, const GuestMemory& memory, const char* symbol);

    bool access(Command command, Address address, std::span<std::uint8_t> bytes);
    [[nodiscard]] std::uint64_t read(GuestMemory& memory) const;
    void write(GuestMemory& memory, std::uint64_t value);

    AddressRange range;
    bool is_register = false;
    std::array<std::uint8_t, 8> register_bytes{};
  };

  void note_command(AddressRange stored, std::uint64_t retired);
  void carry_out(std::uint64_t command);
  void system_call(Address block);

  HostServices& host_;
  Mailbox to_host_;
  Mailbox from_host_;
  bool has_registers_;
  bool is_stripped_;
  std::uint64_t bytes_written_ = 0;
  std::uint64_t due_ = never;
};

}  // namespace sealsim::riscv
