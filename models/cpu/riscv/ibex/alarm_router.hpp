// Decides how an integrity alarm reaches the guest's handler: as the bus error of the transfer that
// was checked, if that fails, and as the NMI if its data had already been released.
#pragma once

#include <optional>
#include <utility>

#include "sealsim/observer.hpp"

namespace sealsim::riscv::ibex {

class AlarmRouter {
 public:
  void begin_transfer() { in_transfer_ = true; }
  void raise(const Alarm& alarm) {
    keep_earlier(in_transfer_ ? during_transfer_ : for_nmi_, alarm);
  }
  void end_transfer(Status status) {
    in_transfer_ = false;
    if (!during_transfer_) return;
    if (status == Status::rejected) {
      latest_bus_error_ = during_transfer_;
    } else {
      keep_earlier(for_nmi_, *during_transfer_);
    }
    during_transfer_.reset();
  }

  /// The NMI's line is high from this cycle until the NMI is taken.
  [[nodiscard]] Cycle nmi_from() const { return for_nmi_ ? for_nmi_->cycle : never; }
  /// The alarm for which the NMI is taken in cycle `now`, if it is for one.
  std::optional<Alarm> take_nmi(Cycle now) {
    return nmi_from() <= now ? std::exchange(for_nmi_, std::nullopt) : std::nullopt;
  }
  [[nodiscard]] const std::optional<Alarm>& latest_bus_error() const { return latest_bus_error_; }

 private:
  static void keep_earlier(std::optional<Alarm>& kept, const Alarm& alarm) {
    if (!kept || alarm.cycle < kept->cycle) kept = alarm;
  }

  bool in_transfer_ = false;
  std::optional<Alarm> during_transfer_;
  std::optional<Alarm> for_nmi_;
  std::optional<Alarm> latest_bus_error_;
};

}  // namespace sealsim::riscv::ibex
