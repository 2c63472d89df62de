// Transfers at a cache's own input, from a bus, another cache, or a master with no CachePort.
#include <algorithm>
#include <cstring>
#include <utility>

#include "cache/cache_lines.hpp"
#include "cache/transfer_sequence.hpp"
#include "sealsim/burst.hpp"
#include "sealsim/cache_lookup.hpp"

namespace sealsim {
namespace {

/// Calls `visit` with each piece of `request` that lies in one line.
template <class Visit>
void for_each_line(const Request& request, std::uint32_t line_bytes, Visit visit) {
  for (std::size_t done = 0; done < request.data.size();) {
    Request part = request;
    part.address = request.address + done;
    part.data = request.data.subspan(
        done, std::min(request.data.size() - done, line_bytes - (part.address % line_bytes)));
    part.wanted = 0;
    done += part.data.size();
    visit(part);
  }
}

void copy_bytes(const Request& part, const CachePort::Line& line) {
  std::uint8_t* held = line.bytes + (part.address - line.base);
  if (part.is_read()) {
    std::memcpy(part.data.data(), held, part.data.size());
  } else {
    std::memcpy(held, part.data.data(), part.data.size());
  }
}

}  // namespace

Response CacheLines::access(const Request& request) {
  // Nearly every access lies in one line, and is spared the copying below.
  if ((request.address & (geometry().line_bytes - 1)) + request.data.size() <=
      geometry().line_bytes) {
    return access_line(request);
  }
  if (request.is_prefetch || !is_all_uncached(request.range())) return access_lines(request);
  return pass(request);
}

Response CacheLines::access_lines(const Request& request) {
  TransferSequence parts(request.at);
  Burst burst(request);
  for_each_line(request, geometry().line_bytes, [&](Request& part) {
    if (!parts.ok()) return;
    part.at = parts.last_word() + 1;
    const Response response = access_line(part);
    parts.append(response);
    burst.add(part.range(), part, response);
  });
  Response response = parts.total();
  if (response.ok() && request.is_read()) std::move(burst).finish(response);
  return response;
}

Response CacheLines::access_line(const Request& part) {
  Counts counts;
  auto [action, line] = look_up(*this, part.command, part.address, counts);
  count(counts);

  Response response;
  if (action == CacheLookup::Action::pass) {
    if (part.is_prefetch) return Response::error(part);
    response = pass(part);
    if (response.ok() && line != nullptr) store(part, *line);
    return response;
  }
  if (action == CacheLookup::Action::use_line) {
    response.first_word = std::max(part.at, line->ready);
  } else {
    response = fill_for({part.is_read() ? part.wanted_word() : part.address, part.at, part.kind,
                         part.privilege, part.is_prefetch, part.master});
    if (!response.ok()) return response;
    line = probe(part.address);
    if (part.is_read()) {
      copy_bytes(part, *line);
      forward_fill(part, line->ready, response);
      return response;
    }
    response = {.first_word = line->ready, .waits = response.waits};
  }
  if (part.is_read()) {
    copy_bytes(part, *line);
  } else {
    store(part, *line);
  }
  response.last_word = response.first_word + part.words(part.word_bytes) - 1;
  return response;
}

void CacheLines::store(const Request& part, Line& line) {
  copy_bytes(part, line);
  line.dirty = geometry().write_back;
  announce(line);
}

// Words go on as they come, but a burst ends only when the line is whole.
void CacheLines::forward_fill(const Request& read, Cycle line_ready, Response& response) {
  if ((read.address % word_bytes) + read.data.size() <= word_bytes &&
      read.words(read.word_bytes) == 1) {
    response.last_word = response.first_word;
    response.word_offsets.clear();
    return;
  }
  const Address start = read.wanted_word();
  const Address group = align_down(start, geometry().fill_bytes);
  Burst burst(read);
  burst.add(read.range(),
            {.address = group, .data = burst_, .wanted = static_cast<std::uint32_t>(start - group)},
            response);
  if (read.words(read.word_bytes) > 1) {
    const Address last = (start == read.address ? read.range().end() : start) - 1;
    burst.add({last, 1}, [&](Address /*byte*/) { return line_ready; });
  }
  std::move(burst).finish(response);
}

bool CacheLines::debug_access(const Request& request) {
  if (!next_.debug_transport(request)) return false;
  for_each_line(request, geometry().line_bytes, [&](const Request& part) {
    if (Line* line = probe(part.address)) {
      copy_bytes(part, *line);
      if (!part.is_read()) announce(*line);
    }
  });
  return true;
}

}  // namespace sealsim
