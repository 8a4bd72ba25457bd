#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "ext/values/decimal_mark.hpp"
#include "ext/values/field.hpp"
#include "ext/values/timestamp.hpp"
#include "src/read/routes/path.hpp"

namespace re2 {
class RE2;
}

namespace latdb {

// Throws, naming `option`, if `pattern` is not valid.
std::shared_ptr<const re2::RE2> compile_pattern(std::string_view option, std::string_view pattern);

// FIELD=REGEX.
struct FieldRule {
  // Throws, naming `option`, if `text` is not of that form.
  FieldRule(std::string_view option, const std::string& text);
  bool matches(const Cell& cell) const;

  std::string field;
  std::shared_ptr<const re2::RE2> pattern;
};

// --totals: what becomes of a table's rows that are named like totals.
enum class TotalsRule : std::uint8_t { by_place, keep, skip };
// --name-as: what a name is, so that what varies from call to call can be taken out.
enum class NameStyle : std::uint8_t { plain, path, url, message, postgres, mysql };
constexpr bool is_statement(NameStyle style) { return style >= NameStyle::postgres; }
// How the text that a pattern's groups take is escaped.
enum class Escapes : std::uint8_t { none, json, csv };
// Which end of a request a closed-loop tool's timestamps mark.
enum class ClosedLoop : std::uint8_t { no, start, end };

// How to read a file: the options of the same names. Empty means not given.
struct ReadOptions {
  // `option` is one of read_options(), without dashes. Throws if `text` does not suit it.
  void set(std::string_view option, const std::string& text);
  // The options that were set, with their dashes.
  std::vector<std::string> given() const;

  // Whether the file's own `field` is the one that an option calls `typed`.
  bool calls(const Field& field, const std::string& typed) const;
  // Whether a field that has no other use goes to `extra`.
  bool keeps(const Field& field) const;
  bool is_in_times(const Field& field) const;
  bool stands_for_missing(const Cell& cell) const;

  std::string from;
  std::string encoding;
  std::string records;
  std::string value;
  std::optional<Unit> unit;
  std::string per;
  std::string count;
  std::string start;
  std::string end;
  std::string name;
  std::string name_field;
  NameStyle name_as = NameStyle::plain;
  GivenRoutes routes;
  std::vector<std::string> labels;
  StringMap fixed_fields;  // --set: every record starts with these, in this order.
  std::vector<std::string> columns;
  std::string regex;
  std::string event;
  std::int64_t warmup = 0;
  std::optional<Number> expected_interval_us;
  bool skip_bad = false;
  bool keep_secrets = false;
  DecimalMark decimal_mark = DecimalMark::unknown;
  DateOrder date_order = DateOrder::unknown;
  TimeZone zone;
  std::string time_field;
  std::vector<FieldRule> failed;
  TotalsRule totals = TotalsRule::by_place;
  bool show_plan = false;

  // What only a format file can say. docs/formats.md describes it.
  struct Renaming {
    std::string name;
    std::vector<std::string> written;  // The first that a record has.
  };
  std::vector<Renaming> renamings;
  std::vector<std::string> more_values;  // Added to `value`.
  std::vector<std::string> more_names;   // Joined to `name_field`.
  std::vector<std::string> more_times;   // Added to `time_field`.
  std::string record_start;
  std::string record_end;
  std::string record_goes_on;
  std::string regex_before;
  std::string regex_after;
  std::string pair_by;
  std::string carry;
  std::string ts_is_end;
  std::vector<std::string> span_id;
  Escapes escapes = Escapes::none;
  std::vector<FieldRule> only;
  std::vector<FieldRule> skip;
  std::vector<std::string> missing;
  std::vector<std::string> keep;
  std::vector<std::string> drop;
  std::vector<std::string> times;
  std::optional<Unit> unit_of_times;
  bool is_zone_fixed = false;  // The format's dates are in UTC, whatever --tz is.
  ClosedLoop closed_loop = ClosedLoop::no;
  std::string record;  // How to make the tool write its times, for a file that has none.
  std::set<std::string> optional_fields;  // Named by options, but a file may lack them.

  // Where users keep format files of their own.
  std::vector<std::string> format_folders;
  // The fields that the command will report on, whose cells must then be usable as the latency's.
  std::vector<std::string> metrics;
  // If the samples will not be kept: every field that the command's question names.
  std::optional<std::vector<std::string>> asked_fields;
  // The question is also about CPU time and peak memory, if the file has them.
  bool asks_for_resources = false;
  // The samples get no wall_us, since the file's cannot be trusted.
  bool drops_latency = false;
  // How many records decide how a file is read. Only tests ask for fewer.
  std::size_t opening_records = 1000;
  // The most that one thread parses at a time. With 0, the reader reads every record itself.
  std::size_t chunk_bytes = std::size_t{1} << 20;

  std::set<std::string, std::less<>> names_given;
};

// The command line and format files both set ReadOptions by this.
struct ReadOption {
  enum class Values : std::uint8_t {
    one,
    joined,    // One on the command line. A format file may give several, which make one.
    repeated,  // Any number.
    listed,    // The same, and on the command line also between commas.
  };
  enum class Place : std::uint8_t { anywhere, command_line, format_file };

  std::string_view name;
  Values values;
  void (*set)(ReadOptions&, const std::string&);
  Place place = Place::format_file;
  std::string_view placeholder{};
  std::string_view help{};
};

// In the order of --help.
std::span<const ReadOption> read_options();
const ReadOption* find_read_option(std::string_view name);

}  // namespace latdb
