// Chrome's trace events, in microseconds, as an array or under "traceEvents":
//
//   {"ph":"X","name":"matmul","cat":"cpu_op","pid":1,"tid":1,"ts":1200.5,"dur":31,"args":{}}
//
// X is a whole span. B and E nest on a thread. b and e (once S and F) pair by category, id and
// name.

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "src/limits.hpp"
#include "src/read/format.hpp"
#include "src/read/map/tool_mapper.hpp"
#include "src/read/tools/names.hpp"
#include "src/read/tools/tool_json.hpp"

namespace latdb {
namespace {

bool is_trace_event(JsonOutline event) {
  return event["ph"].starts_with("\"") && event.has({"pid"});
}

bool is_chrome_trace(const Input& input, const ReadOptions&) {
  const JsonOutline document = opening_document(input);
  const JsonOutline first = document.first_element();
  return document["traceEvents"] || is_trace_event(first) || first.has({"ph", "ts", "name"}) ||
         document.has({"ph", "ts", "pid", "tid"});
}

// PyTorch numbers its steps, which would make a series of each.
std::string span_name(std::string_view name) {
  constexpr std::string_view step = "ProfilerStep#";
  return name.starts_with(step) ? std::string(step.substr(0, step.size() - 1))
                                : without_addresses(name);
}

// clang ends its trace with the sum of each kind of span.
bool is_total(Json event) {
  return string_of(member(event, "name")).starts_with("Total ") &&
         !member(member(event, "args"), "avg ms").is_null();
}

// To the nanosecond, which drops the error of subtracting two large reals.
std::optional<Number> time_between(Json begin, Json end, std::string_view clock) {
  const std::optional<Number> from = json_cell(member(begin, clock)).as_number();
  const std::optional<Number> to = json_cell(member(end, clock)).as_number();
  if (!from || !to) return std::nullopt;
  const double difference = std::round((to->as_real() - from->as_real()) * 1000) / 1000;
  return std::isfinite(difference) ? std::optional(Number::narrowest(difference)) : std::nullopt;
}

class TraceReader {
 public:
  explicit TraceReader(Reading& reading)
      : reading_(reading),
        cursor_(reading.input),
        parser_(reading.input),
        begin_parser_(reading.input),
        mapper_(reading, "dur") {}

  void read() {
    const bool is_line_per_event = static_cast<bool>(opening_document(reading_.input)["ph"]);
    while (!is_cut_short_ && next_document(reading_, cursor_)) {
      if (cursor_.peek() == '[') {
        read_events();
      } else if (is_line_per_event) {
        read_event();
      } else {
        read_document();
      }
    }
    if (unpaired_ + open_count_ > 0) {
      reading_.note(counted(unpaired_ + open_count_, "span") +
                    " without a beginning or an end left out");
    }
    if (totals_ > 0) reading_.note(counted(totals_, "total") + " that clang added left out");
    rename_context(reading_, "host_name", "host");
    mapper_.finish();
  }

 private:
  struct OpenSpan {
    std::string event;  // With padding for the parser.
    std::string process;
  };

  void read_document() {
    for (cursor_.enter('{'); const std::optional<std::string> key = cursor_.next_key();) {
      if (*key == "traceEvents") {
        read_events();
        if (is_cut_short_) return;
      } else if (cursor_.peek() == '[' || cursor_.peek() == '{' || *key == "systemTraceEvents") {
        cursor_.skip_value();
      } else {
        const std::string_view text = cursor_.take_value();
        const Json value = parser_.parse(text, cursor_.line());
        keep_context(reading_, *key, value);
        if (*key == "baseTimeNanoseconds") {
          clock_start_ = json_cell(value).as_timestamp(Unit::ns);
        }
      }
    }
  }

  // The format lets a writer that was stopped leave the array open.
  void read_events() {
    for (cursor_.enter('['); cursor_.peek() != '\0';) {
      if (!cursor_.next_element()) return;
      if (cursor_.peek() == '\0') break;
      read_event();
      if (is_cut_short_) return;
    }
    is_cut_short_ = true;
  }

  bool ends_inside_event() {
    constexpr std::size_t longer_than_most_events = 4096;
    Input& input = reading_.input;
    if (input.window().size() < longer_than_most_events) input.extend();
    return input.at_end() && input.window().size() < longer_than_most_events &&
           json_value_length(input.window()) == std::string_view::npos;
  }

  void read_event() {
    if ((is_cut_short_ = ends_inside_event())) {
      return reading_.note("the last event is cut short and was skipped");
    }
    const std::string_view text = cursor_.take_value();
    const std::optional<Json> event = parser_.try_parse(text);
    if (!event) return reading_.reject(cursor_.line(), parser_.cause());
    const std::string_view phase = string_of(member(*event, "ph"));
    if (phase == "X") {
      read_whole_span(*event);
    } else if (is_one_of(phase, {"B", "b", "S"})) {
      begin(*event, text, phase == "B");
    } else if (is_one_of(phase, {"E", "e", "F"})) {
      end(*event, phase == "E");
    }
  }

  void read_whole_span(Json event) {
    const Json duration = member(event, "dur");
    if (is_total(event)) {
      ++totals_;
    } else if (duration.is_null() || json_cell(duration).as_number() == Number::integer(-1)) {
      ++unpaired_;  // It was still running when tracing stopped.
    } else {
      start_span(event);
      mapper_.time("dur", json_cell(duration), Unit::us);
      mapper_.time("tdur", json_cell(member(event, "tdur")), Unit::us);
      map_arguments(member(event, "args"), {});
      mapper_.add();
    }
  }

  const std::string& pairing_key(Json event, bool is_on_thread) {
    key_.clear();
    const auto append = [&](std::initializer_list<std::string_view> names) {
      for (const std::string_view name : names)
        (key_ += json_cell(member(event, name)).as_text()) += '\0';
    };
    is_on_thread ? append({"pid", "tid"}) : append({"cat", "name", "scope", "id", "id2"});
    return key_;
  }

  void begin(Json event, std::string_view text, bool is_on_thread) {
    open_bytes_ += text.size() + Input::padding;
    if (open_bytes_ > limits::open_span_bytes) {
      reading_.input.fail(
          cursor_.line(),
          fmt::format("the spans that have begun and not ended pass the limit of {} MiB",
                      limits::open_span_bytes / limits::mebibyte));
    }
    ++open_count_;
    open_[pairing_key(event, is_on_thread)].push_back(
        {std::string(text).append(Input::padding, ' '), json_cell(member(event, "pid")).as_text()});
  }

  void end(Json event, bool is_on_thread) {
    const auto found = open_.find(pairing_key(event, is_on_thread));
    if (found == open_.end()) {
      ++unpaired_;
      return;
    }
    // Processes may each use an id, or hand a span from one to another.
    constexpr std::ptrdiff_t most_searched = 256;
    std::vector<OpenSpan>& spans = found->second;
    const std::string process = json_cell(member(event, "pid")).as_text();
    const auto oldest = spans.rbegin() + std::min(std::ssize(spans), most_searched);
    auto chosen = std::find_if(spans.rbegin(), oldest,
                               [&](const OpenSpan& span) { return span.process == process; });
    if (chosen == oldest) chosen = spans.rbegin();
    const std::string text = std::move(chosen->event);
    spans.erase(std::next(chosen).base());
    if (spans.empty()) open_.erase(found);
    --open_count_;
    open_bytes_ -= text.size();
    add_pair(begin_parser_.parse({text.data(), text.size() - Input::padding}, cursor_.line()),
             event);
  }

  void add_pair(Json begin, Json end) {
    const std::optional<Number> duration = time_between(begin, end, "ts");
    if (!duration) return reading_.reject(cursor_.line(), "a span's ts is not a number");
    start_span(begin);
    mapper_.time("dur", number_cell(*duration), Unit::us);
    const std::optional<Number> on_cpu =
        string_of(member(begin, "ph")) == "B" ? time_between(begin, end, "tts") : std::nullopt;
    mapper_.time("tdur", on_cpu ? number_cell(*on_cpu) : Cell(), Unit::us);
    map_arguments(member(end, "args"), {});
    map_arguments(member(begin, "args"), member(end, "args"));
    mapper_.add();
  }

  void start_span(Json event) {
    mapper_.start(cursor_.line());
    mapper_.name("name", span_name(string_of(member(event, "name"))));
    mapper_.label("cat", json_cell(member(event, "cat")));
    mapper_.detail("pid", json_cell(member(event, "pid")));
    mapper_.detail("tid", json_cell(member(event, "tid")));
    // Most writers count from the machine's or the program's start, which gives no date.
    const Cell start = json_cell(member(event, "ts"));
    const double seconds = start.as_number().value_or(Number()).as_real() / 1e6;
    if (seconds >= 1e9 && seconds < 1e10) {
      mapper_.set_timestamp(seconds);
    } else if (clock_start_) {
      mapper_.set_timestamp(*clock_start_ + seconds);
    } else {
      mapper_.detail("start_us", start);
    }
  }

  // Leaves out those that `newer` has too.
  void map_arguments(Json arguments, std::optional<Json> newer) {
    constexpr std::size_t most_compared = 64;
    if (newer && members_of(*newer).size() > most_compared) return;
    for (const auto [key, value] : members_of(arguments)) {
      if (newer && !member(*newer, key).is_null()) continue;
      if (is_one_of(key, {"name", "cat", "pid", "tid", "dur", "tdur", "start_us"})) {
        mapper_.counter("args." + std::string(key), json_cell(value));
      } else {
        mapper_.counter(key, json_cell(value));
      }
    }
  }

  Reading& reading_;
  JsonCursor cursor_;
  JsonParser parser_;
  JsonParser begin_parser_;
  ToolMapper mapper_;
  std::unordered_map<std::string, std::vector<OpenSpan>> open_;
  std::string key_;
  std::int64_t open_count_ = 0;
  std::size_t open_bytes_ = 0;
  std::int64_t unpaired_ = 0;
  std::int64_t totals_ = 0;
  std::optional<double> clock_start_;
  bool is_cut_short_ = false;
};

}  // namespace

extern const Format chrome_trace_format{"chrome-trace", is_chrome_trace,
                                        [](Reading& reading) { TraceReader(reading).read(); }};

}  // namespace latdb
