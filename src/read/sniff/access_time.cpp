#include "src/read/sniff/access_time.hpp"

#include <algorithm>
#include <map>

#include "src/read/tools/access_line.hpp"

namespace latdb {
namespace {

// A field that holds numbers or durations.
struct NumericItem {
  AccessTime place;
  std::map<std::size_t, double> times_us;  // By line.
  std::size_t lines = 0;                   // Requests that have the field, with a time or without.
  std::size_t requests_before = 0;         // Before the first of those.
  std::size_t requests = 0;                // In all.
  bool is_upstream = false;  // It has a list of attempts, or "-" where there was none.
  bool has_point = false;
  bool has_own_unit = false;
  bool is_last = false;
};

// nginx times an upstream server by a coarser clock, so that it may seem to outlast the request by
// less than this.
constexpr double upstream_clock_tick_us = 10'000;

constexpr std::size_t lines_surveyed = 1000;

std::vector<NumericItem> numeric_items(const Input& input) {
  constexpr std::size_t most_items = 100;
  std::map<std::string, NumericItem> found;
  AccessLine entry;
  std::size_t number = 0;
  for (const std::string_view line : opening_lines(input, lines_surveyed)) {
    if (!entry.parse(line)) continue;
    ++number;
    for (std::size_t i = 0; i < std::min(entry.items.size(), most_items); ++i) {
      const AccessLine::Item& item = entry.items[i];
      const std::optional<Number> time = parse_duration(item.text, Unit::s);
      const bool is_size = i == 0 && item.key.empty() && is_digits(item.text);
      const bool is_upstream = !time && is_list_of_nginx_times(item.text);
      if (is_size || (!time && !is_upstream)) continue;
      const std::string name = item.key.empty() ? name_of_access_item(i) : std::string(item.key);
      NumericItem& numeric = found[name];
      if (numeric.lines++ == 0) numeric.requests_before = number - 1;
      numeric.is_upstream |= is_upstream;
      if (!time) continue;
      numeric.place.name = name;
      if (item.key.empty()) numeric.place.item = i;
      // As in "12.345 ms".
      if (i + 1 < entry.items.size() && entry.items[i + 1].key.empty()) {
        numeric.place.unit = parse_unit(entry.items[i + 1].text);
      }
      numeric.place.is_nginx_spelling |= is_nginx_time(item.text) && !numeric.place.unit;
      numeric.times_us[number] = time->as_real();
      numeric.has_point |= item.text.find('.') != std::string_view::npos;
      numeric.has_own_unit |= numeric.place.unit || !parse_number(item.text);
      numeric.is_last |= i + 1 == entry.items.size();
    }
  }
  std::vector<NumericItem> items;
  items.reserve(found.size());
  for (auto& [name, item] : found) {
    item.requests = number;
    if (!item.times_us.empty()) items.push_back(std::move(item));
  }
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

bool looks_like_time(const NumericItem& item) {
  return is_request_time(item) || is_unnamed_nginx_time(item) || may_be_request_time(item);
}

bool could_be_chosen(const NumericItem& item) {
  return looks_like_time(item) || (item.place.item && item.is_last);
}

// Whether few requests have it, and not because it has just been added to the log's format.
bool is_stray(const NumericItem& item) {
  return item.lines * 5 <= item.requests && item.lines * 2 <= item.requests - item.requests_before;
}

// A field of a few odd lines must not take the place of the one that most lines have.
void drop_outvoted(std::vector<NumericItem>& items, const Reading& reading) {
  const std::string& value = reading.options.value;
  std::size_t most_times = 0;
  std::size_t most_numbers = 0;
  for (const NumericItem& item : items) {
    if (looks_like_time(item)) most_times = std::max(most_times, item.lines);
    if (could_be_chosen(item)) most_numbers = std::max(most_numbers, item.lines);
  }
  std::optional<NumericItem> stray;
  std::erase_if(items, [&](const NumericItem& item) {
    if (Field(item.place.name).is_called(value)) return false;
    if (is_stray(item) && looks_like_time(item)) stray = item;
    return is_stray(item) || item.lines * 2 < (item.lines == 1 ? most_numbers : most_times);
  });
  if (!stray || std::ranges::any_of(items, could_be_chosen)) return;
  if (!value.empty()) return items.push_back(*stray);
  throw Error(
      "{0}: no samples: only {1} of the first {2} {4} a time, in {3}. If it is the request's time "
      "all the same, pass --value {3}",
      reading.input.name(), stray->lines,
      counted(static_cast<std::int64_t>(stray->requests), "request"), stray->place.name,
      stray->lines == 1 ? "has" : "have");
}

// An upstream server's time is part of the request's. But a small lead proves nothing, unless it
// comes often and is never the other way round.
bool includes(const NumericItem& whole, const NumericItem& part) {
  constexpr int often = 10;
  int leads = 0;
  double greatest_lead = 0;
  double greatest_lag = 0;
  for (const auto& [line, time] : whole.times_us) {
    const auto other = part.times_us.find(line);
    if (other == part.times_us.end()) continue;
    leads += time > other->second ? 1 : 0;
    greatest_lead = std::max(greatest_lead, time - other->second);
    greatest_lag = std::max(greatest_lag, other->second - time);
  }
  return (greatest_lead >= upstream_clock_tick_us && greatest_lead > greatest_lag) ||
         (leads >= often && greatest_lag == 0);
}

// The first that is not shown to be an upstream's.
const NumericItem& request_time_among(std::vector<NumericItem>& unnamed) {
  std::ranges::sort(unnamed, {}, [](const NumericItem& item) {
    return std::pair(item.is_upstream, item.place.item);
  });
  const NumericItem* chosen = &unnamed.front();
  for (const NumericItem& item : unnamed) {
    if (item.is_upstream == chosen->is_upstream && includes(item, *chosen)) chosen = &item;
  }
  return *chosen;
}

std::optional<NumericItem> choose_request_time(Reading& reading,
                                               const std::vector<NumericItem>& all) {
  const auto those = [&](auto is_wanted) {
    std::vector<NumericItem> items;
    std::copy_if(all.begin(), all.end(), std::back_inserter(items), is_wanted);
    return items;
  };
  const bool must_choose = reading.options.value.empty() || reading.options.value == "request_time";
  if (const auto named = those(is_request_time); !named.empty()) return named.front();
  if (auto unnamed = those(is_unnamed_nginx_time); !unnamed.empty()) {
    const NumericItem& longest = request_time_among(unnamed);
    if (must_choose && unnamed.size() > 1) {
      reading.note(
          fmt::format("of several unnamed times, {} is read as $request_time; "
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
        "to the end of nginx's log_format, or %D to that of Apache, Tomcat, Gunicorn or "
        "varnishncsa",
        reading.input.name());
  }
  throw Error(
      "{}: this access log has no plain request time. Choose among {} with --value, or add "
      "rt=$request_time to nginx's log_format",
      reading.input.name(), listed(names));
}

AccessTime access_time_among(Reading& reading, std::vector<NumericItem> items) {
  drop_outvoted(items, reading);
  const std::optional<NumericItem> chosen = choose_request_time(reading, items);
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
        "is the request's time, pass --unit{}",
        reading.input.name(), chosen->place.name,
        chosen->has_point
            ? " ns, us, ms or s"
            : ". %D is us in Apache, Gunicorn, Varnish and Tomcat since 10, and ms in "
              "earlier Tomcats");
  }
  return time;
}

}  // namespace

bool is_nginx_time(std::string_view text) {
  const std::size_t point = text.find('.');
  constexpr std::size_t digits_of_a_date = 9;  // $msec is the clock.
  return point < digits_of_a_date && text.size() == point + 4 && is_digits(text.substr(0, point)) &&
         is_digits(text.substr(point + 1));
}

bool is_list_of_nginx_times(std::string_view text) {
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of(",:"), text.size());
    const std::string_view part = trim(text.substr(0, end));
    if (part != "-" && !is_nginx_time(part)) return false;
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return true;
}

std::string name_of_access_item(std::size_t item) { return fmt::format("field{}", item + 7); }

AccessTime find_access_time(Reading& reading, LineReader& lines) {
  try {
    return access_time_among(reading, numeric_items(reading.input));
  } catch (const Error&) {
    // The time may have been added to the log_format later on.
    for (Input& input = reading.input; !input.window().empty() || input.extend();) {
      for (auto left = std::max<std::size_t>(opening_lines(input, lines_surveyed).size(), 1);
           left > 0;) {
        const std::optional<std::string_view> line = lines.next();
        if (!line) break;
        if (!trim(*line).empty()) reading.skip(lines.position().line), --left;
      }
      if (input.window().size() < limits::mebibyte) input.extend();
      const std::vector<NumericItem> items = numeric_items(input);
      if (std::ranges::none_of(
              items, [](const NumericItem& item) { return item.place.is_nginx_spelling; }))
        continue;
      reading.note(
          fmt::format("the first {} have no request time", counted(lines.position().line, "line")));
      return access_time_among(reading, items);
    }
    throw;
  }
}

}  // namespace latdb
