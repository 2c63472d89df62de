// Memories on a serial bus: NOR flash for execute-in-place, and PSRAM.
#include <algorithm>

#include "builtin.hpp"
#include "clock_crossing.hpp"
#include "memory/memory.hpp"

namespace sealsim {
namespace {

/// Every count of cycles here is in the serial clock.
struct SerialParams : ClockedMemoryParams {
  explicit SerialParams(std::uint64_t usual_command_cycles) { command.set(usual_command_cycles); }

  Param<Count> lanes{this, "lanes", 4, "data pins", power_of_two(1, 16)};
  Param<Cycles> command{this, "command_cycles", 0, "serial clocks for the command"};
  Param<Cycles> address{
      this, "address_cycles", 0,
      "serial clocks for the address; 0 to send three bytes on all lanes, or four "
      "if the memory is over 16MiB"};
  Param<Cycles> dummy{this, "dummy_cycles", 6,
                      "serial clocks before read data, mode bits included"};
  Param<Cycles> deselect{this, "deselect_cycles", 2, "serial clocks between two commands"};
  Param<bool> wrap{this, "wrap", true, "whether a burst starts at the wanted word"};
};

class SerialMemory : public Memory {
 protected:
  SerialMemory(ModelContext& context, const SerialParams& params, std::uint8_t blank)
      : Memory(context, params, blank),
        params_(params),
        clock_(params.crossing(context.wiring())) {}

  [[nodiscard]] Tick ticks_for(std::uint64_t bytes) const {
    return static_cast<Tick>(divide_up(bytes * 8, params_.lanes * params_.data_rate));
  }
  [[nodiscard]] Tick header_ticks() const {
    const Tick address =
        params_.address != 0 ? params_.address.value() : ticks_for(params_.size > 16_MiB ? 4 : 3);
    return params_.command + address;
  }
  [[nodiscard]] Tick first_tick(Cycle start) const {
    return clock_.tick_from(start + params_.controller_cycles);
  }

  /// Selects the chip and sends a command. Returns the first tick of its data.
  Tick send_command(Tick now, Tick dummy) {
    ++commands_;
    return std::max(now, may_select_) + header_ticks() + dummy;
  }
  /// Returns the first tick after the data.
  Tick move_data(Tick first_data, std::uint64_t bytes) {
    const Tick end = first_data + ticks_for(bytes);
    may_select_ = end + params_.deselect;
    return end;
  }

  /// The bytes that have to cross the pins before the wanted word is whole.
  static std::uint64_t bytes_until_wanted(const Request& request, bool wraps) {
    const Address word_end = std::min(
        request.range().end(),
        align_down(request.address + request.wanted, request.word_bytes) + request.word_bytes);
    return word_end - (wraps ? wanted_word(request) : request.address);
  }

  [[nodiscard]] Response response(const Request& request, Tick after_wanted,
                                  Tick after_last) const {
    return paced_by_bus(request, clock_.cycle_ending(after_wanted - 1),
                        clock_.cycle_ending(after_last - 1));
  }

 private:
  const SerialParams& params_;
  ClockCrossing clock_;
  Tick may_select_ = 0;
  Counter commands_{this, "commands", "commands sent, each with its address"};
};

class SerialFlash final : public SerialMemory {
 public:
  struct Params : SerialParams {
    // A quad I/O read sends its command on one lane.
    Params() : SerialParams(8) {}
    Param<bool> continues{this, "continue_reads", true,
                          "whether a read that starts where the last one ended needs no command"};
  };

  SerialFlash(ModelContext& context, const Params& params)
      : SerialMemory(context, params, 0xff), params_(params) {}

 private:
  Response time_transfer(const Request& request, Cycle start) override {
    if (!request.is_read()) return Response::error(request);
    const bool continues = params_.continues && next_address_ == request.address;
    const bool wraps = params_.wrap && !continues && wanted_word(request) != request.address;
    const Tick now = first_tick(start);
    const Tick first_data = continues ? now : send_command(now, params_.dummy);
    next_address_ = wraps ? address_limit : request.range().end();
    return response(request, first_data + ticks_for(bytes_until_wanted(request, wraps)),
                    move_data(first_data, request.data.size()));
  }

  const Params& params_;
  Address next_address_ = address_limit;
};

class Psram final : public SerialMemory {
 public:
  struct Params : SerialParams {
    // In QPI mode the command uses all four lanes.
    Params() : SerialParams(2) {}
    Param<Cycles> write_dummy{this, "write_dummy_cycles", 0, "serial clocks before written data"};
    Param<Bytes> page{this, "page_bytes", 1_KiB, "a burst needs a new command in each page",
                      power_of_two(16, 64_KiB)};
    Param<Duration> t_cem{this, "t_cem", 8'000'000,
                          "the longest that the chip may stay selected, since it refreshes only "
                          "when it is not; 0 for no limit",
                          between(0, 1'000'000'000)};
  };

  Psram(ModelContext& context, const Params& params)
      : SerialMemory(context, params, 0),
        params_(params),
        longest_select_(params.t_cem == 0
                            ? never / 64
                            : params.crossing(context.wiring()).at_most(params.t_cem)) {}

 private:
  Response time_transfer(const Request& request, Cycle start) override {
    const Tick dummy = request.is_read() ? params_.dummy : params_.write_dummy;
    const auto data_ticks =
        static_cast<std::uint64_t>(std::max<Tick>(0, longest_select_ - header_ticks() - dummy));
    // A limit too short for any data still lets a byte through, so that the transfer ends.
    const std::uint64_t longest_burst =
        std::max<std::uint64_t>(1, data_ticks * params_.lanes * params_.data_rate / 8);
    const auto burst_at = [&](Address at) {
      return std::min(
          {request.range().end() - at, params_.page - (at % params_.page), longest_burst});
    };

    const bool is_one_burst = burst_at(request.address) == request.data.size();
    const std::uint64_t until_wanted = bytes_until_wanted(request, params_.wrap && is_one_burst);
    Tick now = first_tick(start);
    Tick after_wanted = 0;
    for (std::uint64_t done = 0; done < request.data.size();) {
      const std::uint64_t bytes = burst_at(request.address + done);
      const Tick first_data = send_command(now, dummy);
      if (done < until_wanted) after_wanted = first_data + ticks_for(until_wanted - done);
      now = move_data(first_data, bytes);
      done += bytes;
    }
    return response(request, after_wanted, now);
  }

  const Params& params_;
  Tick longest_select_;
};

}  // namespace

void register_serial_memories(Registry& registry) {
  registry.add<SerialFlash>("serial_flash", "Serial NOR flash for execute-in-place",
                            "programming and erasing, so a write is a bus error; a controller "
                            "that reads ahead");
  registry.add<Psram>("psram", "Serial PSRAM",
                      "the doubled latency with which some parts meet a refresh");
}

}  // namespace sealsim
