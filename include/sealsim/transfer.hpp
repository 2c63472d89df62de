// Requests, responses and the Target interface: how models read and write each other's bytes.
// Between models, the framework carries them over TLM-2.0.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "sealsim/types.hpp"

namespace sealsim {

enum class Command : std::uint8_t { read, write };

/// What the bytes are for. The last three are a protection scheme's own traffic.
enum class AccessKind : std::uint8_t { data, fetch, tag, counter, tree };

enum class Privilege : std::uint8_t { user, supervisor, machine };

/// An index into Wiring::masters.
using MasterId = std::uint16_t;
/// Stands for the master whose thread is running. Simulation::master_of resolves it.
inline constexpr MasterId running_master = 0xffff;

/// One read or write: a single word, or a burst of words.
struct Request {
  Command command = Command::read;
  Address address = 0;
  /// The bytes in address order: filled by a read, left unchanged by a write.
  std::span<std::uint8_t> data{};
  /// The cycle in which the target sees the request.
  Cycle at = 0;
  AccessKind kind = AccessKind::data;
  /// For a burst that starts with the critical word: the offset in `data` of any byte of that word.
  /// The burst wraps around from there.
  std::uint32_t wanted = 0;
  /// The bytes that one word of the burst carries, a power of two. A bus passes on its own width.
  std::uint32_t word_bytes = 4;
  Privilege privilege = Privilege::machine;
  /// Set on a speculative read. A target must refuse it if reading has side effects. If it fails,
  /// the requester must not treat that as a fault.
  bool is_prefetch = false;
  /// The master that the request is made for. Leave the default, unless you send the request later
  /// from another thread, as a write buffer does.
  MasterId master = running_master;

  [[nodiscard]] bool is_read() const { return command == Command::read; }
  [[nodiscard]] AddressRange range() const { return {address, data.size()}; }
  /// The number of aligned words of `width` bytes, a power of two, that the transfer touches.
  [[nodiscard]] Cycle words(std::uint64_t width) const {
    return static_cast<Cycle>(((address & (width - 1)) + data.size() + width - 1) >>
                              std::countr_zero(width));
  }
  /// The address of the burst's first byte.
  [[nodiscard]] Address wanted_word() const {
    const Address byte = address + std::min<std::size_t>(wanted, data.size() - 1);
    return std::max(address, align_down(byte, word_bytes));
  }
  /// Which word of the burst holds the address `byte`, counting from the wanted one.
  [[nodiscard]] Cycle word_of(Address byte) const {
    const int shift = std::countr_zero(word_bytes);
    const auto ahead = static_cast<Cycle>((byte >> shift) - (wanted_word() >> shift));
    return ahead >= 0 ? ahead : ahead + words(word_bytes);
  }
};

enum class Status : std::uint8_t {
  ok,
  bus_error,  ///< Nothing is at that address, or the target refuses the access.
  rejected,   ///< An integrity check failed, and an alarm has been raised.
};

/// The part of a transfer's latency that is not the memory's own, by cause, in cycles.
struct Waits {
  Cycle bus = 0;  ///< Waiting for another master.
  Cycle cipher = 0;
  Cycle counter = 0;
  Cycle tag = 0;
  Cycle tree = 0;

  Waits& operator+=(const Waits& more) {
    bus += more.bus;
    cipher += more.cipher;
    counter += more.counter;
    tag += more.tag;
    tree += more.tree;
    return *this;
  }
};

/// A target's answer: whether the transfer worked, and in which cycles its words arrive. A word has
/// Request::word_bytes bytes, and the critical (wanted) word comes first.
struct Response {
  Status status = Status::ok;
  Cycle first_word = 0;  ///< The cycle in which the wanted word is acknowledged.
  Cycle last_word = 0;   ///< The cycle in which the burst ends.
  Waits waits{};
  /// The cycles from the first word to each word, or empty if they come at an even pace.
  std::vector<Cycle> word_offsets{};
  /// A pipelined target sets this to the first cycle in which it accepts another request. Other
  /// targets leave it, and are busy until `last_word`.
  Cycle next_request = never;

  [[nodiscard]] bool ok() const { return status == Status::ok; }
  /// The first cycle in which the target takes another request.
  [[nodiscard]] Cycle accepts_at() const { return std::min(next_request, last_word + 1); }

  /// When word `index` of a burst of `words` arrives, counting from the wanted one.
  [[nodiscard]] Cycle word(Cycle index, Cycle words) const {
    if (index + 1 >= words) return last_word;
    if (std::ssize(word_offsets) == words) {
      return first_word + word_offsets[static_cast<std::size_t>(index)];
    }
    // A word in every cycle is the usual pace, and needs no division.
    const Cycle span = last_word - first_word;
    return first_word + (span == words - 1 ? index : span * index / (words - 1));
  }

  /// A target's refusal, given in the cycle after the request.
  static Response error(const Request& request) {
    return {Status::bus_error, request.at + 1, request.at + 1};
  }
};

/// Anything that answers transfers. Logic written against this needs no SystemC to be tested.
class Target {
 public:
  Target() = default;
  Target(const Target&) = delete;
  Target& operator=(const Target&) = delete;
  virtual ~Target() = default;

  /// Read or write `request.data` before you return, and give the simulated cycles in the response.
  /// None of them may lie before `request.at`. Requests come in time order.
  virtual Response transport(const Request& request) = 0;
  /// A back door for loaders and debuggers. It must see what the program would see, including dirty
  /// cache lines and decrypted data, and must take no time and change no statistic. Return false if
  /// part of the range does not exist.
  virtual bool debug_transport(const Request& request) = 0;
};

}  // namespace sealsim
