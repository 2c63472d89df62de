#include <fmt/format.h>

#include <algorithm>

#include "protection/parts/ascon/ascon.hpp"

namespace sealsim::protection {
namespace {

/// The TEC-Tree in memsec's form, with Ascon. A node holds a counter for each child. Each line is
/// encrypted under the nonce of its address and that counter, and ends in its tag.
class TecTree final : public Tree {
 public:
  static constexpr std::size_t tag_bytes = 8;
  /// No run is long enough to overflow a counter of this many bits.
  static constexpr std::size_t least_counter_bits = 48;

  struct Params : TreeParams {
    Param<Count> arity{this, "arity", 8, "the counters in a node, of up to 64 bits each",
                       power_of_two(2, 32)};
    Choice<Ascon::Variant> variant = Ascon::variant_param(this);

    [[nodiscard]] unsigned counter_bits(const SchemeShape& shape) const {
      return static_cast<unsigned>(
          std::min<std::size_t>(64, 8 * (shape.line_bytes - tag_bytes) / arity));
    }

    void describe(SchemeShape& shape) const override {
      if (!shape.has_engine(Ascon::engine_name)) {
        throw PartMismatch("runs on the engine of the cipher \"ascon\", so it needs that cipher");
      }
      if (counter_bits(shape) < least_counter_bits) {
        arity.reject(fmt::format(
            "a {}-byte node would hold {}-bit counters beside its tag, but they need {} bits",
            shape.line_bytes, counter_bits(shape), least_counter_bits));
      }
      shape.arity = arity;
      shape.node_mac_bytes = tag_bytes;
      shape.encrypted_nodes = true;
      if (variant == Ascon::Variant::memsec) {
        shape.weaknesses.emplace_back(
            "replay and pad reuse, since nodes with equal counters can be swapped");
      }
    }
  };
  // memsec has one key for data and nodes.
  TecTree(const PartContext& context, const Params& params)
      : ascon_(params.variant, params.variant == Ascon::Variant::memsec
                                   ? context.keys.main()
                                   : context.keys.derive("tec-tree")),
        engine_(context.engine(Ascon::engine_name)),
        counter_bits_(params.counter_bits(context.shape)) {}

  void initialise(const Edge& edge) override { encrypt(edge, 0); }

  Cycle bind(const Edge& edge) override {
    const std::uint64_t counter = counter_of(edge) + 1;
    put_bits(edge.parent, edge.slot * counter_bits_, counter_bits_, counter);
    encrypt(edge, counter);
    return time(edge);
  }
  Verdict verify(const Edge& edge) override {
    const Block tag = ascon_.decrypt(edge.address, counter_of(edge), body(edge), body(edge));
    const ByteView found = edge.child.last(tag_bytes);
    return {time(edge), std::equal(found.begin(), found.end(), tag.begin())};
  }

 private:
  static ByteSpan body(const Edge& edge) { return edge.child.first(edge.child.size() - tag_bytes); }

  [[nodiscard]] std::uint64_t counter_of(const Edge& edge) const {
    return get_bits(edge.parent, edge.slot * counter_bits_, counter_bits_);
  }

  void encrypt(const Edge& edge, std::uint64_t counter) const {
    const Block tag = ascon_.encrypt(edge.address, counter, body(edge), body(edge));
    std::copy_n(tag.begin(), tag_bytes, edge.child.last(tag_bytes).begin());
  }

  [[nodiscard]] Cycle time(const Edge& edge) const {
    return ascon_.time(*engine_, edge.parent_ready, Arrival::at(edge.child_ready),
                       body(edge).size(), [](std::size_t /*end*/, Cycle /*ready*/) {});
  }

  Ascon ascon_;
  PartEngine engine_;
  unsigned counter_bits_;
};

}  // namespace

void register_tec_tree(Registry& registry) {
  registry.add<TecTree>("tec-tree", "A tree of counters, whose nodes Ascon encrypts and checks");
}

}  // namespace sealsim::protection
