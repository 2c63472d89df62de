// The controller's one path to off-chip memory. Transfers take it in the order they are made.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <utility>

#include "protection/schedule/ecc_lane.hpp"
#include "sealsim/early_release.hpp"
#include "sealsim/memory_array.hpp"
#include "sealsim/output_port.hpp"
#include "sealsim/protection/crypto.hpp"
#include "sealsim/stats.hpp"
#include "sealsim/transfer.hpp"
#include "sealsim/write_buffer.hpp"

namespace sealsim::protection {

inline bool is_data(AccessKind kind) {
  return kind == AccessKind::data || kind == AccessKind::fetch;
}

class Port {
 public:
  Port(StatGroup* parent, Target& memory) : memory_(memory), stats_(parent, "traffic") {}

  /// From now on all goes through `buffer`, and the scheme's writes are posted there.
  void post_writes_to(WriteBuffer& buffer) {
    buffer_ = &buffer;
    memory_ = OutputPort(buffer);
  }
  /// Without one, tags in the ECC lane move by debug transport.
  void use_ecc_lane(EccLane& lane) { ecc_lane_ = &lane; }
  [[nodiscard]] bool posts_writes() const { return buffer_ != nullptr; }
  /// The cycle by which the request that is being served, and its posted writes, were all taken.
  [[nodiscard]] Cycle posted_by() const { return posted_by_; }

  /// Transfers from now on are made for `request`, with its width, privilege and master.
  void serve(const Request& request) {
    word_bytes_ = request.word_bytes;
    privilege_ = request.privilege;
    master_ = request.master;
    is_prefetch_ = request.is_prefetch;
    posted_by_ = std::max(posted_by_, request.at);
    bus_wait_ = 0;
    failed_ = fails_always_;
  }
  /// Transfers from now on are write-backs of metadata, which no request waits for.
  void begin_write_backs() { failed_ = fails_always_; }

  /// Moves metadata in cycle `at`, or as soon after as the port is free. Returns the cycle of its
  /// last word, which is `at` for a write that is posted. OffChipBurst gives each word's time.
  Cycle transfer(Command command, AccessKind kind, Address address, ByteSpan bytes, Cycle at) {
    const Request request = request_for(command, kind, address, bytes, at, 0);
    MemoryArray* const steady = MemoryArray::steady_behind(memory_, request);
    return steady != nullptr ? send_inline(*steady, request, 0).last_word
                             : transfer_by_call(command, kind, address, bytes, at);
  }
  /// Reads data as an OffChipBurst would, if the memory is steady. Otherwise it does nothing.
  std::optional<BurstTimes> read_if_steady(AccessKind kind, Address address, ByteSpan bytes,
                                           Cycle at) {
    const Request request = request_for(Command::read, kind, address, bytes, at, 0);
    MemoryArray* const steady = MemoryArray::steady_behind(memory_, request);
    return steady != nullptr ? std::optional(send_inline(*steady, request, 0)) : std::nullopt;
  }
  /// Passes on a request that no scheme protects. Only posting, `bus_wait` and `failed` need
  /// `serve` to be called first.
  Response pass(const Request& request) {
    word_bytes_ = request.word_bytes;
    MemoryArray* const steady = MemoryArray::steady_behind(memory_, request);
    return steady != nullptr ? send_inline(*steady, request, 0).response() : pass_by_call(request);
  }
  /// Reads the tags in the ECC lane beside the data that have just been read.
  void read_beside(Address address, ByteSpan tags);
  /// Writes the tags beside the data that are about to be written to `data_address`.
  void write_beside(Address data_address, Address address, ByteSpan tags);

  /// The latest transfer keeps the port for `cycles` longer than the memory said.
  void extend(Cycle cycles) {
    free_at_ += cycles;
    idle_at_ += cycles;
  }
  /// The latest transfer, which is a fetch, is cut short.
  void end_early(const EarlyRelease::Cut& cut);

  /// When the memory takes another request. A pipelined one is then still busy with the last.
  [[nodiscard]] Cycle free_at() const { return free_at_; }
  [[nodiscard]] Cycle idle_at() const { return idle_at_; }
  [[nodiscard]] AccessKind last_kind() const { return last_kind_; }
  [[nodiscard]] std::uint32_t word_bytes() const { return word_bytes_; }
  [[nodiscard]] MasterId master() const { return master_; }
  /// How long this request's data have waited for a bus behind the controller.
  [[nodiscard]] Cycle bus_wait() const { return bus_wait_; }
  /// Whether the memory has refused a transfer of this request.
  [[nodiscard]] bool failed() const { return failed_; }
  /// Where it last did.
  [[nodiscard]] Address refused_address() const { return refused_address_; }
  /// Sets whether this request has failed, and returns whether it had.
  bool set_failed(bool failed) { return std::exchange(failed_, failed || fails_always_); }
  /// From now on every request counts as refused.
  void fail_always() { failed_ = fails_always_ = true; }

 private:
  friend struct OffChipBurst;

  struct Traffic : StatGroup {
    Traffic(StatGroup* parent, const std::string& kind) : StatGroup(parent, kind) {}

    Counter& transfers(Command command) { return command == Command::read ? reads : writes; }
    Counter& bytes(Command command) {
      return command == Command::read ? bytes_read : bytes_written;
    }

    Counter reads{this, "reads", "off-chip read transfers"};
    Counter writes{this, "writes", "off-chip write transfers"};
    Counter bytes_read{this, "bytes_read", "bytes read from off chip", "bytes"};
    Counter bytes_written{this, "bytes_written", "bytes written off chip", "bytes"};
  };

  Traffic& traffic(AccessKind kind) { return traffic_[static_cast<std::size_t>(kind)]; }

  [[nodiscard]] Request request_for(Command command, AccessKind kind, Address address,
                                    ByteSpan bytes, Cycle at, std::size_t wanted) const {
    return {.command = command,
            .address = address,
            .data = bytes,
            .at = at,
            .kind = kind,
            .wanted = static_cast<std::uint32_t>(wanted),
            .word_bytes = word_bytes_,
            .privilege = privilege_,
            .is_prefetch = is_prefetch_ && is_data(kind),
            .master = master_};
  }

  // Those that take a `Request&` change its `at` to the cycle in which the port was free for it.
  // `tag_bytes` of a request are tags that lie among data, and are counted as tags.
  Response send_or_post(Request& request, std::size_t tag_bytes) {
    MemoryArray* const steady = MemoryArray::steady_behind(memory_, request);
    if (steady == nullptr) return send_or_post_by_call(request, tag_bytes);
    request.at = std::max(request.at, free_at_);
    return send_inline(*steady, request, tag_bytes).response();
  }
  /// A steady memory takes one transfer at a time, so the port is free when it is idle.
  [[gnu::always_inline]] BurstTimes send_inline(MemoryArray& memory, Request request,
                                                std::size_t tag_bytes) {
    request.at = std::max(request.at, free_at_);
    count(request, tag_bytes);
    const BurstTimes times = memory.serve_steadily(request);
    free_at_ = idle_at_ = times.last_word + 1;
    last_kind_ = request.kind;
    latest_fetch_.note(request, times.first_word, times.last_word);
    return times;
  }
  Cycle transfer_by_call(Command command, AccessKind kind, Address address, ByteSpan bytes,
                         Cycle at);
  Response pass_by_call(const Request& request);
  Response send_or_post_by_call(Request& request, std::size_t tag_bytes);
  Response send_now(const Request& request, std::size_t tag_bytes);
  Response pass_queued(Request request);
  Response post(const Request& write, std::size_t tag_bytes);
  Response read_past_writes(Request& read, std::size_t tag_bytes);

  void count(const Request& request, std::size_t tag_bytes) {
    Traffic& counted = traffic(request.kind);
    ++counted.transfers(request.command);
    counted.bytes(request.command) += request.data.size() - tag_bytes;
    if (tag_bytes != 0) traffic(AccessKind::tag).bytes(request.command) += tag_bytes;
  }
  void note_answer(const Request& request, const Response& response);
  void note_failure(const Request& request);

  OutputPort memory_;
  WriteBuffer* buffer_ = nullptr;
  EccLane* ecc_lane_ = nullptr;
  Cycle posted_by_ = 0;
  Cycle asked_at_ = 0;  ///< No read asks the write buffer before the transfers ahead of it have.
  Cycle free_at_ = 0;
  Cycle idle_at_ = 0;
  Cycle bus_wait_ = 0;
  AccessKind last_kind_ = AccessKind::data;
  std::uint32_t word_bytes_ = 4;
  Privilege privilege_ = Privilege::machine;
  MasterId master_ = running_master;
  bool is_prefetch_ = false;
  bool failed_ = false;
  bool fails_always_ = false;
  Address refused_address_ = 0;
  CountedBurst latest_fetch_;
  StatGroup stats_;
  /// By AccessKind.
  std::array<Traffic, 5> traffic_{{{&stats_, "data"},
                                   {&stats_, "fetch"},
                                   {&stats_, "tag"},
                                   {&stats_, "counter"},
                                   {&stats_, "tree"}}};
};

/// A burst that the controller has made, and the memory's answer.
struct OffChipBurst {
  /// Makes the transfer, as Port::transfer does. It starts with the word at offset `wanted`.
  /// `tag_bytes` of it are tags that lie among data, and are counted as tags.
  OffChipBurst(Port& port, Command command, AccessKind kind, Address address, ByteSpan bytes,
               Cycle at, std::size_t wanted = 0, std::size_t tag_bytes = 0)
      : request(port.request_for(command, kind, address, bytes, at, wanted)),
        response(port.send_or_post(request, tag_bytes)) {}

  Request request;
  Response response;

  [[nodiscard]] Cycle issued() const { return request.at; }
  [[nodiscard]] Cycle words() const { return request.words(request.word_bytes); }

  /// When the word that holds `byte` crosses.
  [[nodiscard]] Cycle cycle_of(Address byte) const { return word(request.word_of(byte)); }
  /// When all of `range` has crossed.
  [[nodiscard]] Cycle cycle_of(AddressRange range) const {
    if (range.size == request.data.size()) return response.last_word;
    const Cycle last = request.word_of(range.end() - 1);
    const bool wraps = last < request.word_of(range.base);
    return wraps ? response.last_word : word(last);
  }
  /// The time that the memory took, or would take, to move the first `count` words.
  [[nodiscard]] Cycle time_for(Cycle count) const { return word(count - 1) - issued(); }

 private:
  [[nodiscard]] Cycle word(Cycle index) const { return response.word(index, words()); }
};

}  // namespace sealsim::protection
