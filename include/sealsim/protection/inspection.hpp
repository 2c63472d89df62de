// Two views of a secure memory controller: PublicLayout, which is what an attacker knows, and
// PlaintextSource, which is for judging an attack. Get either by dynamic_cast from
// Simulation::find. A plain address is one at the controller's input; an off-chip address is one in
// the memory behind it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sealsim/protection/crypto.hpp"
#include "sealsim/protection/shape.hpp"
#include "sealsim/transfer.hpp"
#include "sealsim/types.hpp"

namespace sealsim::protection {

struct RegionDescription {
  bool is_protected = false;
  SchemeShape shape;  ///< Only `range` and `writable` mean anything in an unprotected region.
  /// The scheme's parameters by path, such as "authenticator" = "crc" and "authenticator.bits".
  std::map<std::string, std::string> parameters;
};

/// Where one unit is kept off chip. What it lacks, or keeps on chip, has size 0.
struct Placement {
  std::size_t region = 0;  ///< An index into PublicLayout::regions.
  AddressRange unit;       ///< In the controller's addresses; 16 bytes if it is unprotected.
  AddressRange data;
  AddressRange tag;
  AddressRange counter;            ///< The whole block, which other units may share.
  std::vector<AddressRange> tree;  ///< The nodes above it, lowest first.
};

/// What an off-chip address holds.
struct Content {
  AccessKind kind = AccessKind::data;  ///< Never `fetch`.
  std::size_t region = 0;
  AddressRange item;    ///< The off-chip unit, tag, block of counters or node.
  AddressRange serves;  ///< The controller's addresses that depend on it.
};

/// What an attacker knows from the design's documents. It holds no key and no on-chip state.
class PublicLayout {
 public:
  PublicLayout() = default;
  PublicLayout(const PublicLayout&) = delete;
  PublicLayout& operator=(const PublicLayout&) = delete;
  virtual ~PublicLayout() = default;

  /// In address order, without gaps.
  [[nodiscard]] virtual std::vector<RegionDescription> regions() const = 0;
  [[nodiscard]] virtual std::optional<Placement> locate(Address address) const = 0;
  /// Nothing if the address is not in use.
  [[nodiscard]] virtual std::optional<Content> identify(Address off_chip) const = 0;
  /// The controller encrypts memory lazily, when it is first accessed. Call this before you read or
  /// change off-chip bytes that no transfer has touched yet. It writes by debug transport, changes
  /// no result, and may be called during a transfer.
  virtual void materialise(AddressRange off_chip) = 0;
};

/// Why a unit was read from memory.
enum class Purpose : std::uint8_t { read, partial_write, reencryption };

/// One unit that the controller has read from memory, decrypted and checked.
struct Opening {
  Purpose purpose = Purpose::read;
  AccessKind kind = AccessKind::data;
  Address address = 0;
  ByteView plaintext;      ///< All that was opened, or the transfer if it is unprotected.
  AddressRange requested;  ///< The part that the transfer reads or overwrites.
  Cycle released = never;  ///< When the chip could first use it; `never` if it was held back.
  /// If set, when it could first use the requested byte at an address, which may be later.
  std::function<Cycle(Address)> release_of{};
  Cycle checked = never;  ///< When its check ended; `never` if it has none.
  bool passed = true;
  bool is_prefetch = false;  ///< A prefetch that fails its check is dropped, perhaps with no alarm.
};

/// Sees plaintext, to judge what an attack achieved. No scheme can see it.
class PlaintextObserver {
 public:
  PlaintextObserver() = default;
  PlaintextObserver(const PlaintextObserver&) = delete;
  PlaintextObserver& operator=(const PlaintextObserver&) = delete;
  virtual ~PlaintextObserver() = default;

  virtual void opened(const Opening& opening) = 0;
  /// The controller has taken a write, or a debug write such as the program's loading. Protected
  /// memory that was never written holds zeros.
  virtual void written(Address address, ByteView plaintext) = 0;
  /// Plaintext on its way off chip, in the order in which it will leave. A posted write leaves only
  /// after `written`, when its address may already hold something newer.
  virtual void sealed(Address /*address*/, ByteView /*plaintext*/) {}

  /// While this is false, a controller need not call `opened`, which saves it time on each read.
  [[nodiscard]] bool wants_openings() const { return wants_openings_; }

 protected:
  /// A call during an off-chip read applies to the units of that read too.
  void want_openings(bool wants) { wants_openings_ = wants; }

 private:
  bool wants_openings_ = true;
};

class PlaintextSource {
 public:
  PlaintextSource() = default;
  PlaintextSource(const PlaintextSource&) = delete;
  PlaintextSource& operator=(const PlaintextSource&) = delete;
  virtual ~PlaintextSource() = default;

  virtual void add_plaintext_observer(PlaintextObserver& observer) = 0;
};

}  // namespace sealsim::protection
