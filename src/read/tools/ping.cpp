// The output of ping, with a record for each packet that was sent. A lost one shows as an error, as
// a gap in the numbers, or only in the closing count. formats/ping.toml says what the fields mean.
//
//   [1772359200.5] 64 bytes from 192.0.2.1: icmp_seq=1 ttl=47 time=24.5 ms
//   From 192.0.2.9 icmp_seq=2 Destination Host Unreachable
//   Reply from 192.0.2.1: bytes=32 time=24ms TTL=47

#include <re2/re2.h>

#include <algorithm>
#include <cmath>
#include <deque>

#include "src/read/format.hpp"
#include "src/read/map/mapper.hpp"
#include "src/read/syntax/log_time.hpp"

namespace latdb {
namespace {

class PingReader {
 public:
  explicit PingReader(Reading& reading) : reading_(reading), mapper_(reading) {}

  void read() {
    constexpr std::string_view names[] = {"ts", "host", "icmp_seq", "ttl", "time", "error"};
    mapper_.set_fields(names);
    Excerpt* const excerpt = reading_.input.excerpt();
    bool is_past_opening = false;
    LineReader lines(reading_.input);
    while (const std::optional<std::string_view> text = lines.next()) {
      line_ = lines.position().line;
      // What follows a log's opening starts with the packet that hold_back() left.
      if (!is_past_opening && reading_.input.is_past_opening(line_)) {
        is_past_opening = true;
        end_run();
      }
      const std::string_view line = trim(*text);
      if (line.empty()) continue;
      if (lines.position().unterminated && contains(line, "bytes") && !line.ends_with("ms") &&
          !contains(line, "TTL=")) {
        reading_.skip_cut_short(line_);
      } else if (!read_line(line)) {
        reading_.skip(line_);
      }
      while (!packets_.empty() && packets_.front().line < line_ - most_delay) add_first();
    }
    if (excerpt != nullptr && !excerpt->is_last) excerpt->unfinished_record = hold_back();
    end_run();
    mapper_.finish();
  }

 private:
  static constexpr std::int64_t numbers = 65536;    // icmp_seq has 16 bits.
  static constexpr std::int64_t most_delay = 1000;  // A reply may be so many packets late.

  struct Packet {
    std::int64_t line = 0;  // For one in a gap, that of the packet before the gap.
    std::optional<std::int64_t> number{};
    std::string ts{};
    std::string host{};
    std::string ttl{};
    std::string time{};
    std::string error{};
    bool is_void = false;  // It was taken for lost, and its reply has come since.
  };

  bool read_line(std::string_view line) {
    static const RE2 reply(R"(\d bytes from (?:\S+ \()?([^ ()]+?)\)?[:,]? (?:icmp_)?[rs]eq=(\d+))"
                           R"((?: (?:ttl|hlim)=(\d+))?(?: time=([\d.,]+ ?[mu]?s))?)");
    static const RE2 loss(
        R"((?:From .*|no answer yet for|Request timeout for) icmp_seq[= ](\d+) ?(.*))");
    static const RE2 windows_reply(
        R"(Reply from (\S+): (?:bytes=\d+ (?:\(sent \d+\) )?)?time([=<])(\d+ms)(?: TTL=(\d+))?)");
    static const RE2 windows_loss(R"((Request timed out|Destination \w+ unreachable|)"
                                  R"(TTL expired in transit|General failure|transmit failed|)"
                                  R"(Packet needs to be fragmented|Hardware error))");
    static const RE2 heading(R"(\b(?:PING|Pinging) ([^ (]*).*\bbytes|\bPING6\(.*--> (\S+))");
    static const RE2 counts(R"((\d+) packets transmitted, (\d+) )");
    const re2::StringPiece text(line.data(), line.size());
    Packet packet{line_, std::nullopt, time_of(line)};
    std::string first;
    std::string second;
    std::uint16_t number = 0;
    if (RE2::PartialMatch(text, reply, &first, &number, &packet.ttl, &packet.time)) {
      if (contains(line, "DUP!") || contains(line, "BAD CHECKSUM")) return false;
      note_sender(first);
      take_numbered(number, std::move(packet));
    } else if (RE2::PartialMatch(text, loss, &number, &packet.error)) {
      if (packet.error.empty()) packet.error = no_reply;
      take_numbered(number, std::move(packet));
    } else if (RE2::PartialMatch(text, windows_reply, &first, &second, &packet.time, &packet.ttl)) {
      if (second == "<") {
        packet.time = "0ms";
        reading_.note("time<1ms counts as 0, as it does in ping's own summary");
      }
      note_sender(first);
      push(std::move(packet));
    } else if (RE2::PartialMatch(text, windows_loss, &packet.error)) {
      push(std::move(packet));
    } else if (RE2::PartialMatch(text, heading, &first, &second)) {
      start_run(line, first + second);
    } else if (std::uint32_t sent = 0, received = 0;
               RE2::PartialMatch(text, counts, &sent, &received)) {
      close_run(sent, received);
    } else {
      return false;
    }
    return true;
  }

  // That of -D, or a date that a script has put first.
  static std::string time_of(std::string_view line) {
    static const RE2 unix_time(R"(^\[?(\d{10}(?:\.\d+)?)\b)");
    std::string time;
    if (RE2::PartialMatch({line.data(), line.size()}, unix_time, &time)) return time;
    return std::string(take_log_time(line));
  }

  void note_sender(const std::string& address) {
    if (heading_.empty() && address != host_) {
      host_ = address;
      latest_ = {};
    } else if (contains(previous_heading_, address) && !contains(heading_, address)) {
      reading_.input.fail(line_,
                          "two pings write here at once, so a loss could be that of either; give "
                          "each its own file");
    }
  }

  void start_run(std::string_view heading, const std::string& target) {
    end_run();
    reading_.note_header(line_);
    previous_heading_ = std::exchange(heading_, heading);
    host_ = target;
    if (contains(heading, "Pinging "))
      return;  // Windows has a line for each packet, and no number.
    // BSD and BusyBox count from 0.
    first_number_ = contains(heading, "): ") || contains(heading, "PING6(") ? 0 : 1;
    latest_ = {line_ + 1, *first_number_ - 1};
  }

  void end_run() {
    while (!packets_.empty()) add_first();
    latest_ = {};
  }

  // Only the count tells of the packets that were lost last, and no more were lost than it says.
  void close_run(std::int64_t sent, std::int64_t received) {
    const std::int64_t lost = std::max<std::int64_t>(sent - received, 0);
    if (packets_.empty() && received > 0) {
      reading_.reject(line_, "this is only ping's summary; record each reply, without -q or -f");
    } else if (latest_.number && first_number_) {
      std::int64_t missing = *first_number_ + sent - 1 - *latest_.number;
      if (reading_.input.excerpt() != nullptr && missing > 0) missing %= numbers;
      push_gap(std::min(missing, lost), latest_.ts);
    }
    auto surplus = std::ranges::count_if(packets_, is_lost) - lost;
    if (surplus > 0) reading_.note("ping counted more replies than the file has lines for");
    for (auto packet = packets_.begin(); surplus > 0 && packet != packets_.end(); ++packet) {
      if (is_lost(*packet) && packet->error == no_reply) packet->is_void = surplus-- > 0;
    }
    end_run();
  }

  static bool is_lost(const Packet& packet) { return !packet.error.empty() && !packet.is_void; }

  void take_numbered(std::int64_t number, Packet packet) {
    const std::int64_t latest = latest_.number.value_or(number - 1);
    const std::int64_t behind = (latest - number) & (numbers - 1);
    const std::int64_t ahead = numbers - behind;
    if (behind < most_delay && take_late(latest - behind, packet)) return;
    // A run without a heading may start anywhere.
    const bool is_same_run = ahead < numbers / 2 && (number > 1 || ahead < 100);
    if (is_same_run) push_gap(ahead - 1, packet.ts);
    packet.number = is_same_run ? latest + ahead : number;
    latest_ = {line_, packet.number, packet.ts};
    push(std::move(packet));
  }

  // Returns false if the line is rather the first of another run.
  bool take_late(std::int64_t number, Packet packet) {
    const auto end = packets_.rbegin() + std::min(std::ssize(packets_), 2 * most_delay);
    const auto known = std::find_if(packets_.rbegin(), end,
                                    [&](const Packet& other) { return other.number == number; });
    const bool was_lost = known != end && is_lost(*known);
    if (!packet.error.empty()) {
      if (was_lost && packet.error != no_reply) known->error = packet.error;
    } else if (heading_.empty() && !was_lost && number <= 1) {
      return false;
    } else if (!heading_.empty() && !was_lost && known != end) {
      reading_.skip(line_);  // macOS does not mark every duplicate.
    } else {
      if (was_lost) known->is_void = true;
      packet.number = number;
      push(std::move(packet));
    }
    return true;
  }

  // Adds `count` losses after the latest packet, at even steps up to the time `to`.
  void push_gap(std::int64_t count, const std::string& to) {
    if (count <= 0) return;
    // A short line must not stand for any number of samples.
    constexpr std::int64_t free_losses = 1'000'000;
    if ((gap_losses_ += count) > free_losses + 100 * line_) {
      reading_.input.fail(line_, fmt::format("the gaps in icmp_seq pass the limit of {} packets",
                                             with_commas(free_losses)));
    }
    const std::optional<Number> start = parse_number(latest_.ts);
    const std::optional<Number> end = parse_number(to);
    for (std::int64_t i = 1; i <= count; ++i) {
      latest_.number = latest_.number.value_or(0) + 1;
      Packet lost{latest_.line, latest_.number, to};
      if (start && end) {
        const double share = static_cast<double>(i) / static_cast<double>(count + 1);
        lost.ts = fmt::format("{:.6f}", std::lerp(start->as_real(), end->as_real(), share));
      }
      lost.error = no_reply;
      push(std::move(lost));
    }
  }

  void push(Packet packet) {
    packet.host = host_;
    packets_.push_back(std::move(packet));
  }

  // In a log that may grow, leaves out the latest packet, from which the next gap will be measured,
  // and the recent losses, whose replies may yet come. Returns the first of their lines.
  std::optional<std::int64_t> hold_back() {
    constexpr std::int64_t recent = 10;
    if (!latest_.number || latest_.line < line_ - most_delay) return std::nullopt;
    std::int64_t end = latest_.line;
    for (const Packet& packet : packets_) {
      if (is_lost(packet) && packet.number > *latest_.number - recent)
        end = std::min(end, packet.line);
    }
    std::erase_if(packets_, [&](const Packet& packet) { return packet.line >= end; });
    return reading_.input.wrapped_line(end);
  }

  void add_first() {
    const Packet& packet = packets_.front();
    const std::string number = packet.number ? std::to_string(*packet.number & (numbers - 1)) : "";
    const std::string_view cells[] = {packet.ts,  packet.host, number,
                                      packet.ttl, packet.time, packet.error};
    if (!packet.is_void) mapper_.add(cells, {packet.line, false});
    packets_.pop_front();
  }

  static constexpr std::string_view no_reply = "no reply";

  Reading& reading_;
  Mapper mapper_;
  std::int64_t line_ = 0;
  std::string heading_;
  std::string previous_heading_;
  std::string host_;
  std::optional<std::int64_t> first_number_;  // Known from a heading.
  Packet latest_;                             // The highest number, which counts on past 16 bits.
  std::deque<Packet> packets_;                // Those that a later line may still change.
  std::int64_t gap_losses_ = 0;
};

}  // namespace

extern const Format ping_format{"ping", "ping's replies and losses", nullptr,
                                [](Reading& reading) { PingReader(reading).read(); }};

}  // namespace latdb
