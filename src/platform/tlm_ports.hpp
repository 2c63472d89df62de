// The two ends of a link between components. The sockets of foreign TLM-2.0 models are never bound
// to these, but to the ports in foreign/.
#pragma once

#include "platform/timebase.hpp"
#include "sealsim/model.hpp"
#include "sealsim/output_port.hpp"
#include "sealsim/systemc.hpp"
#include "sealsim/transfer.hpp"

namespace sealsim {

class TargetPort;

/// What a model holds as its next Target. If ShortCuts::direct_calls allows, it calls the next
/// model with no payload, which gives the same cycles sooner.
class InitiatorPort final : public Target, public DirectLink, private tlm::tlm_bw_transport_if<> {
 public:
  InitiatorPort(const Timebase& time, const std::string& target_name);
  ~InitiatorPort() override;

  InitiatorSocket& socket() { return socket_; }
  /// Call it once elaboration has ended.
  TargetPort& far_end();

  Response transport(const Request& request) override;
  bool debug_transport(const Request& request) override;

 private:
  /// The far end is known only once elaboration has ended.
  void open_at_first_use();
  Response transport_payload(const Request& request);
  bool debug_transport_payload(const Request& request);

  tlm::tlm_sync_enum nb_transport_bw(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase,
                                     sc_core::sc_time& delay) override;
  void invalidate_direct_mem_ptr(sc_dt::uint64 /*first*/, sc_dt::uint64 /*last*/) override {}

  const Timebase& time_;
  const std::string& target_name_;
  tlm::tlm_initiator_socket<32> socket_;
  bool has_sent_ = false;
  /// One payload serves, since only one thread at a time may be inside a model's port.
  tlm::tlm_generic_payload payload_;
  TransferExtension extension_;
};

/// A model's input. It has only the blocking interface, and grants no DMI, so nothing bypasses it.
class TargetPort final : public tlm::tlm_fw_transport_if<> {
 public:
  TargetPort(const Timebase& time, const std::string& name, Target& model);

  TargetSocket& socket() { return socket_; }
  [[nodiscard]] Target& model() const { return model_; }
  /// Whether several links lead here.
  [[nodiscard]] bool is_shared() const { return socket_.size() > 1; }

 private:
  void b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) override;
  unsigned transport_dbg(tlm::tlm_generic_payload& payload) override;
  tlm::tlm_sync_enum nb_transport_fw(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase,
                                     sc_core::sc_time& delay) override;
  bool get_direct_mem_ptr(tlm::tlm_generic_payload& /*payload*/, tlm::tlm_dmi& /*dmi*/) override {
    return false;
  }

  const Timebase& time_;
  Target& model_;
  const std::string& name_;
  tlm::tlm_target_socket<32, tlm::tlm_base_protocol_types, 0, sc_core::SC_ZERO_OR_MORE_BOUND>
      socket_;
};

}  // namespace sealsim
