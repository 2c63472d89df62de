#pragma once

#include <algorithm>
#include <string_view>

#include "protection/parts/split_trees/split_format.hpp"
#include "sealsim/protection/parts.hpp"

namespace sealsim::protection {

/// A tree whose nodes hold a counter for each child. Every line ends in a MAC of itself, its
/// address and its parent's counter for it. A subclass supplies the format of the counters.
class MacTree : public Tree {
 public:
  static constexpr std::size_t mac_field_bytes = 8;

  void initialise(const Edge& edge) final { sign(edge, 0); }

  Cycle bind(const Edge& edge) final {
    const Slots overflowed = advance(edge);
    if (edge.overflowed != nullptr) *edge.overflowed = overflowed;
    return rebind(edge);
  }
  [[gnu::flatten]] Cycle rebind(const Edge& edge) final {
    sign(edge, counter_of(edge));
    return time(edge);
  }
  [[gnu::flatten]] Verdict verify(const Edge& edge) final {
    const std::uint64_t found = get_bits(edge.child.last(mac_field_bytes), 0, 64);
    const bool passed = mac(edge, counter_of(edge)) == found;
    return {time(edge), passed};
  }

 protected:
  /// `name` selects its key. Zeros fill the field after a MAC of fewer than 8 bytes.
  MacTree(const PartContext& context, std::string_view name,
          std::size_t mac_bytes = mac_field_bytes)
      : gmac_(context.aes(context.keys.derive(name))),
        mac_mask_(largest(static_cast<unsigned>(8 * mac_bytes))) {}

 private:
  [[nodiscard]] virtual std::uint64_t counter_of(const Edge& edge) const = 0;
  /// Gives the child a counter that it has never had. Returns the slots that were reset, if any.
  virtual Slots advance(const Edge& edge) = 0;

  /// The line's last field, as a little-endian number. The MAC covers that field as zeros.
  std::uint64_t mac(const Edge& edge, std::uint64_t counter) {
    const Block tag = gmac_.tag_less_last_word(edge.address, counter, edge.child);
    return get_bits(tag, 0, 64) & mac_mask_;
  }
  void sign(const Edge& edge, std::uint64_t counter) {
    put_bits(edge.child.last(mac_field_bytes), 0, 64, mac(edge, counter));
  }

  static Cycle time(const Edge& edge) {
    const std::size_t with_lengths = (edge.child.size() / block_bytes) + 1;
    return std::max(edge.engines->aes.issue(edge.parent_ready).last,
                    edge.engines->ghash.issue_and_sum(edge.child_ready, with_lengths));
  }

  Gmac gmac_;
  std::uint64_t mac_mask_;
};

}  // namespace sealsim::protection
