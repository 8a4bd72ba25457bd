// The JSON of rperf, a sampling profiler for Ruby. Frames are [path, label], leaf first, and
// weights are nanoseconds:
//
//   {"mode":"cpu","aggregated_samples":[[[["app.rb","leaf"],["app.rb","main"]],50000000,1,0]]}

#include <algorithm>

#include "src/read/format.hpp"
#include "src/read/input/json_cursor.hpp"
#include "src/read/input/json_parser.hpp"
#include "src/read/profiles/events.hpp"
#include "src/read/profiles/profile.hpp"
#include "src/read/tools/tool_json.hpp"

namespace latdb {
namespace {

using JsonResult = simdjson::simdjson_result<Json>;

// Goes by the keys of the outer object, as far as the file's opening shows them.
bool is_rperf(const Input& input, const ReadOptions&) {
  std::string_view rest = opening_document(input).text();
  const auto take_after = [&](char mark) {
    rest = rest.starts_with(mark) ? trim(rest.substr(1)) : std::string_view();
    const std::string_view value = rest.substr(0, json_value_length(rest));
    rest = trim(rest.substr(value.size()));
    return value;
  };
  bool has_mode = false;
  bool has_frequency = false;
  for (std::string_view key = take_after('{'); key.size() > 1; key = take_after(',')) {
    key = key.substr(1, key.size() - 2);
    const std::string_view value = take_after(':');
    if (key == "aggregated_samples" || key == "rperf_version" ||
        (key == "meta" && value.find("\"rperf_version\"") != std::string_view::npos)) {
      return true;
    }
    has_mode = has_mode || (key == "mode" && is_one_of(value, {"\"cpu\"", "\"wall\""}));
    has_frequency = has_frequency || key == "frequency";
    // Another object after it makes it a record of JSON Lines.
    if (rest.starts_with('}') && trim(rest.substr(1)).starts_with('{')) return false;
  }
  return has_mode && has_frequency;
}

class RperfReader {
 public:
  explicit RperfReader(Reading& reading)
      : reading_(reading),
        cursor_(reading.input),
        parser_(reading.input),
        profile_(reading.input.name()) {}

  Profile read() {
    profile_.event = "time";
    profile_.unit = time_weight_unit;
    next_document(reading_, cursor_);
    for (cursor_.enter('{'); const std::optional<std::string> key = cursor_.next_key();) {
      read_member(*key);
    }
    if (next_document(reading_, cursor_)) fail("there is more JSON after the profile");
    choose_event(reading_, {&profile_.event, 1}, 0);

    if (duration_ns_) profile_.summary.total_ms = rounded_milliseconds(*duration_ns_);
    if (cpu_ns_) profile_.summary.cpu_ms = rounded_milliseconds(*cpu_ns_);
    if (own_summary_) profile_.summary = *own_summary_;
    return std::move(profile_);
  }

 private:
  [[noreturn]] void fail(std::string_view cause) const {
    reading_.input.fail(cursor_.line(), cause);
  }

  Json take() {
    const std::string_view text = cursor_.take_value();
    return parser_.parse(text, cursor_.line());
  }

  void read_member(const std::string& key) {
    if (cursor_.peek() == 'n') {
      take();  // A null is as good as a missing key.
    } else if (key == "aggregated_samples") {
      for (cursor_.enter('['); cursor_.next_element();) add_sample(take());
    } else if (key == "mode") {
      take_text(take(), profile_.event);
    } else if (key == "meta") {
      read_meta(take());
    } else if (key == "summary") {
      const Json summary = take();
      own_summary_ = {milliseconds(summary, "total_ms"), milliseconds(summary, "cpu_ms"),
                      count(summary, "allocated_objects"), count(summary, "gc_count_minor"),
                      count(summary, "gc_count_major")};
    } else if (key == "gc_stats") {
      const Json stats = take();
      profile_.summary = {std::nullopt, std::nullopt, count(stats, "allocated_objects"),
                          count(stats, "minor_count"), count(stats, "major_count")};
    } else if (key == "duration_ns") {
      duration_ns_ = whole(take(), key);
    } else if (key == "user_ns" || key == "sys_ns") {
      cpu_ns_ = std::min(cpu_ns_.value_or(0), largest_figure) + whole(take(), key);
    } else {
      cursor_.skip_value();
    }
  }

  static void take_text(JsonResult value, std::string& target) {
    if (std::string_view text; value.get(text) == simdjson::SUCCESS) target = text;
  }

  void read_meta(Json meta) {
    take_text(meta["mode"], profile_.event);
    for (const auto& [pointer, name] : {std::pair{"/hostname", "host"},
                                        {"/git/sha", "commit"},
                                        {"/git/branch", "branch"},
                                        {"/created_at", "date"},
                                        {"/ruby_version", "ruby_version"}}) {
      std::string text;
      take_text(meta.at_pointer(pointer), text);
      if (!text.empty()) reading_.receipt.context[name] = text;
    }
  }

  // A tool that rewrote the file may have turned 5 into 5.0.
  static std::optional<std::int64_t> as_count(JsonResult value) {
    std::int64_t integer = -1;
    if (double real = 0;
        value.get(integer) != simdjson::SUCCESS && value.get(real) == simdjson::SUCCESS) {
      const Number number = Number::narrowest(real);
      integer = number.is_integer() ? number.as_integer() : -1;
    }
    return integer < 0 ? std::nullopt : std::optional(integer);
  }

  std::int64_t whole(Json value, std::string_view key) const {
    const std::optional<std::int64_t> number = as_count(Json(value));
    if (!number || *number > largest_figure) {
      fail(fmt::format("{} must be a whole number from 0 to 1e17", key));
    }
    return *number;
  }

  std::optional<Number> count(Json object, std::string_view key) const {
    Json value;
    if (object[key].get(value) != simdjson::SUCCESS || value.is_null()) return std::nullopt;
    return Number::integer(whole(value, key));
  }

  std::optional<Number> milliseconds(Json object, std::string_view key) const {
    Json value;
    if (object[key].get(value) != simdjson::SUCCESS || value.is_null()) return std::nullopt;
    double real = -1;
    if (value.get(real) != simdjson::SUCCESS || real < 0 ||
        real > static_cast<double>(largest_figure)) {
      fail(fmt::format("{} must be a number from 0 to 1e17", key));
    }
    return value.is_int64() ? Number::integer(whole(value, key)) : Number::real(real);
  }

  void add_sample(Json sample) {
    ++samples_;
    const auto reject = [&](std::string_view cause) {
      reading_.reject(cursor_.line(), fmt::format("sample {}: {}", samples_, cause));
    };
    simdjson::dom::array frames;
    if (sample.at(0).get(frames) != simdjson::SUCCESS) return reject("expected [frames, weight]");
    const std::optional<std::int64_t> weight = as_count(sample.at(1));
    if (!weight) {
      return reject("the weight must be whole nanoseconds, not negative");
    }
    frames_.clear();
    for (const Json frame : frames) {
      std::string_view label;
      if (frame.at(1).get(label) != simdjson::SUCCESS)
        return reject("a frame is not [path, label]");
      std::string_view path;
      if (frame.at(0).get(path) != simdjson::SUCCESS) path = {};
      frames_.push_back(profile_.frame(label, path));
    }
    std::reverse(frames_.begin(), frames_.end());
    profile_.add(frames_, *weight);
  }

  static constexpr std::int64_t largest_figure = 100'000'000'000'000'000;

  Reading& reading_;
  JsonCursor cursor_;
  JsonParser parser_;
  Profile profile_;
  std::vector<Profile::FrameId> frames_;
  std::int64_t samples_ = 0;
  std::optional<std::int64_t> duration_ns_;
  std::optional<std::int64_t> cpu_ns_;
  std::optional<Profile::Summary> own_summary_;  // It wins, even if it is empty.
};

}  // namespace

extern const Format rperf_format{
    "rperf", "rperf's profiles", is_rperf,
    [](Reading& reading) { reading.sink.add_profile(RperfReader(reading).read()); },
    Format::Holds::profile};

}  // namespace latdb
