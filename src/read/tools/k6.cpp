// k6's --out json and --out csv, which have a point for each metric of each request:
//
//   {"metric":"http_req_duration","type":"Point","data":{"time":"...","value":23.2,"tags":{...}}}
//   http_req_duration,1767225600,23.2,,,,true,,GET,search,HTTP/1.1,default,,200,,,search,tier=a,

#include <algorithm>

#include "src/read/format.hpp"
#include "src/read/map/names.hpp"
#include "src/read/tools/requests.hpp"
#include "src/read/tools/tool_json.hpp"
#include "src/read/tools/tool_table.hpp"

namespace latdb {
namespace {

constexpr std::string_view request_metric = "http_req_duration";

bool is_request_phase(std::string_view metric) {
  return is_one_of(metric, {"http_req_blocked", "http_req_connecting", "http_req_tls_handshaking",
                            "http_req_sending", "http_req_waiting", "http_req_receiving"});
}

// The CSV does not declare its metrics, so there only k6's own are known to be times.
bool is_builtin_time(std::string_view metric) {
  return is_request_phase(metric) ||
         is_one_of(metric,
                   {request_metric, "iteration_duration", "group_duration", "grpc_req_duration",
                    "ws_connecting", "ws_session_duration", "ws_ping", "browser_http_req_duration",
                    "browser_web_vital_fcp", "browser_web_vital_inp", "browser_web_vital_lcp",
                    "browser_web_vital_ttfb"});
}

bool is_builtin_count(std::string_view metric) {
  return is_one_of(metric, {"http_reqs", "http_req_failed", "checks", "data_sent", "data_received",
                            "iterations", "dropped_iterations", "vus", "vus_max"});
}

using Tags = std::vector<std::pair<std::string_view, std::string_view>>;

std::string_view tag_value(const Tags& tags, std::string_view key) {
  const auto found =
      std::find_if(tags.begin(), tags.end(), [&](const auto& tag) { return tag.first == key; });
  return found == tags.end() ? std::string_view() : found->second;
}

struct Point {
  std::string_view metric;
  Cell value;
  std::string_view time;
  std::string_view request;  // The `name` tag.
  std::int64_t line = 0;
};

// Makes a sample of each point of the chosen metric. The phases of a request, which follow its
// duration, join that sample.
class K6Points {
 public:
  explicit K6Points(Reading& reading, char delimiter = no_delimiter)
      : reading_(reading),
        record_(reading, {.value = default_metric(reading.input),
                          .delimiter = delimiter,
                          .closed_loop = ClosedLoop::end}) {}

  void declare(std::string_view metric, bool is_time, bool is_trend) {
    metric_named(metric).kind = is_time ? Kind::time : is_trend ? Kind::unknown : Kind::count;
  }

  // `describe` fills in the tags, if the point becomes a sample.
  template <typename Describer>
  void add(const Point& point, Describer describe) {
    if (is_open_ && is_request_phase(point.metric) && point.time == open_time_ &&
        point.request == open_request_) {
      return record_.time(point.metric, point.value, Unit::ms);
    }
    close();
    const Metric& metric = metric_named(point.metric);
    if (!metric.is_value) return;
    tags_.clear();
    describe(tags_);
    open(point, metric.kind);
    if (point.metric != request_metric) close();
  }

  void finish() {
    close();
    std::vector<std::string> others;
    for (const auto& [name, metric] : metrics_) {
      if (!name.empty() && metric.kind != Kind::count && !metric.is_value &&
          !is_request_phase(name)) {
        others.push_back(name);
      }
    }
    if (!has_samples_ && !metrics_.empty()) {
      throw Error("{}: no samples: k6 recorded no {}. Choose another metric with --value: {}",
                  reading_.input.name(), in_quotes(record_.value()),
                  others.empty() ? "there is no other time" : listed(others));
    }
    if (!others.empty()) reading_.note("other metrics, which --value reads: " + listed(others));
    record_.finish();
  }

 private:
  enum class Kind : std::uint8_t { time, count, unknown };
  struct Metric {
    Kind kind;
    bool is_value;
  };

  static std::string default_metric(const Input& input) {
    const auto has = [&](std::string_view text) {
      return input.window().find(text) != std::string_view::npos;
    };
    if (has("grpc_req_duration") && !has(request_metric)) return "grpc_req_duration";
    if (has("browser_http_req_duration") && !has("http_reqs")) return "browser_http_req_duration";
    return std::string(request_metric);
  }

  Metric& metric_named(std::string_view name) {
    if (const auto found = metrics_.find(name); found != metrics_.end()) return found->second;
    constexpr std::size_t most_metrics = 10'000;
    const Metric metric{is_builtin_time(name)    ? Kind::time
                        : is_builtin_count(name) ? Kind::count
                                                 : Kind::unknown,
                        record_.is_value(name)};
    if (metrics_.size() >= most_metrics && !metric.is_value) return overflow_ = metric;
    return metrics_.emplace(name, metric).first->second;
  }

  void open(const Point& point, Kind kind) {
    record_.start(point.line);
    is_open_ = has_samples_ = true;
    open_time_ = point.time;
    open_request_ = point.request;
    record_.set_outcome(outcome(point.metric));
    record_.date("time", string_cell(point.time));
    // Only requests have a name. A group's path starts with "::".
    const std::string_view group =
        point.metric == "group_duration" ? tag_value(tags_, "group") : std::string_view();
    const std::string_view url = point.request.empty() ? tag_value(tags_, "url") : point.request;
    name_request(record_, "name",
                 !url.empty()     ? url
                 : !group.empty() ? group
                                  : point.metric,
                 route_);
    if (kind == Kind::time) record_.time(point.metric, point.value, Unit::ms);
    if (kind == Kind::count) record_.detail(point.metric, point.value);
    if (kind == Kind::unknown) record_.counter(point.metric, point.value);
    for (const auto& [key, text] : tags_) {
      if (key == "method") {
        record_.label(key, text_cell(text));
      } else if (key == "expected_response" || (key == "url" && text == route_)) {
        record_.offer(key, text);
      } else if (key != "name") {
        record_.detail(key, text_cell(text));
      }
    }
  }

  Outcome outcome(std::string_view metric) const {
    const std::string_view status = tag_value(tags_, "status");
    const std::string_view expected = tag_value(tags_, "expected_response");
    const bool is_zero = text_cell(status).as_number() == Number::integer(0);
    // In gRPC, 0 is success. Its metric tells, since a script may give any request any tag.
    if (metric.starts_with("grpc_"))
      return status.empty() || is_zero ? Outcome::success : Outcome::failure;
    if (is_zero && lowered(expected) != "true")
      return outcome_without_response(tag_value(tags_, "error"));
    const Outcome found = expected.empty() ? outcome_of(Role::status, text_cell(status))
                                           : outcome_of(Role::success, text_cell(expected));
    return is_failure(found) ? Outcome::failure : Outcome::success;
  }

  void close() {
    if (std::exchange(is_open_, false)) record_.add();
  }

  Reading& reading_;
  ToolRecord record_;
  std::map<std::string, Metric, std::less<>> metrics_;
  Metric overflow_{};
  bool has_samples_ = false;
  Tags tags_;
  std::string route_;
  bool is_open_ = false;
  std::string open_time_;
  std::string open_request_;
};

void read_k6_json(Reading& reading) {
  K6Points points(reading);
  std::deque<std::string> numeric_tags;
  read_objects(reading, [&](Json row, std::int64_t line) {
    const std::string_view type = string_of(member(row, "type"));
    const std::string_view metric = string_of(member(row, "metric"));
    const Json data = member(row, "data");
    if (type == "Metric") {
      return points.declare(metric, string_of(member(data, "contains")) == "time",
                            string_of(member(data, "contains")) != "data" &&
                                is_one_of(string_of(member(data, "type")), {"trend", "gauge"}) &&
                                !is_builtin_count(metric));
    }
    if (type != "Point") return reading.skip(line);
    const Json tags = member(data, "tags");
    const Point point{metric, json_cell(member(data, "value")), string_of(member(data, "time")),
                      string_of(member(tags, "name")), line};
    points.add(point, [&](Tags& list) {
      numeric_tags.clear();
      for (const Json object : {tags, member(data, "metadata")}) {
        for (const auto [key, value] : members_of(object)) {
          list.emplace_back(key, value.is_string() || value.is_null()
                                     ? string_of(value)
                                     : numeric_tags.emplace_back(simdjson::minify(value)));
        }
      }
    });
  });
  points.finish();
}

const ToolColumns k6_columns{{"metric_value", "metric_name", "timestamp"},
                             {"name", "method", "status", "expected_response", "error", "url",
                              "group", "service", "scenario", "extra_tags", "metadata"},
                             "metric_name"};

void list_tags(const ToolRow& row, Tags& tags) {
  for (std::size_t i = 0; i < row.names.size(); ++i) {
    if (std::ranges::count(k6_columns.required, row.names[i]) > 0) continue;
    if (!is_one_of(row.names[i], {"extra_tags", "metadata"})) {
      tags.emplace_back(row.names[i], row.cells[i]);
      continue;
    }
    for (const std::string_view pair : split(row.cells[i], '&')) {
      const std::size_t sign = pair.find('=');
      if (sign != std::string_view::npos)
        tags.emplace_back(pair.substr(0, sign), pair.substr(sign + 1));
    }
  }
}

void read_k6_csv(Reading& reading) {
  const std::optional<TableHeader> header = find_tool_header(reading.input, k6_columns);
  if (!header) throw Error("{}: the header of k6's CSV was not found", reading.input.name());
  K6Points points(reading, header->delimiter);
  read_tool_table(reading, *header, k6_columns, [&](const ToolRow& row) {
    points.add({row["metric_name"], text_cell(row["metric_value"]), row["timestamp"], row["name"],
                row.line},
               [&](Tags& tags) { list_tags(row, tags); });
  });
  points.finish();
}

bool is_k6_json(const Input& input, const ReadOptions&) {
  return opens_with_object(input, [](JsonOutline line) {
    return (line["type"].starts_with("\"Metric\"") || line["type"].starts_with("\"Point\"")) &&
           line.has({"metric", "data"});
  });
}

// Other tables of metrics have the first three columns too.
bool is_k6_csv(const Input& input, const ReadOptions&) {
  const std::optional<TableHeader> header = find_tool_header(input, k6_columns);
  return header && std::ranges::count(header->names, "extra_tags") > 0;
}

}  // namespace

extern const Format k6_json_format{"k6-json", "k6's JSON", is_k6_json, read_k6_json};
extern const Format k6_csv_format{"k6-csv", "k6's CSV", is_k6_csv, read_k6_csv};

}  // namespace latdb
