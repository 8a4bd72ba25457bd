// nginx's access log: the combined format, then $request_time, bare or as rt=. See AccessLine.

#include <algorithm>

#include "src/formats/format.hpp"
#include "src/formats/tools/access_line.hpp"
#include "src/formats/tools/names.hpp"
#include "src/formats/tools/tool_mapper.hpp"
#include "src/input/line_reader.hpp"
#include "src/input/timestamp.hpp"

namespace latdb {
namespace {

using Item = AccessLine::Item;

constexpr std::size_t surveyed_lines = 1000;

bool is_nginx(const Input& input, const ReadOptions&) {
  const std::vector<std::string_view> lines = opening_lines(input, 200);
  AccessLine entry;
  const auto requests = std::count_if(lines.begin(), lines.end(), [&](std::string_view line) {
    return entry.parse(line) && !entry.method.empty();
  });
  return requests > 0 && requests * 5 >= std::ssize(lines);
}

// nginx writes every time as seconds with three decimals. $msec, the clock, has ten digits.
bool is_nginx_time(std::string_view text) {
  const std::size_t point = text.find('.');
  return point < 9 && text.size() == point + 4 && is_digits(text.substr(0, point)) &&
         is_digits(text.substr(point + 1));
}

bool is_request_time_key(std::string_view key) {
  return is_one_of(key, {"rt", "request_time", "req_time", "reqtime", "requesttime"});
}

bool is_upstream_time_key(std::string_view key) {
  return is_one_of(key, {"uct", "uht", "urt"}) ||
         (key.starts_with("upstream_") && key.ends_with("_time"));
}

// The total of "0.002, 0.004 : 0.001", one time for each upstream server that was tried.
std::optional<Number> total_of_attempts(std::string_view text) {
  std::optional<std::int64_t> total_us;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of(",:"), text.size());
    const std::string_view part = trim(text.substr(0, end));
    if (is_nginx_time(part)) {
      total_us =
          total_us.value_or(0) + parse_duration(part, Unit::s).value_or(Number()).as_integer();
      if (total_us > std::int64_t{1} << 52) return std::nullopt;
    } else if (part != "-") {
      return std::nullopt;
    }
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  if (!total_us) return std::nullopt;
  return Number::real(static_cast<double>(*total_us) / 1e6);
}

class NginxReader {
 public:
  explicit NginxReader(Reading& reading) : reading_(reading), mapper_(reading, survey()) {}

  void read() {
    LineReader lines(reading_.input);
    std::size_t previous_items = 0;
    while (const std::optional<std::string_view> text = lines.next()) {
      const std::string_view line = trim(*text);
      const Position position = lines.position();
      if (line.empty()) continue;
      const bool is_request = !line.starts_with('#') && entry_.parse(line);
      if (position.unterminated && (!is_request || is_cut_short(previous_items))) {
        reading_.skip_cut_short(position.line);
      } else if (is_request) {
        add(position.line);
        previous_items = entry_.items.size();
      } else {
        reading_.skip(position.line);
      }
    }
    mapper_.finish();
  }

 private:
  // Finds the request's time in the first lines, and returns the name of its field.
  std::string survey() {
    std::vector<double> totals;  // Of each bare field that is a time.
    std::vector<std::string> keys;
    std::optional<std::size_t> last_number;
    for (const std::string_view line : opening_lines(reading_.input, surveyed_lines)) {
      if (!entry_.parse(line)) continue;
      for (std::size_t i = 1; i < entry_.items.size(); ++i) {
        const Item& item = entry_.items[i];
        if (is_request_time_key(item.key)) return std::string(item.key);
        if (item.key.empty() && is_nginx_time(item.text)) {
          totals.resize(std::max(totals.size(), i + 1), -1);
          totals[i] =
              std::max(totals[i], 0.0) + parse_number(item.text).value_or(Number()).as_real();
        } else if (item.key.empty() && i + 1 == entry_.items.size() &&
                   parse_duration(item.text, Unit::s)) {
          last_number = i;
        } else if (!item.key.empty() && keys.size() < 20 && parse_duration(item.text, Unit::s) &&
                   std::find(keys.begin(), keys.end(), item.key) == keys.end()) {
          keys.emplace_back(item.key);
        }
      }
    }
    if (!totals.empty()) {
      choose_longest(totals);
    } else if (reading_.options.value.empty() || reading_.options.value == "request_time") {
      take_last_number(last_number, keys);
    }
    return "request_time";
  }

  // The time of an upstream server is part of the request's, so it is never the longer.
  void choose_longest(const std::vector<double>& totals) {
    time_item_ =
        static_cast<std::size_t>(std::max_element(totals.begin(), totals.end()) - totals.begin());
    if (reading_.options.value.empty() &&
        std::count_if(totals.begin(), totals.end(), [](double total) { return total >= 0; }) > 1) {
      reading_.note(fmt::format(
          "of several unnamed times, the longest, {}, is read as $request_time; --value picks "
          "another",
          name_of_item(*time_item_)));
    }
  }

  // Apache's %D is microseconds, its %T seconds, and other servers write milliseconds there.
  void take_last_number(std::optional<std::size_t> item, const std::vector<std::string>& keys) {
    const std::string& file = reading_.input.name();
    if (item && reading_.options.unit) {
      time_item_ = item;
      unit_ = *reading_.options.unit;
    } else if (item) {
      throw Error(
          "{}: the last field of this access log is not written as nginx writes a time. If it is "
          "one, pass its unit: --unit us for Apache's %D",
          file);
    } else if (!keys.empty()) {
      throw Error("{}: this access log has no rt= or request_time=; choose among {} with --value",
                  file, listed(keys));
    } else {
      throw Error(
          "{}: no samples: this access log has no request times. Add $request_time to the end of "
          "nginx's log_format",
          file);
    }
  }

  // The client is field 1 of the combined format, and the size field 7.
  static std::string name_of_item(std::size_t index) { return fmt::format("field{}", index + 7); }

  const std::string& item_name(std::size_t index) {
    while (item_names_.size() <= index) item_names_.push_back(name_of_item(item_names_.size()));
    return item_names_[index];
  }

  bool is_cut_short(std::size_t previous_items) const {
    if (entry_.items.size() < previous_items) return true;
    if (entry_.items.empty() || unit_ != Unit::s) return false;
    const Item& last = entry_.items.back();
    const bool is_time = is_request_time_key(last.key) || time_item_ == entry_.items.size() - 1;
    return is_time && !is_nginx_time(last.text) && (last.text.empty() || is_digit(last.text[0]));
  }

  void add(std::int64_t line) {
    mapper_.start(line);
    assign_route(route_, entry_.method.empty() ? "(bad request)" : path_of(entry_.target));
    mapper_.name("path", route_);
    mapper_.label("method", string_cell(entry_.method));
    if (entry_.status >= "400") mapper_.set_failed();
    if (entry_.date != date_) timestamp_ = parse_timestamp(date_ = entry_.date);
    mapper_.set_timestamp(timestamp_);
    if (!timestamp_) mapper_.detail("date", string_cell(entry_.date));
    mapper_.detail("status", text_cell(entry_.status));
    mapper_.detail("client", string_cell(entry_.client));
    entry_.target == route_ ? mapper_.offer("url", entry_.target)
                            : mapper_.detail("url", string_cell(entry_.target));
    for (std::size_t i = 0; i < entry_.items.size(); ++i) map_item(entry_.items[i], i);
    mapper_.add();
  }

  void map_item(const Item& item, std::size_t index) {
    const Cell cell = text_cell(item.text == "-" ? std::string_view() : item.text);
    if (item.key.empty() && index == time_item_) {
      const bool is_picked = mapper_.value() == item_name(index);
      return mapper_.time(is_picked ? std::string_view(item_name(index)) : "request_time", cell,
                          unit_);
    }
    if (is_request_time_key(item.key)) return mapper_.time(item.key, cell, Unit::s);
    if (item.key.empty() && index == 0) return mapper_.detail("bytes", cell);
    if (item.key.empty() && item.is_quoted && index <= 2) {
      return mapper_.detail(index == 1 ? "referer" : "user_agent", cell);
    }
    const std::string_view name = item.key.empty() ? item_name(index) : item.key;
    if (const std::optional<Number> total = total_of_attempts(item.text);
        total && (item.key.empty() || !unit_in_name(name))) {
      mapper_.time(name, number_cell(*total), Unit::s);
    } else if (is_upstream_time_key(item.key) || cell.text.empty()) {
      // Nothing was proxied: there is no time, whatever the unit would have been.
      mapper_.time(name, cell,
                   cell.text.empty() ? reading_.options.unit.value_or(Unit::s) : Unit::s);
    } else if (!cell.as_number() && cell.as_duration(std::nullopt)) {
      mapper_.time(name, cell, Unit::s);
    } else {
      mapper_.counter(name, cell);
    }
  }

  Reading& reading_;
  AccessLine entry_;
  std::optional<std::size_t> time_item_;
  Unit unit_ = Unit::s;
  ToolMapper mapper_;  // After what survey() uses.
  std::vector<std::string> item_names_;
  std::string route_;
  std::string date_;
  std::optional<double> timestamp_;
};

}  // namespace

extern const Format nginx_format{"nginx", is_nginx,
                                 [](Reading& reading) { NginxReader(reading).read(); }};

}  // namespace latdb
