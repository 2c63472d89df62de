#include "platform/tlm_ports.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "sealsim/response_check.hpp"
#include "sealsim/running.hpp"
#include "sealsim/short_cuts.hpp"

namespace sealsim {
namespace {

void fill_payload(tlm::tlm_generic_payload& payload, const Request& request) {
  const auto length = static_cast<unsigned>(request.data.size());
  payload.set_command(request.is_read() ? tlm::TLM_READ_COMMAND : tlm::TLM_WRITE_COMMAND);
  payload.set_address(request.address);
  payload.set_data_ptr(request.data.data());
  payload.set_data_length(length);
  payload.set_streaming_width(length);
  payload.set_dmi_allowed(false);
  payload.set_response_status(tlm::TLM_INCOMPLETE_RESPONSE);
}

Request request_of(const tlm::tlm_generic_payload& payload) {
  return {.command = payload.is_read() ? Command::read : Command::write,
          .address = payload.get_address(),
          .data = {payload.get_data_ptr(), payload.get_data_length()}};
}

/// The base protocol lets a target refuse what it does not support, if it says which.
tlm::tlm_response_status check_supported(const tlm::tlm_generic_payload& payload) {
  if (!payload.is_read() && !payload.is_write()) return tlm::TLM_COMMAND_ERROR_RESPONSE;
  if (payload.get_byte_enable_ptr() != nullptr) return tlm::TLM_BYTE_ENABLE_ERROR_RESPONSE;
  if (payload.get_data_length() == 0 || payload.get_streaming_width() < payload.get_data_length()) {
    return tlm::TLM_BURST_ERROR_RESPONSE;
  }
  return tlm::TLM_OK_RESPONSE;
}

}  // namespace

InitiatorPort::InitiatorPort(const Timebase& time, const std::string& target_name)
    : time_(time), target_name_(target_name), socket_(sc_core::sc_gen_unique_name("out")) {
  socket_.bind(static_cast<tlm::tlm_bw_transport_if<>&>(*this));
  payload_.set_extension(&extension_);
}

// Or the payload would delete it.
InitiatorPort::~InitiatorPort() { payload_.clear_extension(&extension_); }

Response InitiatorPort::transport(const Request& request) {
  return carries(request) ? call(request) : transport_payload(request);
}

[[gnu::noinline]] Response InitiatorPort::transport_payload(const Request& request) {
  auto [delay, lag] = time_.annotate(request.at);
  fill_payload(payload_, request);
  extension_.kind = request.kind;
  extension_.privilege = request.privilege;
  extension_.wanted = request.wanted;
  extension_.word_bytes = request.word_bytes;
  extension_.is_prefetch = request.is_prefetch;
  extension_.master = request.master;
  extension_.lag = lag;
  extension_.answered = false;

  if (target_ == nullptr) {
    target_ = socket_.operator->();
    const auto* const own = dynamic_cast<TargetPort*>(target_);
    is_foreign_ = own == nullptr;
    if (!is_foreign_ && short_cuts().direct_calls) open(own->model(), target_name_);
  }
  running_now.cycle = request.at;
  while_running(target_name_, [&, &delay = delay] { target_->b_transport(payload_, delay); });

  const Cycle annotated = time_.cycle_after(delay);
  const Status status = payload_.is_response_ok() ? Status::ok : Status::bus_error;
  const Cycle last_word = annotated - extension_.lag;
  Response response{status, last_word, last_word};
  if (extension_.answered) {
    if (extension_.rejected) response.status = Status::rejected;
    response.first_word -= extension_.burst_cycles;
    response.waits = extension_.waits;
    response.word_offsets = std::move(extension_.word_offsets);
    if (extension_.overlap_cycles != 0)
      response.next_request = last_word + 1 - extension_.overlap_cycles;
  }
  if (is_foreign_) check_response(target_name_, request, response);
  return response;
}

bool InitiatorPort::debug_transport(const Request& request) {
  // Its own payload, because a model may look at memory in the middle of a transfer.
  tlm::tlm_generic_payload payload;
  fill_payload(payload, request);
  return while_running(target_name_, [&] { return socket_->transport_dbg(payload); }) ==
         request.data.size();
}

tlm::tlm_sync_enum InitiatorPort::nb_transport_bw(tlm::tlm_generic_payload& /*payload*/,
                                                  tlm::tlm_phase& /*phase*/,
                                                  sc_core::sc_time& /*delay*/) {
  throw std::logic_error("a target answered a non-blocking transfer that was never sent");
}

TargetPort::TargetPort(const Timebase& time, Model& model)
    : time_(time), model_(model), name_(model.name()), socket_("in") {
  socket_.bind(static_cast<tlm::tlm_fw_transport_if<>&>(*this));
}

void TargetPort::b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
  payload.set_response_status(check_supported(payload));
  if (!payload.is_response_ok()) return;

  Request request = request_of(payload);
  request.at = time_.cycle_after(delay);
  auto* extension = payload.get_extension<TransferExtension>();
  if (extension != nullptr) {
    request.at -= extension->lag;
    request.kind = extension->kind;
    request.privilege = extension->privilege;
    request.wanted = extension->wanted;
    request.word_bytes = extension->word_bytes;
    request.is_prefetch = extension->is_prefetch;
    request.master = extension->master;
  }

  Response response = model_.transport(request);
  check_response(name_, request, response);

  const auto& [answer_delay, lag] = time_.annotate(response.last_word);
  delay = answer_delay;
  if (!response.ok()) {
    payload.set_response_status(response.status == Status::rejected
                                    ? tlm::TLM_GENERIC_ERROR_RESPONSE
                                    : tlm::TLM_ADDRESS_ERROR_RESPONSE);
  }
  if (extension != nullptr) {
    extension->lag = lag;
    extension->answered = true;
    extension->rejected = response.status == Status::rejected;
    extension->burst_cycles = response.last_word - response.first_word;
    extension->word_offsets.swap(response.word_offsets);
    extension->waits = response.waits;
    extension->overlap_cycles = response.last_word + 1 - response.accepts_at();
  }
}

unsigned TargetPort::transport_dbg(tlm::tlm_generic_payload& payload) {
  if (payload.get_data_length() == 0 || (!payload.is_read() && !payload.is_write())) return 0;
  return model_.debug_transport(request_of(payload)) ? payload.get_data_length() : 0;
}

tlm::tlm_sync_enum TargetPort::nb_transport_fw(tlm::tlm_generic_payload& /*payload*/,
                                               tlm::tlm_phase& /*phase*/,
                                               sc_core::sc_time& /*delay*/) {
  throw InputError("a model called nb_transport_fw: sealsim's targets take only b_transport");
}

}  // namespace sealsim
