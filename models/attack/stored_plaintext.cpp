#include "stored_plaintext.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

namespace sealsim::attack {

void StoredPlaintext::note_sealed(Address address, protection::ByteView plaintext) {
  spare_.assign(plaintext.begin(), plaintext.end());
  posted_.push_back({address, std::exchange(spare_, {})});
}

void StoredPlaintext::note_written(Address address, protection::ByteView plaintext) {
  const bool is_posted = std::ranges::any_of(posted_, [&](const SealedBurst& burst) {
    return burst.range().overlaps({address, plaintext.size()});
  });
  if (!is_posted) bytes_.write(address, plaintext);
  unknown_.clear();
}

void StoredPlaintext::note_stored(AddressRange range) {
  const auto burst = std::ranges::find_if(
      posted_, [&](const SealedBurst& each) { return range.contains(each.range()); });
  if (burst == posted_.end()) {
    unknown_.insert(range);
    return;
  }
  bytes_.write(burst->address, burst->plaintext);
  spare_ = std::move(burst->plaintext);
  posted_.erase(burst);
}

bool StoredPlaintext::is_known(Address address) const {
  const auto after = unknown_.upper_bound({address, address_limit});
  return after == unknown_.begin() || !std::prev(after)->contains(address);
}

}  // namespace sealsim::attack
