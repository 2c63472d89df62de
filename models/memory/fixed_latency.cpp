#include <algorithm>

#include "builtin.hpp"
#include "sealsim/early_release.hpp"
#include "sealsim/memory_array.hpp"
#include "sealsim/model.hpp"
#include "sealsim/output_port.hpp"
#include "sealsim/pipelining.hpp"

namespace sealsim {
namespace {

class FixedLatency final : public Model, public EarlyRelease {
 public:
  struct Params : ModelParams {
    Param<Cycles> read{this, "extra_read_cycles", 0, "the delay before each data read"};
    Param<Cycles> write{this, "extra_write_cycles", 0, "the delay before each write"};
    Param<Cycles> fetch{this, "extra_fetch_cycles", 0, "the delay before each instruction fetch"};
    Param<Count> outstanding{this, "outstanding", 1, "transfers that may be under way at once",
                             outstanding_limits};
    Link next{this, "next", required, "the memory behind it"};
  };

  FixedLatency(ModelContext& context, const Params& params)
      : Model(context),
        params_(params),
        next_(context.connect(params.next)),
        pipeline_(params.outstanding) {}

  void start() override { next_release_ = EarlyRelease::of(simulation(), params_.next.value()); }

  [[gnu::flatten]] Response transport(const Request& request) override {
    Cycle extra = request.is_read() ? params_.read : params_.write;
    if (request.kind == AccessKind::fetch) extra = params_.fetch;
    added_cycles_ += extra;
    const Cycle start = std::max(request.at, pipeline_.accepts_at());
    Request delayed = request;
    delayed.at = std::max(start + extra, next_accepts_at_);
    Response response = transport_to_memory(next_, delayed);
    if (pipeline_.overlaps()) {
      next_accepts_at_ = response.accepts_at();
      pipeline_.admit(request, response, start + 1);
    } else {
      response.next_request = never;
    }
    return response;
  }

  bool debug_transport(const Request& request) override { return next_.debug_transport(request); }

  bool release_early(const Cut& cut) override {
    return !pipeline_.overlaps() && next_release_ != nullptr && next_release_->release_early(cut);
  }

 private:
  const Params& params_;
  OutputPort next_;
  EarlyRelease* next_release_ = nullptr;
  InOrderPipeline pipeline_;
  Cycle next_accepts_at_ = 0;
  Counter added_cycles_{this, "added_cycles", "delay added to all transfers", "cycles"};
};

}  // namespace

void register_fixed_latency(Registry& registry) {
  registry.add<FixedLatency>("fixed_latency",
                             "A constant delay before each transfer, such as a paper's printed one",
                             "cryptography of any kind; the bytes pass unchanged");
}

}  // namespace sealsim
