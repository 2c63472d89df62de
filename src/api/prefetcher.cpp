#include "sealsim/prefetcher.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "sealsim/burst.hpp"
#include "sealsim/copy_overlap.hpp"

namespace sealsim {
namespace {

/// The next-line policy follows each kind of access on its own.
constexpr std::size_t access_kinds = static_cast<std::size_t>(AccessKind::tree) + 1;

}  // namespace

PrefetchKeys::PrefetchKeys(ParamSet* owner, PrefetchPolicy usual_policy)
    : policy(owner, "policy", usual_policy,
             "next-line reads ahead of every read, and stream only once two reads of adjacent "
             "lines have shown a direction",
             {"none", "next-line", "stream"}),
      degree(owner, "degree", 1, "how many lines it reads ahead", between(1, 32)),
      streams(owner, "streams", 4, "how many streams the stream policy follows", between(1, 16)),
      lines(owner, "lines", 0,
            "lines in its buffer; 0 for one more than the degree, for each stream if the policy "
            "is stream",
            between(0, 1024)) {}

void PrefetchKeys::check_lines(std::uint64_t spare) const {
  if (lines == 0 || lines >= degree + spare) return;
  lines.reject(fmt::format(
      "with a degree of {}, prefetches would displace lines that are about to be read; expected 0, "
      "or at least {}",
      degree.value(), degree + spare));
}

Prefetcher::Settings Prefetcher::Settings::from(const PrefetchKeys& keys, std::uint32_t line_bytes,
                                                bool serves_fills) {
  const std::size_t streams = keys.policy == PrefetchPolicy::stream ? keys.streams.value() : 1;
  return {.policy = keys.policy,
          .degree = keys.degree,
          .streams = streams,
          .lines = keys.lines != 0 ? keys.lines.value() : streams * (keys.degree + 1),
          .line_bytes = line_bytes,
          .serves_fills = serves_fills};
}

Prefetcher::Prefetcher(DeferredPort& port, Target& next, const Settings& settings,
                       MemoryRanges memory, StatGroup* stats, IsHeld is_held)
    : port_(port),
      next_(next),
      settings_(settings),
      memory_(std::move(memory)),
      is_held_(std::move(is_held)),
      issued_(stats, "issued", "prefetches sent; each is useful, late or useless"),
      useful_(stats, "useful", "those that had arrived when they were first read"),
      late_(stats, "late", "those that were first read while they were on their way"),
      dropped_(stats, "dropped", "those that were displaced, overwritten or failed unread"),
      failed_(stats, "failed", "of the dropped, those that got a bus error or failed a check"),
      useless_(stats, "useless", "those that were dropped, or are still unread", "count", [this] {
        const auto unread = std::ranges::count_if(lines_, [this](const Line& line) {
          return line.state != Line::State::empty && !line.was_used && is_counted(line);
        });
        return static_cast<double>(dropped_.value()) + static_cast<double>(unread);
      }) {
  if (settings.policy == PrefetchPolicy::none) return;
  lines_.assign(settings.lines, Line{std::vector<std::uint8_t>(settings.line_bytes)});
  streams_.resize(settings.policy == PrefetchPolicy::stream ? settings.streams : access_kinds);
  port.add(*this);
}

Response Prefetcher::transport(const Request& request) {
  if (request.is_prefetch && !memory_.contains(request.range())) return Response::error(request);
  port_.catch_up(request.at);
  if (!request.is_read()) {
    Response response = next_.transport(request);
    discard(request.range());
    return response;
  }
  if (!heeds(request)) return next_.transport(request);
  bool missed = false;
  Response response = serve(request, missed);
  if (response.ok()) train(request, missed);
  return response;
}

bool Prefetcher::debug_transport(const Request& request) {
  if (!next_.debug_transport(request)) return false;
  if (!request.is_read()) patch(request);
  return true;
}

void Prefetcher::patch(const Request& write) {
  for (Line& line : lines_) {
    if (!line.request.range().overlaps(write.range())) continue;
    if (line.state == Line::State::filled) copy_overlap(write, line.request);
    if (line.state == Line::State::requested) {
      line.patches.emplace_back(write.address, std::vector(write.data.begin(), write.data.end()));
    }
  }
}

bool Prefetcher::heeds(const Request& read) const {
  const bool is_one_line =
      read.data.size() == settings_.line_bytes && read.address % settings_.line_bytes == 0;
  return !lines_.empty() && (is_one_line || !settings_.serves_fills) &&
         memory_.contains(read.range());
}

// The buffer answers as much of the start of a read as it holds, and memory answers the rest.
Response Prefetcher::serve(const Request& read, bool& missed) {
  Line* line = await(read.address, read.kind);
  missed = line == nullptr;
  if (missed) return next_.transport(read);

  const Cycle soonest = read.at + 1;
  Response response{.next_request = soonest};
  Burst burst(read, settings_.serves_fills ? 0 : 1);
  burst.add(read.range(), [&](Address /*byte*/) { return soonest; });
  Request rest = read;
  for (; line != nullptr; line = rest.data.empty() ? nullptr : await(rest.address, read.kind)) {
    const std::size_t offset = rest.address - line->request.address;
    const std::size_t size = std::min(rest.data.size(), line->request.data.size() - offset);
    std::ranges::copy(line->request.data.subspan(offset, size), rest.data.begin());
    burst.add({rest.address, size}, line->request, line->response);
    response.waits += at_most(line->response.waits, line->response.last_word - soonest);
    use(*line, read);
    rest.address += size;
    rest.data = rest.data.subspan(size);
  }
  if (!rest.data.empty()) {
    missed = true;
    const Address wanted = std::max(read.wanted_word(), rest.address);
    rest.wanted = static_cast<std::uint32_t>(wanted - rest.address);
    Response answer = next_.transport(rest);
    if (!answer.ok()) return answer;
    burst.add(rest.range(), rest, answer);
    response.waits += answer.waits;
    response.next_request = answer.accepts_at();
  }
  std::move(burst).finish(response);
  return response;
}

// A line serves only its own kind of access, since the target may refuse to fetch what it reads.
Prefetcher::Line* Prefetcher::find(AddressRange range, AccessKind kind) {
  const auto found = std::ranges::find_if(lines_, [&](const Line& line) {
    return (line.state == Line::State::filled || line.state == Line::State::requested) &&
           line.request.kind == kind && line.request.range().overlaps(range);
  });
  return found == lines_.end() ? nullptr : &*found;
}

Prefetcher::Line* Prefetcher::await(Address address, AccessKind kind) {
  Line* const line = find({address, 1}, kind);
  if (line == nullptr) return nullptr;
  if (line->state == Line::State::requested) port_.wait_until_free();
  return line->state == Line::State::filled ? line : nullptr;
}

void Prefetcher::use(Line& line, const Request& read) {
  if (!std::exchange(line.was_used, true) && is_counted(line)) {
    ++(line.response.last_word > read.at ? late_ : useful_);
  }
  line.stamp = ++stamp_;
  // Whoever takes a whole line is a cache or a stream, and will not ask for it again soon.
  if (read.range().contains(
          {align_down(line.request.address, settings_.line_bytes), settings_.line_bytes}))
    drop(line);
}

void Prefetcher::drop(Line& line) {
  if (line.state != Line::State::empty && !line.was_used && is_counted(line)) ++dropped_;
  line.state = Line::State::empty;
  line.stamp = 0;
}

bool Prefetcher::is_counted(const Line& line) const {
  return line.number >= requested_so_far_ - issued_.value();
}

void Prefetcher::discard(AddressRange range) {
  for (Line& line : lines_) {
    if (!line.request.range().overlaps(range)) continue;
    if (line.state == Line::State::filled) drop(line);
    if (line.state == Line::State::requested) line.state = Line::State::stale;
  }
}

Cycle Prefetcher::empty(Cycle at) {
  if (lines_.empty()) return at;
  port_.catch_up(at);
  std::ranges::fill(streams_, Stream{});
  discard({0, address_limit});
  port_.wait_until_free();
  return std::max(at, idle_at_);
}

Prefetcher::Stream& Prefetcher::stream_for(AddressRange lines, AccessKind kind) {
  if (settings_.policy == PrefetchPolicy::next_line) {
    Stream& stream = streams_[static_cast<std::size_t>(kind) % access_kinds];
    stream.direction = 1;
    return stream;
  }
  for (Stream& stream : streams_) {
    const AddressRange& last = stream.lines;
    if (last.size == 0 || stream.trigger.kind != kind) continue;
    if (last.contains(lines)) return stream;
    // A stream that is known may skip lines, because a cache in front may hold them already.
    const std::uint64_t skip = stream.direction == 0 ? 0 : settings_.degree * settings_.line_bytes;
    const bool ascends = lines.base >= last.base && lines.base <= last.end() + skip;
    const bool descends = lines.end() <= last.end() && lines.end() + skip >= last.base;
    if ((ascends && stream.direction >= 0) || (descends && stream.direction <= 0)) {
      stream.direction = ascends ? 1 : -1;
      return stream;
    }
  }
  return *std::ranges::min_element(streams_, {}, &Stream::stamp) = Stream{};
}

void Prefetcher::train(const Request& read, bool missed) {
  const std::uint64_t line_bytes = settings_.line_bytes;
  const Address first = align_down(read.address, line_bytes);
  const AddressRange lines{first, align_up(read.range().end(), line_bytes) - first};
  Stream& stream = stream_for(lines, read.kind);
  stream.stamp = ++stamp_;
  if (!missed && stream.lines == lines) return;

  stream.lines = lines;
  stream.trigger = read;
  stream.trigger.data = {};
  stream.trigger.master = port_.master_of(read.master);
  stream.wanted.clear();
  if (stream.direction == 0) return;
  for (std::uint64_t ahead = settings_.degree * line_bytes; ahead != 0; ahead -= line_bytes) {
    if (stream.direction > 0) {
      want(stream, {lines.end() + ahead - line_bytes, line_bytes});
    } else if (lines.base >= ahead) {
      want(stream, {lines.base - ahead, line_bytes});
    }
  }
  if (stream.direction > 0 && read.range().end() != lines.end()) {
    want(stream, {read.range().end(), lines.end() - read.range().end()});
  }
  port_.reschedule();
}

void Prefetcher::want(Stream& stream, AddressRange range) {
  if (Line* line = find(range, stream.trigger.kind)) {
    line->stamp = ++stamp_;
  } else if (memory_.contains(range) && !(is_held_ && is_held_(range))) {
    stream.wanted.push_back(range);
  }
}

std::optional<std::size_t> Prefetcher::next_stream() const {
  std::optional<std::size_t> oldest;
  for (std::size_t index = 0; index < streams_.size(); ++index) {
    const Stream& stream = streams_[index];
    if (stream.wanted.empty()) continue;
    if (!oldest || stream.trigger.at < streams_[*oldest].trigger.at) oldest = index;
  }
  return oldest;
}

Cycle Prefetcher::due() const {
  const std::optional<std::size_t> index = next_stream();
  return index ? streams_[*index].trigger.at + 1 : never;
}

void Prefetcher::start_next(DeferredPort::Turn& turn, Cycle at) {
  Stream& stream = streams_[next_stream().value_or(0)];
  const AddressRange range = stream.wanted.back();
  stream.wanted.pop_back();
  if (find(range, stream.trigger.kind) != nullptr || (is_held_ && is_held_(range))) return;

  Line& line = *std::ranges::min_element(lines_, {}, &Line::stamp);
  drop(line);
  line.state = Line::State::requested;
  line.was_used = false;
  line.number = requested_so_far_++;
  line.stamp = ++stamp_;
  line.request = stream.trigger;
  line.request.address = range.base;
  line.request.data = std::span(line.bytes).first(range.size);
  line.request.at = at;
  line.request.wanted = 0;
  line.request.is_prefetch = true;
  ++issued_;

  line.response = turn.send_deferred(line.request);
  for (auto& [address, bytes] : line.patches)
    copy_overlap({Command::write, address, bytes}, line.request);
  line.patches.clear();
  idle_at_ = std::max(idle_at_, line.response.last_word + 1);
  if (!line.response.ok() && is_counted(line)) ++failed_;
  if (line.response.ok() && line.state == Line::State::requested) {
    line.state = Line::State::filled;
  } else {
    drop(line);
  }
}

}  // namespace sealsim
