#include "platform/tlm_ports.hpp"

#include <stdexcept>
#include <utility>

#include "platform/payloads.hpp"
#include "sealsim/memory_array.hpp"
#include "sealsim/response_check.hpp"
#include "sealsim/running.hpp"
#include "sealsim/short_cuts.hpp"

namespace sealsim {

InitiatorPort::InitiatorPort(const Timebase& time, const std::string& target_name)
    : time_(time), target_name_(target_name), socket_(sc_core::sc_gen_unique_name("out")) {
  socket_.bind(static_cast<tlm::tlm_bw_transport_if<>&>(*this));
  payload_.set_extension(&extension_);
}

// Or the payload would delete it.
InitiatorPort::~InitiatorPort() { payload_.clear_extension(&extension_); }

TargetPort& InitiatorPort::far_end() { return dynamic_cast<TargetPort&>(*socket_[0]); }

Response InitiatorPort::transport(const Request& request) {
  return carries(request) ? call(request) : transport_payload(request);
}

void InitiatorPort::open_at_first_use() {
  if (socket_[0] == nullptr || std::exchange(has_sent_, true) || !short_cuts().direct_calls) return;
  Target& next = far_end().model();
  open(next, target_name_, dynamic_cast<MemoryArray*>(&next));
}

[[gnu::noinline]] Response InitiatorPort::transport_payload(const Request& request) {
  open_at_first_use();
  auto [delay, lag] = time_.annotate(request.at);
  fill_payload(payload_, request);
  put_request(extension_, request, lag);
  running_now.cycle = request.at;
  while_running(target_name_, [&, &delay = delay] { socket_->b_transport(payload_, delay); });
  return take_response(payload_, extension_, time_.cycle_after(delay));
}

bool InitiatorPort::debug_transport(const Request& request) {
  if (!carries(request)) return debug_transport_payload(request);
  // A payload carries no more of a debug request than this.
  const Request bare{request.command, request.address, request.data};
  return while_running(target_name_, [&] { return model()->debug_transport(bare); });
}

[[gnu::noinline]] bool InitiatorPort::debug_transport_payload(const Request& request) {
  open_at_first_use();
  // Its own payload, because a model may look at memory in the middle of a transfer.
  tlm::tlm_generic_payload payload;
  fill_payload(payload, request);
  return while_running(target_name_, [&] { return socket_->transport_dbg(payload); }) ==
         request.data.size();
}

tlm::tlm_sync_enum InitiatorPort::nb_transport_bw(tlm::tlm_generic_payload& /*payload*/,
                                                  tlm::tlm_phase& /*phase*/,
                                                  sc_core::sc_time& /*delay*/) {
  throw std::logic_error("a link between components carries only blocking transfers");
}

TargetPort::TargetPort(const Timebase& time, const std::string& name, Target& model)
    : time_(time), model_(model), name_(name), socket_("in") {
  socket_.bind(static_cast<tlm::tlm_fw_transport_if<>&>(*this));
}

void TargetPort::b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
  if (payload.get_data_length() == 0) {
    payload.set_response_status(tlm::TLM_BURST_ERROR_RESPONSE);
    return;
  }
  auto& extension = *payload.get_extension<TransferExtension>();
  Request request = request_of(payload);
  request.at = time_.cycle_after(delay);
  take_request(extension, request);

  Response response = model_.transport(request);
  check_response(name_, request, response);

  const auto& [answer_delay, lag] = time_.annotate(response.last_word);
  delay = answer_delay;
  payload.set_response_status(response_status_of(response.status));
  put_response(extension, std::move(response), lag);
}

unsigned TargetPort::transport_dbg(tlm::tlm_generic_payload& payload) {
  if (payload.get_data_length() == 0) return 0;
  return model_.debug_transport(request_of(payload)) ? payload.get_data_length() : 0;
}

tlm::tlm_sync_enum TargetPort::nb_transport_fw(tlm::tlm_generic_payload& /*payload*/,
                                               tlm::tlm_phase& /*phase*/,
                                               sc_core::sc_time& /*delay*/) {
  throw std::logic_error("a link between components carries only blocking transfers");
}

}  // namespace sealsim
