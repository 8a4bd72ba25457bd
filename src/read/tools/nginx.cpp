// nginx's access log: the combined format, then $request_time, bare or as rt=. See AccessLine.

#include <algorithm>

#include "src/read/format.hpp"
#include "src/read/input/line_reader.hpp"
#include "src/read/map/names.hpp"
#include "src/read/sniff/access_time.hpp"
#include "src/read/tools/access_line.hpp"
#include "src/read/tools/tool_record.hpp"

namespace latdb {
namespace {

using Item = AccessLine::Item;

bool is_nginx(const Input& input, const ReadOptions&) {
  const std::vector<std::string_view> lines = opening_lines(input, 200);
  AccessLine entry;
  const auto requests = std::count_if(lines.begin(), lines.end(), [&](std::string_view line) {
    return entry.parse(line) && !entry.method.empty();
  });
  return requests > 0 && requests * 5 >= std::ssize(lines);
}

bool is_upstream_time_key(std::string_view key) {
  return lists_attempts(key) && (key.size() == 3 || key.ends_with("_time"));
}

class NginxReader {
 public:
  explicit NginxReader(Reading& reading)
      : reading_(reading),
        lines_(reading.input),
        time_(find_access_time(reading, lines_)),
        record_(reading, time_.name) {}

  void read() {
    std::size_t previous_items = 0;
    while (const std::optional<std::string_view> text = lines_.next()) {
      const std::string_view line = trim(*text);
      const Position position = lines_.position();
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
    record_.finish();
  }

 private:
  const std::string& item_name(std::size_t index) {
    while (item_names_.size() <= index)
      item_names_.push_back(name_of_access_item(item_names_.size()));
    return item_names_[index];
  }

  bool is_request_time(std::size_t index) const {
    const std::string_view key = entry_.items[index].key;
    return time_.item ? key.empty() && index == time_.item : key == time_.name;
  }

  bool is_cut_short(std::size_t previous_items) const {
    if (entry_.items.size() < previous_items) return true;
    if (entry_.items.empty() || !is_request_time(entry_.items.size() - 1)) return false;
    const std::string_view last = entry_.items.back().text;
    return time_.is_nginx_spelling && !is_nginx_time(last) && (last.empty() || is_digit(last[0]));
  }

  // Whether a line in another log_format has a bare time above that in the request time's place.
  bool has_longer_time() const {
    const auto& items = entry_.items;
    if (items.size() == first_item_count_ || time_.name != "request_time" || !time_.item ||
        *time_.item >= items.size() || !is_nginx_time(items[*time_.item].text)) {
      return false;
    }
    return std::any_of(items.begin(), items.end(), [&](const Item& item) {
      return item.key.empty() && is_nginx_time(item.text) &&
             parse_number(item.text) > parse_number(items[*time_.item].text);
    });
  }

  void add(std::int64_t line) {
    if (!first_item_count_ && time_.item < entry_.items.size())
      first_item_count_ = entry_.items.size();
    if (has_longer_time()) {
      return reading_.reject(line,
                             "the line has another log_format, and its longest time stands "
                             "elsewhere; give each format its own file");
    }
    // A line in another log_format may have a size or a port in the time's place.
    if (time_.is_nginx_spelling && time_.item && *time_.item < entry_.items.size() &&
        is_digits(entry_.items[*time_.item].text)) {
      return reading_.reject(line, in_quotes(entry_.items[*time_.item].text) +
                                       " stands where other lines have a time with three decimals");
    }
    record_.start(line);
    assign_route(route_, entry_.method.empty() ? "(bad request)" : path_of(entry_.target));
    record_.name("path", route_);
    record_.label("method", string_cell(entry_.method));
    record_.set_outcome(entry_.status >= "600"
                            ? Outcome::failure
                            : outcome_of(Role::status, text_cell(entry_.status)));
    record_.date("date", string_cell(entry_.date));
    record_.detail("status", text_cell(entry_.status));
    record_.detail("client", string_cell(entry_.client));
    entry_.target == route_ ? record_.offer("url", entry_.target)
                            : record_.detail("url", string_cell(entry_.target));
    for (std::size_t i = 0; i < entry_.items.size(); ++i) map_item(entry_.items[i], i);
    name_ingress_items();
    record_.add();
  }

  // ingress-nginx follows the request's length and time with one or two names in brackets, and
  // then the upstream's address, length, time and status, and the request's id.
  void name_ingress_items() {
    const std::span<const Item> items = entry_.items;
    if (time_.item != 4 || items.size() < 10 || !items[5].is_quoted) return;
    const std::span<const Item> rest = items.subspan(items[6].is_quoted ? 7 : 6);
    if (rest.size() < 4 || (rest[2].text != "-" && !is_list_of_nginx_times(rest[2].text))) return;
    const auto text_of = [](const Item& item) {
      return item.text == "-" ? std::string_view() : item.text;
    };
    record_.detail("proxy_upstream_name", string_cell(text_of(items[5])));
    record_.detail("upstream_addr", string_cell(text_of(rest[0])));
    record_.time("upstream_response_time", text_cell(text_of(rest[2])), Unit::s);
    record_.detail("upstream_status", text_cell(text_of(rest[3])));
    record_.detail("request_id", string_cell(rest.size() > 4 ? text_of(rest[4]) : ""));
  }

  void map_item(const Item& item, std::size_t index) {
    const Cell cell = text_cell(item.text == "-" ? std::string_view() : item.text);
    if (time_.unit && is_request_time(index)) return record_.time(time_.name, cell, *time_.unit);
    if (item.key.empty() && index == 0) return record_.detail("bytes", cell);
    if (item.key.empty() && item.is_quoted && index <= 2) {
      return record_.detail(index == 1 ? "referer" : "user_agent", cell);
    }
    const std::string_view name = item.key.empty() ? item_name(index) : item.key;
    const bool is_upstream = is_upstream_time_key(item.key);
    if (cell.text.empty()) {
      // No time, in whatever unit: nothing was proxied.
      record_.time(name, cell, reading_.options.unit.value_or(Unit::s));
    } else if (is_upstream ||
               (item.key.empty() && time_.is_nginx_spelling && is_list_of_nginx_times(item.text)) ||
               (!cell.as_number() && cell.as_duration(std::nullopt))) {
      record_.time(name, cell, Unit::s);
    } else {
      record_.counter(name, cell);
    }
  }

  Reading& reading_;
  LineReader lines_;
  AccessLine entry_;
  AccessTime time_;
  ToolRecord record_;
  std::vector<std::string> item_names_;
  std::optional<std::size_t> first_item_count_;
  std::string route_;
};

}  // namespace

extern const Format nginx_format{
    "nginx", "Access logs in the combined format with a time, and ingress-nginx", is_nginx,
    [](Reading& reading) { NginxReader(reading).read(); }};

}  // namespace latdb
