// nginx's access log: the combined format, then $request_time, bare or as rt=. See AccessLine.

#include <algorithm>

#include "src/read/format.hpp"
#include "src/read/input/line_reader.hpp"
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

// One line after another, as fields.
class AccessFields {
 public:
  AccessFields(AccessTime time, const ReadOptions& options)
      : time_(std::move(time)),
        unit_of_nothing_(options.unit.value_or(Unit::s)),
        given_(&options.routes) {}

  const std::string& time_name() const { return time_.name; }
  // Returns whether it is a request. The rest are for one that is.
  bool parse(std::string_view line) { return !line.starts_with('#') && entry_.parse(line); }
  std::size_t item_count() const { return entry_.items.size(); }

  bool is_cut_short(std::size_t previous_items) const {
    if (entry_.items.size() < previous_items) return true;
    if (entry_.items.empty() || !is_request_time(entry_.items.size() - 1)) return false;
    const std::string_view last = entry_.items.back().text;
    return time_.is_nginx_spelling && !is_nginx_time(last) && (last.empty() || is_digit(last[0]));
  }

  // Whether it is the first that shows the log's format, by which later ones are judged.
  bool shows_format() const { return !first_item_count_ && time_.item < entry_.items.size(); }
  void take_as_format() { first_item_count_ = entry_.items.size(); }

  // Why it cannot be read, if it cannot.
  std::string fault() const {
    if (has_longer_time()) {
      return "the line has another log_format, and its longest time stands elsewhere; give each "
             "format its own file";
    }
    // A line in another log_format may have a size or a port in the time's place.
    if (time_.is_nginx_spelling && time_.item && *time_.item < entry_.items.size() &&
        is_digits(entry_.items[*time_.item].text)) {
      return in_quotes(entry_.items[*time_.item].text) +
             " stands where other lines have a time with three decimals";
    }
    return {};
  }

  void describe(ToolFields& record) {
    assign_route(route_, entry_.method.empty() ? "(bad request)" : path_of(entry_.target), *given_);
    record.route("path", route_, /*is_served=*/true);
    record.label("method", string_cell(entry_.method));
    record.set_outcome(entry_.status >= "600" ? Outcome::failure
                                              : outcome_of(Role::status, text_cell(entry_.status)));
    record.date("date", string_cell(entry_.date));
    record.detail("status", text_cell(entry_.status));
    record.detail("client", string_cell(entry_.client));
    record.detail("url", string_cell(entry_.target));
    for (std::size_t i = 0; i < entry_.items.size(); ++i) map_item(entry_.items[i], i, record);
    name_ingress_items(record);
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

  // ingress-nginx follows the request's length and time with one or two names in brackets, and
  // then the upstream's address, length, time and status, and the request's id.
  void name_ingress_items(ToolFields& record) const {
    const std::span<const Item> items = entry_.items;
    if (time_.item != 4 || items.size() < 10 || !items[5].is_quoted) return;
    const std::span<const Item> rest = items.subspan(items[6].is_quoted ? 7 : 6);
    if (rest.size() < 4 || (rest[2].text != "-" && !is_list_of_nginx_times(rest[2].text))) return;
    const auto text_of = [](const Item& item) {
      return item.text == "-" ? std::string_view() : item.text;
    };
    record.detail("proxy_upstream_name", string_cell(text_of(items[5])));
    record.detail("upstream_addr", string_cell(text_of(rest[0])));
    record.time("upstream_response_time", text_cell(text_of(rest[2])), Unit::s);
    record.detail("upstream_status", text_cell(text_of(rest[3])));
    record.detail("request_id", string_cell(rest.size() > 4 ? text_of(rest[4]) : ""));
  }

  void map_item(const Item& item, std::size_t index, ToolFields& record) {
    const Cell cell = text_cell(item.text == "-" ? std::string_view() : item.text);
    if (time_.unit && is_request_time(index)) return record.time(time_.name, cell, *time_.unit);
    if (item.key.empty() && index == 0) return record.detail("bytes", cell);
    if (item.key.empty() && item.is_quoted && index <= 2) {
      return record.detail(index == 1 ? "referer" : "user_agent", cell);
    }
    const std::string_view name = item.key.empty() ? item_name(index) : item.key;
    const bool is_upstream = is_upstream_time_key(item.key);
    if (cell.text.empty()) {
      // No time, in whatever unit: nothing was proxied.
      record.time(name, cell, unit_of_nothing_);
    } else if (is_upstream ||
               (item.key.empty() && time_.is_nginx_spelling && is_list_of_nginx_times(item.text)) ||
               (!cell.as_number() && cell.as_duration(std::nullopt))) {
      record.time(name, cell, Unit::s);
    } else {
      record.counter(name, cell);
    }
  }

  AccessLine entry_;
  AccessTime time_;
  Unit unit_of_nothing_;
  const GivenRoutes* given_;
  std::deque<std::string> item_names_;
  std::optional<std::size_t> first_item_count_;
  std::string route_;
};

class AccessScanner final : public RecordScanner, ToolFields {
 public:
  explicit AccessScanner(AccessFields fields) : fields_(std::move(fields)) {}

  [[gnu::flatten]] bool scan(std::string_view& text, ScannedRecord& record) override {
    if (!fields_.parse(trim(take_line(text))) || fields_.shows_format() || !fields_.fault().empty())
      return false;
    record.paths.clear();
    record.declared.clear();
    record.cells.clear();
    record_ = &record;
    fields_.describe(*this);
    record.outcome = outcome_;
    return true;
  }

 private:
  [[gnu::flatten]] void append(std::string_view field, const Cell& cell,
                               Declared declared) override {
    record_->paths.emplace_back(field.data(), field.size());
    record_->declared.push_back(declared);
    record_->cells.push_back(cell);
  }

  AccessFields fields_;
  ScannedRecord* record_ = nullptr;
};

void read_access_log(Reading& reading) {
  LineReader lines(reading.input);
  AccessFields fields(find_access_time(reading, lines), reading.options);
  ToolRecord record(reading, fields.time_name());
  record.mapper().read_ahead([&] { return std::make_unique<AccessScanner>(fields); });
  std::size_t previous_items = 0;
  for (; const std::optional<std::string_view> text = lines.next();
       lines.count_lines(record.mapper().add_parsed_lines())) {
    const std::string_view line = trim(*text);
    const Position position = lines.position();
    if (line.empty()) continue;
    const bool is_request = fields.parse(line);
    if (position.unterminated && (!is_request || fields.is_cut_short(previous_items))) {
      reading.skip_cut_short(position.line);
    } else if (!is_request) {
      reading.skip(position.line);
    } else {
      previous_items = fields.item_count();
      if (fields.shows_format()) fields.take_as_format();
      if (const std::string fault = fields.fault(); !fault.empty()) {
        reading.reject(position.line, fault);
        continue;
      }
      record.start(position.line);
      fields.describe(record);
      record.add();
    }
  }
  record.finish();
}

}  // namespace

extern const Format nginx_format{
    "nginx", "Access logs in the combined format with a time, and ingress-nginx", is_nginx,
    read_access_log};

}  // namespace latdb
