// Rails' log, in which a request's path and its time are on different lines, each perhaps behind
// the logger's prefix and tags. formats/rails.toml says what the fields mean.
//
//   I, [2026-03-01T10:00:00.1 #71]  INFO -- : [id] Started GET "/a" for ::1 at 2026-03-01 10:00:00
//   I, [2026-03-01T10:00:00.1 #71]  INFO -- : [id] Processing by ShopController#show as HTML
//   I, [2026-03-01T10:00:00.2 #71]  INFO -- : [id] Completed 200 OK in 63ms (Views: 34.7ms)

#include <re2/re2.h>

#include <algorithm>
#include <deque>
#include <unordered_map>

#include "src/read/format.hpp"
#include "src/read/map/mapper.hpp"
#include "src/read/tools/open_requests.hpp"

namespace latdb {
namespace {

// What the lines of one request have in common: the process and the tags, but no clock.
std::string writer_of(std::string_view prefix) {
  std::string writer;
  for (std::size_t open = 0; (open = prefix.find('[')) != std::string_view::npos;) {
    std::string_view tag = prefix.substr(open, prefix.find(']', open) - open);
    prefix.remove_prefix(open + tag.size());
    static const RE2 clock(R"(\d\d:\d\d:\d\d)");
    if (RE2::PartialMatch({tag.data(), tag.size()}, clock))
      tag.remove_prefix(std::min(tag.find('#'), tag.size()));
    writer += tag;
  }
  return writer;
}

class RailsReader {
 public:
  explicit RailsReader(Reading& reading) : reading_(reading), mapper_(reading) {}

  void read() {
    constexpr std::string_view names[] = {"ts",     "method",   "url",  "client", "action",
                                          "status", "duration", "view", "db"};
    mapper_.set_fields(names);
    Excerpt* const excerpt = reading_.input.excerpt();
    bool is_past_opening = false;
    LineReader lines(reading_.input);
    while (const std::optional<std::string_view> text = lines.next()) {
      line_ = lines.position().line;
      if (!is_past_opening && reading_.input.is_past_opening(line_)) {
        is_past_opening = true;
        add_before(line_);
        open_.clear();
        first_s_.reset();
      }
      if (!read_line(*text) && !trim(*text).empty()) reading_.skip(line_);
      add_before(line_ - held_lines);
      if (line_ % (10 * held_lines) == 0) forget_abandoned();
    }
    const bool may_grow = excerpt != nullptr && !excerpt->is_last;
    const std::int64_t end = may_grow ? end_of_whole_requests() : line_ + 1;
    if (may_grow && end <= line_) excerpt->unfinished_record = reading_.input.wrapped_line(end);
    if (!may_grow && !open_.empty()) note_unfinished();
    add_before(end);
    mapper_.finish();
  }

 private:
  // For so many lines, a completed request may still lose its path, or wait for others to end.
  static constexpr std::int64_t held_lines = 5000;

  struct Completed {
    double duration_s() const {
      return parse_number(duration_ms).value_or(Number()).as_real() / 1000;
    }

    std::int64_t line = 0;
    std::string writer{};
    RailsRequest request{};
    std::string status{};
    std::string duration_ms{};
    std::string view_ms{};
    std::string db_ms{};
  };

  // Returns whether it tells of a request. A quote or a brace before the words makes them data.
  bool read_line(std::string_view text) {
    const std::string_view head = text.substr(0, text.find_first_of("\"{"));
    for (const auto& [word, read_rest] :
         {std::pair("Started ", &RailsReader::read_start),
          std::pair("Processing by ", &RailsReader::read_processing),
          std::pair("Completed ", &RailsReader::read_completion),
          std::pair("ActionController::RoutingError ", &RailsReader::read_routing_error)}) {
      const std::size_t at = head.find(word);
      if (at == std::string_view::npos) continue;
      // An error's message starts with a blank line, which alone has the logger's prefix.
      const bool goes_on = read_rest == &RailsReader::read_routing_error &&
                           !message_start_.empty() && !contains(head, " -- :");
      const std::string writer =
          wrapped_source() + writer_of(goes_on ? message_start_ : head.substr(0, at));
      const bool is_read = (this->*read_rest)(writer, {text.data() + at, text.size() - at});
      if (const auto open = open_.find(writer);
          open != open_.end() && open->second.requests().empty())
        open_.erase(open);
      return is_read;
    }
    message_start_ = contains(head, " -- :") ? head : "";
    return false;
  }

  // The host, pod and so on that the line's wrappers name.
  std::string wrapped_source() const {
    const std::span<const std::string_view> names = reading_.input.envelope_names();
    std::vector<std::string_view> values(names.size());
    reading_.input.envelopes().find_line(line_, values);
    std::string source;
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (names[i] != "log_time") (source += values[i]) += '\n';
    }
    return source;
  }

  OpenRequests& open_of(const std::string& writer) {
    if (const auto known = open_.find(writer); known != open_.end()) return known->second;
    static const RE2 id(R"(\[[^\n]*[0-9a-f-]{32})");
    return open_.emplace(writer, OpenRequests(RE2::PartialMatch(writer, id), now_s_)).first->second;
  }

  bool read_start(const std::string& writer, re2::StringPiece text) {
    static const RE2 started(R"re(Started (\S+) "(.*)" for (\S*) at (.*\S) *)re");
    // These never reach a controller, and would only cast doubt on their neighbours.
    static const RE2 uncontrolled(R"(^/((assets|packs|vite|vite-dev)/|cable/?(\?|$)))");
    RailsRequest request{line_};
    if (!RE2::FullMatch(text, started, &request.method, &request.url, &request.client,
                        &request.date))
      return false;
    request.start_s = dates_.read(request.date, DateOrder::unknown).value_or(now_s_);
    if (request.start_s > now_s_ + OpenRequests::most_wait_s) crowded_.clear();
    now_s_ = request.start_s;
    if (!first_s_) first_s_ = now_s_;
    if (RE2::PartialMatch(request.url, uncontrolled)) return false;
    open_of(writer).start(std::move(request));
    return true;
  }

  bool read_processing(const std::string& writer, re2::StringPiece text) {
    static const RE2 processing(R"(^Processing by (\S+#\S+))");
    std::string action;
    if (!RE2::PartialMatch(text, processing, &action)) return false;
    open_of(writer).reach_controller(action, line_);
    return true;
  }

  bool read_routing_error(const std::string& writer, re2::StringPiece text) {
    static const RE2 no_route(R"re(No route matches \[\w+\] "(.*)")re");
    if (std::string path; RE2::PartialMatch(text, no_route, &path)) {
      open_of(writer).find_no_route(path);
      note_unfinished();
    }
    return false;
  }

  bool read_completion(const std::string& writer, re2::StringPiece text) {
    static const RE2 completed(R"(^Completed (\d{3}) (?:[^(]* )?in ([\d.]+)ms)"
                               R"((?: \(Views: ([\d.]+)ms)?(?:.*ActiveRecord: ([\d.]+)ms)?)");
    Completed done{line_, writer};
    if (!RE2::PartialMatch(text, completed, &done.status, &done.duration_ms, &done.view_ms,
                           &done.db_ms))
      return false;
    if (std::optional<RailsRequest> request = open_of(writer).complete(done.duration_s())) {
      done.request = std::move(*request);
    } else {
      done.request.line = line_;
      doubt_earlier(writer, done.duration_s());
    }
    mind_crowd(done);
    completed_.push_back(std::move(done));
    return true;
  }

  // Where a log starts amid several requests, each end that belongs to one of them uses up a start
  // that was seen. A request that seems alone may then not be, until there is a pause, or the
  // starts and ends have come out even a number of times.
  void mind_crowd(Completed& done) {
    constexpr int evens_needed = 10;
    const std::size_t others = open_of(done.writer).requests().size();
    const bool is_early =
        now_s_ - done.duration_s() - OpenRequests::most_wait_s <= first_s_.value_or(now_s_);
    if (is_early && done.request.url.empty() && others > 1 &&
        crowded_.emplace(done.writer, 0).second)
      doubt_earlier(done.writer, done.duration_s());
    const auto crowd = crowded_.find(done.writer);
    if (crowd == crowded_.end()) return;
    done.request = {done.request.line, done.request.start_s};
    if (done.request.line == done.line) {
      crowd->second = 0;
    } else if (others == 0 && ++crowd->second == evens_needed) {
      crowded_.erase(crowd);
    }
  }

  // A request has ended whose start was not seen. It may be one that was taken to have ended
  // earlier, and the same then holds for that earlier end.
  void doubt_earlier(const std::string& writer, double duration_s) {
    double since_s = now_s_ - duration_s - OpenRequests::most_wait_s;
    for (auto done = completed_.rbegin(); done != completed_.rend(); ++done) {
      RailsRequest& request = done->request;
      if (done->writer != writer) continue;
      if (request.line == done->line) break;
      if (request.start_s < since_s) continue;
      since_s = std::min(since_s, request.start_s - done->duration_s() - OpenRequests::most_wait_s);
      request = {request.line, request.start_s};
    }
  }

  // The first line that must be read again when the log has grown: no request straddles it. If a
  // busy log has none, all is taken, and those under way will lack their paths.
  std::int64_t end_of_whole_requests() const {
    constexpr double most_run_s = 60;
    std::int64_t end = line_ + 1;
    for (const auto& [writer, open] : open_) {
      for (const RailsRequest& request : open.requests()) {
        const double patience_s = request.is_running ? most_run_s : OpenRequests::most_wait_s;
        if (request.start_s + patience_s >= now_s_) end = std::min(end, request.line);
      }
    }
    for (auto done = completed_.rbegin(); done != completed_.rend() && done->line >= end; ++done)
      end = std::min(end, done->request.line);
    return end > line_ - held_lines ? end : line_ + 1;
  }

  void forget_abandoned() {
    const auto is_abandoned = [this](const auto& open) {
      return open.second.requests().back().line < line_ - 200 * held_lines;
    };
    if (std::erase_if(open_, is_abandoned) > 0) note_unfinished();
  }

  void note_unfinished() {
    reading_.note(
        "requests without a Completed line, such as those with no route, have no time or status "
        "and were left out");
  }

  void add_before(std::int64_t end) {
    for (; !completed_.empty() && completed_.front().line < end; completed_.pop_front()) {
      const Completed& done = completed_.front();
      const RailsRequest& request = done.request;
      if (request.url.empty() && !reading_.is_known(done.line)) {
        reading_.note(
            "a request is named (unknown path) where its Started line is missing, or could be one "
            "of several. That befalls slow ones most; config.log_tags = [:request_id] tells them "
            "apart");
      }
      const std::string_view url =
          request.url.empty() ? "(unknown path)" : std::string_view(request.url);
      const std::string_view cells[] = {request.date,
                                        request.url.empty() ? std::string_view() : request.method,
                                        url,
                                        request.client,
                                        request.action,
                                        done.status,
                                        done.duration_ms,
                                        done.view_ms,
                                        done.db_ms};
      mapper_.add(cells, {done.line, false});
    }
  }

  Reading& reading_;
  Mapper mapper_;
  DateReader dates_;
  std::string message_start_;  // The last line of no request, if it has Ruby's log prefix.
  std::int64_t line_ = 0;
  double now_s_ = 0;                                    // The latest start.
  std::unordered_map<std::string, OpenRequests> open_;  // By writer_of(). None is empty.
  std::optional<double> first_s_;
  std::map<std::string, int> crowded_;  // How often each such writer has come out even.
  std::deque<Completed> completed_;
};

}  // namespace

extern const Format rails_format{"rails", "Rails' Started and Completed lines", nullptr,
                                 [](Reading& reading) { RailsReader(reading).read(); }};

}  // namespace latdb
