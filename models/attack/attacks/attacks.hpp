// The built-in attacks, and the little that they share.
#pragma once

#include <algorithm>

#include "sealsim/attack/attack.hpp"

namespace sealsim::attack {

void register_plain_attacks(Registry& registry);
void register_replays(Registry& registry);
void register_forgeries(Registry& registry);
void register_passive_attacks(Registry& registry);

/// The needs of an attack that looks at nothing but the victim that it is offered.
inline constexpr Needs victims_only{
    .transfers = false, .victims = true, .live_victims = false, .evidence = false};

/// The same for one that also follows the transfers until it has struck.
inline Needs victims_and_history(const OffChip& off_chip) {
  Needs needs = victims_only;
  needs.transfers = off_chip.stage() != Stage::done;
  return needs;
}

inline bool targets_metadata(const AttackParams& params) {
  return params.target != TargetKind::data && params.target != TargetKind::code;
}

inline void require_unit_target(const AttackParams& params) {
  if (targets_metadata(params)) params.target.reject("expected data or code for this attack");
}

/// Random, and never all zeros.
inline Data random_difference(OffChip& off_chip, std::size_t size) {
  Data bytes(size);
  while (std::ranges::count(bytes, 0) == std::ssize(bytes)) {
    for (std::uint8_t& byte : bytes) byte = static_cast<std::uint8_t>(off_chip.random(256));
  }
  return bytes;
}

inline void flip(OffChip& off_chip, Address address, ByteView mask) {
  Data bytes = off_chip.read({address, mask.size()});
  protection::xor_bytes(bytes, bytes, mask);
  off_chip.overwrite(address, bytes);
}

}  // namespace sealsim::attack
