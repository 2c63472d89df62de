#include "builtin.hpp"
#include "memory/memory.hpp"
#include "sealsim/early_release.hpp"

namespace sealsim {
namespace {

/// Synchronous SRAM: a fixed wait for the first word, then a steady burst.
class Ssram final : public Memory, public EarlyRelease {
 public:
  struct Params : MemoryParams {
    Param<Cycles> first_word{this, "first_word_cycles", 2, "from a request to its first word",
                             between(1, 1'000'000)};
    Param<Cycles> next_word{this, "next_word_cycles", 1, "from one word of a burst to the next",
                            between(1, 1'000'000)};
    Param<Bytes> width{this, "width", 0,
                       "the bytes in its word, if it is narrower than the bus; otherwise 0",
                       power_of_two(0, 256)};
    Param<Count> outstanding{this, "outstanding", 1, "transfers that may be under way at once",
                             outstanding_limits};
  };

  Ssram(ModelContext& context, const Params& params)
      : Memory(context, params, params.outstanding),
        first_word_(params.first_word),
        next_word_(params.next_word),
        width_(params.width == 0 ? address_limit : params.width) {
    if (params.outstanding == 1) declare_steady({first_word_, next_word_, width_});
  }

  bool release_early(const Cut& cut) override { return end_burst(cut); }

  [[gnu::flatten]] Response transport(const Request& request) override {
    return serve(request, *this);
  }

  [[nodiscard]] Response time_transfer(const Request& request, Cycle start) const {
    const Cycle words = request.words(std::min<std::uint64_t>(width_, request.word_bytes));
    // A narrow memory needs several of its words to make up the first one of the bus.
    const Cycle gathered = width_ < request.word_bytes
                               ? std::min(words, static_cast<Cycle>(request.word_bytes / width_))
                               : 1;
    // A burst that overlaps the one before follows it at the memory's own pace, unless starting
    // afresh after it is quicker.
    const Cycle first =
        std::max(start + first_word_, idle_at() + std::min(next_word_ - 1, first_word_));
    return {Status::ok, first + ((gathered - 1) * next_word_), first + ((words - 1) * next_word_)};
  }

 private:
  Cycle first_word_;
  Cycle next_word_;
  std::uint64_t width_;
};

}  // namespace

void register_ssram(Registry& registry) {
  registry.add<Ssram>("ssram", "Synchronous SRAM: a fixed wait, then a steady burst",
                      "bus turnaround between reads and writes");
}

}  // namespace sealsim
