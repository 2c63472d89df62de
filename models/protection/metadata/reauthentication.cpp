// When a minor counter of a tree node overflows, the counters of its other children change too, so
// each of those children needs a new MAC. They are handled one at a time, and each is checked under
// the old counter first. One that fails is marked as lost.
#include <algorithm>
#include <stdexcept>

#include "protection/metadata/metadata.hpp"

namespace sealsim::protection {

[[gnu::noinline]] Cycle Metadata::reauthenticate_siblings(const Line& line, Tree::Slots slots,
                                                          const MetadataItem& before,
                                                          const MetadataItem& after, Cycle at) {
  ++datapath_.tree_overflows;
  const std::size_t arity = plan_.arity_of(after.zone);
  if (slots.first + slots.count > arity) {
    while_running(label_of(plan_.scheme_path, plan_.scheme->tree), [] {
      throw std::logic_error("it reports an overflow of slots that its node lacks");
    });
  }
  const std::uint64_t first = align_down(line.index, arity);
  const std::uint64_t end =
      std::min(plan_.zones[line.zone].items, first + slots.first + slots.count);
  for (std::uint64_t index = first + slots.first; index < end; ++index) {
    if (index != line.index) at = reauthenticate(line.zone, index, before, after, at);
  }
  return at;
}

Cycle Metadata::reauthenticate(std::size_t zone, std::uint64_t index, const MetadataItem& before,
                               const MetadataItem& after, Cycle at) {
  const Zone& layout = plan_.zones[zone];
  const Address address = layout.item(index).base;
  std::array<std::uint8_t, max_line_bytes> buffer;
  const ByteSpan bytes(buffer.data(), layout.item_bytes);
  const Cycle turn = at;
  const auto edge_under = [&](const MetadataItem& parent, Cycle child_ready) {
    Tree::Edge link = edge(address, index, bytes, child_ready, parent);
    link.parent_ready = turn;
    return link;
  };
  at += cache_.hit_cycles();
  if (const Line* cached = cache_.peek(address)) {
    // A dirty line is authenticated under the new counters when it is written back.
    if (cached->dirty) return at;
    std::copy_n(cached->bytes, bytes.size(), bytes.begin());
    at = std::max(at, cached->trusted);
  } else {
    region_.materialise_item(zone, index);
    at = datapath_.port.transfer(Command::read, layout.kind, address, bytes, at);
    const Tree::Verdict verdict = check(edge_under(before, at + 1));
    at = verdict.ready;
    const bool passed = verdict.passed && !region_.is_lost(zone, index);
    if (!passed) {
      datapath_.raise_alarm(at, plan_.address_of(first_unit(zone, index)),
                            "a line failed its check after its parent in the tree overflowed",
                            plan_.scheme->on_alarm);
    }
    if (datapath_.port.failed() || (!passed && withholds_bad_data())) {
      region_.lost_lines.emplace(zone, index);
      return at;
    }
  }
  ++datapath_.reauthenticated_nodes;
  const Tree::Edge link = edge_under(after, at);
  at = region_.tree.call(datapath_.engines, [&](Tree& tree) { return tree.rebind(link); });
  return write(layout, address, bytes, at) + 1;
}

}  // namespace sealsim::protection
