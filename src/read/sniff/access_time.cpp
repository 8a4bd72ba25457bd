#include "src/read/sniff/access_time.hpp"

#include <algorithm>
#include <map>

#include "src/read/sniff/survey.hpp"
#include "src/read/tools/access_line.hpp"

namespace latdb {
namespace {

// A field that holds numbers or durations.
struct NumericItem {
  AccessTime place;
  double total = 0;
  bool has_point = false;
  bool has_own_unit = false;
  bool is_last = false;
};

std::vector<NumericItem> numeric_items(const Input& input) {
  constexpr std::size_t most_items = 100;
  std::map<std::string, NumericItem> found;
  AccessLine entry;
  for (const std::string_view line : opening_lines(input, 1000)) {
    if (!entry.parse(line)) continue;
    for (std::size_t i = 0; i < std::min(entry.items.size(), most_items); ++i) {
      const AccessLine::Item& item = entry.items[i];
      const std::optional<Number> time = parse_duration(item.text, Unit::s);
      const bool is_size = i == 0 && item.key.empty() && is_digits(item.text);
      if (!time || is_size) continue;
      const std::string name = item.key.empty() ? name_of_access_item(i) : std::string(item.key);
      NumericItem& numeric = found[name];
      numeric.place.name = name;
      if (item.key.empty()) numeric.place.item = i;
      // As in "12.345 ms".
      if (i + 1 < entry.items.size() && entry.items[i + 1].key.empty()) {
        numeric.place.unit = parse_unit(entry.items[i + 1].text);
      }
      numeric.place.is_nginx_spelling |= is_nginx_time(item.text) && !numeric.place.unit;
      numeric.total += time->as_real();
      numeric.has_point |= item.text.find('.') != std::string_view::npos;
      numeric.has_own_unit |= numeric.place.unit || !parse_number(item.text);
      numeric.is_last |= i + 1 == entry.items.size();
    }
  }
  std::vector<NumericItem> items;
  items.reserve(found.size());
  for (const auto& entry_found : found) items.push_back(entry_found.second);
  return items;
}

bool is_request_time(const NumericItem& item) {
  return is_one_of(item.place.name, {"rt", "request_time", "req_time", "reqtime", "requesttime"});
}

bool is_unnamed_nginx_time(const NumericItem& item) {
  return item.place.item && item.place.is_nginx_spelling;
}

bool may_be_request_time(const NumericItem& item) {
  const Role role = Field(item.place.name).role;
  return item.has_own_unit || role == Role::latency || role == Role::timing || role == Role::time;
}

std::optional<NumericItem> choose_request_time(Reading& reading) {
  const std::vector<NumericItem> all = numeric_items(reading.input);
  const auto those = [&](auto is_wanted) {
    std::vector<NumericItem> items;
    std::copy_if(all.begin(), all.end(), std::back_inserter(items), is_wanted);
    return items;
  };
  const bool must_choose = reading.options.value.empty() || reading.options.value == "request_time";
  if (const auto named = those(is_request_time); !named.empty()) return named.front();
  if (const auto unnamed = those(is_unnamed_nginx_time); !unnamed.empty()) {
    // An upstream server's time is part of the request's, so it is never the longer.
    const NumericItem& longest =
        *std::max_element(unnamed.begin(), unnamed.end(),
                          [](const auto& a, const auto& b) { return a.total < b.total; });
    if (must_choose && unnamed.size() > 1) {
      reading.note(
          fmt::format("of several unnamed times, the longest, {}, is read as $request_time; "
                      "--value picks another",
                      longest.place.name));
    }
    return longest;
  }
  const auto likely = those(may_be_request_time);
  if (likely.size() == 1) return likely.front();
  if (!must_choose) return std::nullopt;
  const auto last = those([](const NumericItem& item) { return item.place.item && item.is_last; });
  if (likely.empty() && last.size() == 1) return last.front();

  std::vector<std::string> names;
  for (const NumericItem& item : likely.empty() ? all : likely) names.push_back(item.place.name);
  if (names.empty()) {
    throw Error(
        "{}: no samples: this access log has no request times after the status. Add $request_time "
        "to the end of nginx's log_format",
        reading.input.name());
  }
  throw Error(
      "{}: this access log has no plain request time. Choose among {} with --value, or add "
      "rt=$request_time to nginx's log_format",
      reading.input.name(), listed(names));
}

}  // namespace

bool is_nginx_time(std::string_view text) {
  const std::size_t point = text.find('.');
  constexpr std::size_t digits_of_a_date = 9;  // $msec is the clock.
  return point < digits_of_a_date && text.size() == point + 4 && is_digits(text.substr(0, point)) &&
         is_digits(text.substr(point + 1));
}

std::string name_of_access_item(std::size_t item) { return fmt::format("field{}", item + 7); }

AccessTime find_access_time(Reading& reading) {
  const std::optional<NumericItem> chosen = choose_request_time(reading);
  if (!chosen) return {};
  AccessTime time = chosen->place;
  const ReadOptions& options = reading.options;
  const bool is_picked = Field(time.name).is_called(options.value);
  if (time.item && !is_picked) time.name = "request_time";
  const bool is_value = options.value.empty() || Field(time.name).is_called(options.value);

  // Other servers write this format too, with their own units: Apache's %D is microseconds.
  const bool is_seconds =
      is_request_time(*chosen) ? chosen->has_point : is_unnamed_nginx_time(*chosen);
  if (!time.unit) time.unit = Field(time.name).unit;
  if (!time.unit && is_value) time.unit = options.unit;
  if (!time.unit && (is_seconds || chosen->has_own_unit)) time.unit = Unit::s;
  if (!time.unit && is_value) {
    throw Error(
        "{}: {} of this access log has no unit, and is not written as nginx writes seconds. If it "
        "is the request's time, pass --unit, such as us for Apache's %D",
        reading.input.name(), chosen->place.name);
  }
  return time;
}

}  // namespace latdb
