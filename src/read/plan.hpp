#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ext/secrets/credential.hpp"
#include "ext/values/number_style.hpp"
#include "src/read/options.hpp"
#include "src/read/sink.hpp"

// All that has been decided about reading some records. src/read/sniff decides it, from the file's
// opening and the options, and src/read/map follows it and guesses nothing.
namespace latdb {

// What a cell is for. It may be for several things, which are done in this order.
enum class Use : std::uint8_t {
  wall,
  // These five go into the time or the name too, once the whole record has been read.
  start,
  addend,
  per,
  name_part,
  timestamp_part,
  count,
  clock,  // Seconds from a load test's start, where it gives no dates.
  kernel,
  metric,  // The command will report on it, so it must be readable.
  name,
  default_name,  // Where the record lacks the field of --name-field.
  seq_len,
  label,  // With seq_len, only what does not fit there.
  sample_id,
  timestamp,
  unit,
  mem_read,
  mem_write,
  jobs,
  outcome,
  extra,
  extra_time,         // Kept with its unit in its name.
  default_timestamp,  // A wrapper's, for a record whose own is empty.
};

class UseSet {
 public:
  constexpr UseSet(std::initializer_list<Use> uses = {}) {
    for (const Use use : uses) add(use);
  }
  constexpr void add(Use use) { bits_ |= bit(use); }
  constexpr void remove(Use use) { bits_ &= ~bit(use); }
  constexpr bool has(Use use) const { return (bits_ & bit(use)) != 0; }
  constexpr bool has_any(UseSet others) const { return (bits_ & others.bits_) != 0; }
  constexpr bool empty() const { return bits_ == 0; }
  // Removes the first use and returns it.
  constexpr Use take() {
    const auto first = static_cast<Use>(std::countr_zero(bits_));
    bits_ &= bits_ - 1;
    return first;
  }
  bool operator==(const UseSet&) const = default;

 private:
  static constexpr unsigned bit(Use use) { return 1U << static_cast<unsigned>(use); }

  unsigned bits_ = 0;
};

struct Column {
  // What the opening cells hold. Each type takes in those before it.
  enum class Type : std::uint8_t { unknown, number, time, text };

  Field field;
  UseSet uses{};
  std::optional<Unit> unit{};  // Of its bare numbers, if they are times or dates.
  Type type = Type::unknown;
  std::optional<Secrecy> secrecy{};    // Empty if its cells are stored whatever they hold.
  std::string key{};                   // Its path in `extra`.
  std::string quoted_key{};            // That as a JSON string, unless it is nested.
  std::vector<FieldRule> failed_if{};  // In place of the built-in rules.
  bool is_in_named_unit = false;       // Its `unit` is the one that its name gives.
  bool has_http_codes = false;         // So a status that no rule covers is a failure.
  bool keeps_spelling = false;         // Of cells such as "3,224,224", which are no numbers here.
  bool is_wanted = true;               // If not, nothing will look at its `ts` or its `extra`.
};

// For the records under one header, or of one shape.
struct Plan {
  // One that names the failures, so that the built-in rules and the tool's own do not count.
  bool has_failure_rules = false;
  NumberStyle numbers;
  DateRules dates;
  TotalsRule totals = TotalsRule::by_place;
  NameStyle name_as = NameStyle::plain;
  NameKind name_kind = NameKind::plain;

  std::int64_t first_line = 0;
  std::vector<Column> columns;
  // So many of the first are those of --set, and then the wrappers'.
  std::size_t fixed_columns = 0;
  std::optional<std::size_t> wall_column;
  std::optional<std::size_t> unit_column;
  std::optional<std::size_t> clock_column;  // A `time` beside a `date`.
  std::optional<std::size_t> wrapper_date_column;
  std::optional<std::size_t> status_column;   // A server's, whose 404s may have no route.
  std::optional<std::size_t> message_column;  // It names a record whose path is empty.

  // Where there is a start, the wall column holds the end.
  std::optional<std::size_t> start_column;
  std::optional<std::size_t> per_column;
  std::vector<std::size_t> addend_columns;
  std::vector<std::size_t> name_columns;  // If there may be several.
  std::vector<std::size_t> timestamp_part_columns;
  std::string lacking_field;  // Without which the time or the count would be wrong.

  // A format file's rule, which takes a field that the records lack as empty.
  struct Rule {
    bool wants_match;  // Or else a match leaves the record out.
    FieldRule test;
    std::optional<std::size_t> column;
  };
  std::vector<Rule> rules;
  // Whether the time, the name or the date is made of several cells.
  bool reads_across = false;

  bool rules_out(std::span<const Cell> cells) const {
    return std::ranges::any_of(rules, [&](const Rule& rule) {
      return rule.test.matches(rule.column ? cells[*rule.column] : Cell()) != rule.wants_match;
    });
  }
};

// What a column becomes, by the names of the `samples` view: "wall_us", or "name" and "failed".
std::vector<std::string> use_names(const Column& column, const Plan& plan);
std::string_view type_name(Column::Type type);

// The plans of one file as the JSON that is stored with its source. docs/format.md describes it.
std::string stored_plan(std::span<const std::shared_ptr<const Plan>> plans);

}  // namespace latdb
