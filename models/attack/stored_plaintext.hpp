// The plaintext of what off-chip memory holds now, which is what an attack's evidence is checked
// against. It trails what the chip has written, since a write may be posted.
#pragma once

#include <set>
#include <vector>

#include "sealsim/protection/inspection.hpp"
#include "sealsim/sparse_bytes.hpp"

namespace sealsim::attack {

/// Its addresses are the controller's.
class StoredPlaintext {
 public:
  [[nodiscard]] const SparseBytes& bytes() const { return bytes_; }

  /// As in PlaintextObserver.
  void note_sealed(Address address, protection::ByteView plaintext);
  void note_written(Address address, protection::ByteView plaintext);
  /// The stored form of `range` has crossed the bus.
  void note_stored(AddressRange range);

  /// A controller that does not call `sealed` tells of a write only after its ciphertext has left.
  /// In between, the plaintext at that address is not known.
  [[nodiscard]] bool is_known(Address address) const;

 private:
  struct SealedBurst {
    Address address = 0;
    std::vector<std::uint8_t> plaintext;

    [[nodiscard]] AddressRange range() const { return {address, plaintext.size()}; }
  };

  SparseBytes bytes_;
  std::vector<SealedBurst> posted_;  ///< Sealed, and not yet stored.
  std::vector<std::uint8_t> spare_;  ///< The buffer of the last one stored, to use again.
  std::set<AddressRange> unknown_;
};

}  // namespace sealsim::attack
