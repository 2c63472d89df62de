#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <optional>
#include <vector>

#include "protection/parts/digest_cache.hpp"
#include "protection/parts/parts.hpp"
#include "protection/parts/split_trees/mac_tree.hpp"
#include "sealsim/copy_burst.hpp"
#include "sealsim/host_prefetch.hpp"
#include "sealsim/protection/parts.hpp"
#include "sealsim/short_cuts.hpp"

namespace sealsim::protection {
namespace {

/// A node holds a keyed hash of each child and its address. A child of zeros hashes to zeros by
/// definition, so an untouched tree needs no setting up; it still pays for the hash.
class HashTree final : public Tree, public HostPrefetch {
 public:
  enum class Hash : std::uint8_t { sha1, sha256 };

  struct Params : TreeParams {
    Choice<TreeLeaves> covers{
        this,
        "covers",
        TreeLeaves::counters,
        "whether its leaves are the lines of counters (a Bonsai Merkle tree) or the data",
        {"counters", "data"}};
    Param<Count> arity{this, "arity", 4, "the hashes in a node, which share its bytes equally",
                       power_of_two(2, 64)};
    Choice<Hash> hash{this, "hash", Hash::sha1, "the hash function", {"sha1", "sha256"}};

    [[nodiscard]] TreeLeaves leaves() const override { return covers; }

    void describe(SchemeShape& shape) const override {
      const std::size_t hash_bytes = shape.line_bytes / arity;
      const std::size_t longest = hash == Hash::sha1 ? 20 : 32;
      if (hash_bytes == 0 || hash_bytes > longest) {
        arity.reject(fmt::format("a {}-byte node would hold {}-byte hashes, but {} gives 1 to {}",
                                 shape.line_bytes, hash_bytes, hash.text(), longest));
      }
      shape.arity = arity;
      if (hash_bytes <= 4) {
        shape.weaknesses.push_back(
            fmt::format("replay by chance, since a tree's hash has only {} bits", 8 * hash_bytes));
      }
    }
  };
  HashTree(const PartContext& context, const Params& params)
      : key_(context.keys.derive("hash-tree")),
        hash_(params.hash),
        hash_bytes_(context.shape.line_bytes / params.arity),
        shape_(context.shape),
        covers_data_(params.covers == TreeLeaves::data),
        remembers_digests_(short_cuts().fast_paths) {}

  [[gnu::flatten]] Cycle bind(const Edge& edge) override {
    copy_burst(&edge.parent[edge.slot * hash_bytes_], digest(edge), hash_bytes_);
    return time(edge);
  }
  [[gnu::flatten]] Verdict verify(const Edge& edge) override {
    const bool passed =
        same_bytes(edge.parent.subspan(edge.slot * hash_bytes_, hash_bytes_), digest(edge));
    return {time(edge), passed};
  }
  /// `children` has one for each level, from the leaf up.
  void prefetch_on_host(std::span<const Address> children) const override {
    for (std::size_t level = 0; level < std::min(children.size(), digests_.size()); ++level) {
      if (const auto& cache = digests_[level]) cache->prefetch(children[level]);
    }
  }

 private:
  using Digest = DigestCache::Digest;
  /// A level has at most half the nodes of the one below, so its cache is smaller too.
  static std::size_t digest_cache_bytes(std::size_t level) {
    return 4_MiB >> std::min<std::size_t>(level, 4);
  }

  /// The child's digest, valid until the next call.
  const std::uint8_t* digest(const Edge& edge) {
    if (remembers_digests_) [[likely]] {
      if (edge.level >= digests_.size() || !digests_[edge.level]) [[unlikely]]
        add_cache_for(edge);
      if (DigestCache& cache = *digests_[edge.level]; cache.takes(edge.child)) [[likely]] {
        return cache.get(edge.address, edge.child, [&](std::uint8_t* into) { hash(edge, into); });
      }
    }
    hash(edge, latest_digest_.data());
    return latest_digest_.data();
  }

  [[gnu::noinline]] void add_cache_for(const Edge& edge) {
    if (edge.level >= digests_.size()) digests_.resize(edge.level + 1);
    const bool has_units = covers_data_ && edge.level == 0;
    digests_[edge.level].emplace(edge.child.size(),
                                 has_units ? shape_.unit_bytes : shape_.line_bytes,
                                 digest_cache_bytes(edge.level));
  }

  /// `into` has room for a Digest.
  [[gnu::noinline]] void hash(const Edge& edge, std::uint8_t* into) const {
    std::array<std::uint8_t, 8> address{};
    put_big_endian<8>(address.data(), edge.address);
    const auto put = [into](const auto& digest) { std::memcpy(into, &digest, sizeof digest); };
    if (std::ranges::all_of(edge.child, [](std::uint8_t byte) { return byte == 0; })) {
      put(Digest{});
    } else if (hash_ == Hash::sha256) {
      put(sha256({key_, address, edge.child}));
    } else {
      put(sha1({key_, address, edge.child}));
    }
  }

  /// One operation for every 64 bytes of a line or unit. The key, the address and the counter are
  /// not charged for.
  [[nodiscard]] Cycle time(const Edge& edge) const {
    const bool is_line = edge.child.size() == shape_.line_bytes;
    Cycle done = edge.child_ready;
    for (auto i = divide_up(is_line ? shape_.line_bytes : shape_.stored_bytes, 64); i > 0; --i) {
      done = edge.engines->hash.issue(done).last;
    }
    return std::max(done, edge.parent_ready);
  }

  std::vector<std::uint8_t> key_;
  Hash hash_;
  std::size_t hash_bytes_;
  const SchemeShape& shape_;
  bool covers_data_;
  bool remembers_digests_;
  std::vector<std::optional<DigestCache>> digests_;  ///< By level.
  Digest latest_digest_{};
};

/// A node holds a 56-bit counter for each child, and each line a 56-bit MAC. No run is long enough
/// to overflow such a counter.
class CounterTree final : public MacTree {
 public:
  static constexpr unsigned counter_bits = 56;
  static constexpr std::size_t mac_bytes = 7;

  struct Params : TreeParams {
    Param<Count> arity{this, "arity", 8, "the counters in a node", power_of_two(2, 32)};

    void describe(SchemeShape& shape) const override {
      const std::size_t most = (shape.line_bytes - mac_field_bytes) * 8 / counter_bits;
      if (arity > most) {
        arity.reject(
            fmt::format("a {}-byte node holds at most {} beside its MAC", shape.line_bytes, most));
      }
      shape.arity = arity;
      shape.node_mac_bytes = mac_field_bytes;
    }
  };
  CounterTree(const PartContext& context, const Params& /*params*/)
      : MacTree(context, "counter-tree", mac_bytes) {}

 private:
  [[nodiscard]] std::uint64_t counter_of(const Edge& edge) const override {
    return get_bits(edge.parent, edge.slot * counter_bits, counter_bits);
  }
  Slots advance(const Edge& edge) override {
    put_bits(edge.parent, edge.slot * counter_bits, counter_bits, counter_of(edge) + 1);
    return {};
  }
};

}  // namespace

void register_trees(Registry& registry) {
  registry.add<HashTree>("hash-tree", "A Merkle tree over the data or the counters");
  registry.add<CounterTree>("counter-tree", "A tree of counters, each keying the MAC of its child");
}

}  // namespace sealsim::protection
