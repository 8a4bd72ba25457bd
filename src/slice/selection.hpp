#pragma once

// Which samples a question is about, and how they are grouped. docs/slices.md is the manual.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace latdb {

struct Condition {
  enum class Test : std::uint8_t { equal, unequal, below, at_most, above, at_least };

  // From "FIELD=VALUE". `option` is for messages.
  static Condition parse(std::string_view option, std::string_view text);

  std::string option;  // Empty if a command added it.
  std::string typed;   // What followed the option.
  std::string field;
  Test test = Test::equal;
  std::string value;
};

// One field of --by.
struct Grouping {
  bool has_ranges() const { return by_powers_of_two || !edges.empty(); }
  bool operator==(const Grouping&) const = default;

  std::string field;
  bool by_powers_of_two = false;
  std::vector<std::string> edges{};  // As typed.
};

struct Selection {
  // Takes --where, --since, --until, --every, --by or --metric. Throws if it cannot.
  void add(std::string_view option, std::string_view value);

  // Whether it leaves the series of a run as they are, at most choosing among their `names`.
  bool is_empty() const;
  // Whether there is a metric besides wall_us.
  bool names_metrics() const {
    return metrics.size() > 1 || (metrics.size() == 1 && metrics[0] != "wall_us");
  }
  // As it could be typed: "--where 'host=a' --since '15m'".
  std::string filter_text() const;
  // `by`, or else the three fields of a series.
  std::vector<Grouping> groupings() const;

  std::vector<Condition> where;
  std::vector<std::string> names;  // If any, a series must match one.
  std::vector<Grouping> by;
  std::vector<std::string> metrics;
  std::optional<double> every_s;
  // Without `by`, these fields do not tell series apart. They tell the sides of a comparison apart.
  std::vector<std::string> compared;
};

// Seconds from "15m", "1h30m" or "7d".
std::optional<double> parse_span(std::string_view text);

// Whether `text` matches `pattern`, in which * stands for any text.
bool matches_pattern(std::string_view text, std::string_view pattern);

}  // namespace latdb
