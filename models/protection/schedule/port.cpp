#include "protection/schedule/port.hpp"

#include <algorithm>

namespace sealsim::protection {

[[gnu::noinline, gnu::flatten]] Cycle Port::transfer_by_call(Command command, AccessKind kind,
                                                             Address address, ByteSpan bytes,
                                                             Cycle at) {
  Request request = request_for(command, kind, address, bytes, at, 0);
  return send_or_post_by_call(request, 0).last_word;
}

[[gnu::noinline, gnu::flatten]] Response Port::pass_by_call(const Request& request) {
  return request.at >= free_at_ && !posts_writes() ? send_now(request, 0) : pass_queued(request);
}

[[gnu::noinline, gnu::flatten]] Response Port::send_or_post_by_call(Request& request,
                                                                    std::size_t tag_bytes) {
  if (posts_writes()) {
    return request.is_read() ? read_past_writes(request, tag_bytes) : post(request, tag_bytes);
  }
  request.at = std::max(request.at, free_at_);
  return send_now(request, tag_bytes);
}

inline Response Port::send_now(const Request& request, std::size_t tag_bytes) {
  count(request, tag_bytes);
  Response response = memory_.transport(request);
  note_answer(request, response);
  return response;
}

inline void Port::note_answer(const Request& request, const Response& response) {
  free_at_ = std::max(free_at_, response.accepts_at());
  idle_at_ = std::max(idle_at_, response.last_word + 1);
  last_kind_ = request.kind;
  if (is_data(request.kind)) bus_wait_ += response.waits.bus;
  if (!response.ok()) [[unlikely]] {
    note_failure(request);
  }
  latest_fetch_.note(request, response);
}

[[gnu::noinline]] Response Port::pass_queued(Request request) {
  if (posts_writes() && request.is_read()) return read_past_writes(request, 0);
  request.at = std::max(request.at, free_at_);
  Response response = send_now(request, 0);
  asked_at_ = free_at_;
  return response;
}

void Port::read_beside(Address address, ByteSpan tags) {
  if (ecc_lane_ != nullptr ? ecc_lane_->read_tags(address, tags)
                           : memory_.debug_transport({.address = address, .data = tags})) {
    return;
  }
  failed_ = true;
  std::ranges::fill(tags, 0);
}

void Port::write_beside(Address data_address, Address address, ByteSpan tags) {
  if (ecc_lane_ != nullptr) return ecc_lane_->queue_tags(data_address, address, tags);
  const Request write{.command = Command::write, .address = address, .data = tags};
  if (!memory_.debug_transport(write)) failed_ = true;
}

[[gnu::noinline]] Response Port::post(const Request& write, std::size_t tag_bytes) {
  count(write, tag_bytes);
  Waits waits;
  const Cycle accepted = buffer_->post(write, posted_by_, waits);
  // Nothing overtakes a write that is still waiting for its entry.
  if (accepted > posted_by_) {
    free_at_ = std::max(free_at_, accepted);
    asked_at_ = std::max(asked_at_, accepted);
  }
  posted_by_ = accepted;
  bus_wait_ += waits.bus;
  return {Status::ok, write.at, write.at};
}

[[gnu::noinline]] Response Port::read_past_writes(Request& read, std::size_t tag_bytes) {
  const Cycle issued = std::max(read.at, free_at_);
  // The write buffer has to know when a read began to wait for the port, or a write that has
  // fallen due since would go ahead of it.
  read.at = std::max(read.at, asked_at_);
  Response response = buffer_->transport(read);
  asked_at_ = read.at;
  note_answer(read, response);
  // A read that the buffer answers never leaves the chip, and need not wait for the port.
  if (!buffer_->has_just_forwarded()) count(read, tag_bytes);
  read.at = std::min(issued, response.first_word);
  return response;
}

[[gnu::noinline]] void Port::note_failure(const Request& request) {
  failed_ = true;
  refused_address_ = request.address;
  // Buffers are not initialised, and no result may depend on what a failed read left in one.
  if (request.is_read()) std::ranges::fill(request.data, 0);
}

void Port::end_early(const EarlyRelease::Cut& cut) {
  idle_at_ = cut.last_word + 1;
  free_at_ = std::min(free_at_, idle_at_);
  latest_fetch_.take_back_bytes(cut, traffic(AccessKind::fetch).bytes_read);
}

}  // namespace sealsim::protection
