#include "src/read/options.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "ext/base/error.hpp"

namespace latdb {
namespace {

using Text = const std::string&;

// Older versions of RE2 know (?P<name>...) but not (?<name>...).
std::string with_python_groups(std::string_view pattern) {
  std::string rewritten;
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    const std::string_view rest = pattern.substr(i);
    if (rest.starts_with('\\')) {
      rewritten += rest.substr(0, 2);
      ++i;
    } else if (rest.size() > 3 && rest.starts_with("(?<") && rest[3] != '=' && rest[3] != '!') {
      rewritten += "(?P<";
      i += 2;
    } else {
      rewritten += rest.front();
    }
  }
  return rewritten;
}

// The `words` stand for the enumerators from the second on.
template <typename Choice>
Choice choice_of(std::string_view option, Text text, std::vector<std::string> words) {
  const auto found = std::ranges::find(words, text);
  if (found != words.end()) return static_cast<Choice>(found - words.begin() + 1);
  throw Error("--{} takes {} or {}, not {}", option,
              join(std::span(words).first(words.size() - 1), ", "), words.back(), in_quotes(text));
}

template <std::string ReadOptions::*member>
void set_text(ReadOptions& options, Text text) {
  options.*member += text;
}

template <std::vector<std::string> ReadOptions::*member>
void add_text(ReadOptions& options, Text text) {
  (options.*member).push_back(text);
}

template <std::string ReadOptions::*first, std::vector<std::string> ReadOptions::*more>
void add_field(ReadOptions& options, Text text) {
  (options.*first).empty() ? set_text<first>(options, text) : add_text<more>(options, text);
}

void set_unit(ReadOptions& options, Text text) {
  options.unit = parse_unit(text);
  if (!options.unit) throw Error("--unit takes ns, us, ms or s, not {}", in_quotes(text));
}

void set_decimal_mark(ReadOptions& options, Text text) {
  options.decimal_mark = choice_of<DecimalMark>("decimal-mark",
                                                text == "."   ? "point"
                                                : text == "," ? "comma"
                                                              : text,
                                                {"point", "comma"});
}

void set_records(ReadOptions& options, Text text) {
  if (!RE2::FullMatch(text, R"(([^\[\]]|\[\])*)"))
    throw Error("--records takes keys between dots, such as 'data[].spans[]', not {}",
                in_quotes(text));
  options.records = text;
}

void set_warmup(ReadOptions& options, Text text) {
  options.warmup = parse_digits(text).value_or(-1);
  if (options.warmup < 0) throw Error("--warmup takes a whole number, not {}", in_quotes(text));
}

void set_expected_interval(ReadOptions& options, Text text) {
  const std::optional<Number> interval = options.expected_interval_us = parse_duration(text);
  if (!interval || interval->as_real() < 0.001 || interval->as_real() > 1e18)
    throw Error("--expected-interval takes a time such as 10ms, not {}", in_quotes(text));
}

void add_fixed_field(ReadOptions& options, Text text) {
  const std::size_t sign = text.find('=');
  if (sign == 0 || sign == std::string::npos || sign + 1 == text.size())
    throw Error("--set takes KEY=VALUE, such as host=web1, not {}", in_quotes(text));
  const std::string key = text.substr(0, sign);
  if (!options.fixed_fields.emplace(key, text.substr(sign + 1)).second)
    throw Error("--set gives {} twice", in_quotes(key));
}

namespace option_table {

using enum ReadOption::Values;
using enum ReadOption::Place;
using O = ReadOptions;

constexpr ReadOption all[] = {
    {"from", one, set_text<&O::from>, anywhere, "FORMAT",
     "The format, if not detected, or a format file; latdb formats lists them"},
    {"encoding", one, set_text<&O::encoding>, command_line, "NAME",
     "The text's encoding, such as windows-1252, if it is not UTF-8"},
    {"value", joined, add_field<&O::value, &O::more_values>, anywhere, "FIELD",
     "The field that holds the latency, or an array of them"},
    {"unit", one, set_unit, anywhere, "UNIT", "The unit of bare numbers: ns, us, ms or s"},
    {"per", one, set_text<&O::per>, anywhere, "FIELD",
     "The value is a total over this many iterations"},
    {"count", one, set_text<&O::count>, anywhere, "FIELD", "The value occurred this many times"},
    {"start", one, set_text<&O::start>, anywhere, "FIELD",
     "With --end: the latency is the time from this field"},
    {"end", one, set_text<&O::end>, anywhere, "FIELD", "With --start: the time up to this field"},
    {"records", one, set_records, anywhere, "PATH",
     "Where the records are in JSON, as data[].spans[], or their element in XML"},
    {"decimal-mark", one, set_decimal_mark, anywhere, "MARK",
     "point or comma, where the file does not show which 1,234 has"},
    {"date-order", one,
     [](O& o, Text text) {
       o.date_order = choice_of<DateOrder>("date-order", text, {"day-first", "month-first"});
     },
     anywhere, "ORDER", "How to read 01/02/2026: day-first or month-first"},
    {"tz", one, [](O& o, Text text) { o.zone = TimeZone::named(text); }, anywhere, "ZONE",
     "The zone of dates that have none, and of days: Europe/Berlin, local or +05:30; else UTC"},
    {"name", one, set_text<&O::name>, anywhere, "NAME", "The name of every series"},
    {"name-field", joined, add_field<&O::name_field, &O::more_names>, anywhere, "FIELD",
     "The field that names the series"},
    {"name-as", one,
     [](O& o, Text text) {
       o.name_as = text == "text" ? NameStyle::plain
                                  : choice_of<NameStyle>(
                                        "name-as", text,
                                        {"path", "url", "message", "postgres", "mysql", "text"});
     },
     anywhere, "KIND",
     "Take ids or literals out of names: path, url, message, postgres or mysql; text keeps them"},
    {"route", repeated, [](O& o, Text text) { o.routes.add(text); }, anywhere, "PATTERN",
     "One series for the paths that match, such as '/users/:user'; repeatable"},
    {"label", listed, add_text<&O::labels>, anywhere, "FIELD",
     "A field that tells series apart; repeatable"},
    {"set", repeated, add_fixed_field, command_line, "KEY=VALUE",
     "Give every record this field, as in host=web1; repeatable"},
    {"time-field", joined, add_field<&O::time_field, &O::more_times>, anywhere, "FIELD",
     "The field that says when, for ts"},
    {"failed", repeated, [](O& o, Text text) { o.failed.emplace_back("--failed", text); }, anywhere,
     "FIELD=REGEX", "What a failure is, in place of the built-in rules; repeatable"},
    {"totals", one,
     [](O& o, Text text) {
       o.totals = choice_of<TotalsRule>("totals", text, {"keep", "skip"});
     },
     anywhere, "RULE", "What to do with all rows named like totals: keep or skip"},
    {"columns", listed, add_text<&O::columns>, anywhere, "A,B,...",
     "Names for the columns of a file without a header"},
    {"regex", joined, set_text<&O::regex>, anywhere, "RE",
     "Read lines through the named groups of this pattern"},
    {"event", one, set_text<&O::event>, command_line, "NAME",
     "The event or sample type to read from a profile; else time"},
    {"warmup", one, set_warmup, command_line, "N", "Leave out the first N samples of each series"},
    {"expected-interval", one, set_expected_interval, anywhere, "TIME",
     "Add the samples that a stall held back, for requests meant this far apart"},

    {"record-start", joined, set_text<&O::record_start>},
    {"record-end", joined, set_text<&O::record_end>},
    {"record-goes-on", joined, set_text<&O::record_goes_on>},
    {"regex-before", joined, set_text<&O::regex_before>},
    {"regex-after", joined, set_text<&O::regex_after>},
    {"pair-by", joined, set_text<&O::pair_by>},
    {"carry", one, set_text<&O::carry>},
    {"ts-is-end", one, set_text<&O::ts_is_end>},
    {"span-id", repeated, add_text<&O::span_id>},
    {"escapes", one,
     [](O& o, Text text) {
       o.escapes = choice_of<Escapes>("escapes", text, {"json", "csv"});
     }},
    {"only", repeated, [](O& o, Text text) { o.only.emplace_back("only", text); }},
    {"skip", repeated, [](O& o, Text text) { o.skip.emplace_back("skip", text); }},
    {"missing", repeated, add_text<&O::missing>},
    {"times", repeated, add_text<&O::times>},
    {"keep", repeated, add_text<&O::keep>},
    {"drop", repeated, add_text<&O::drop>},
    {"closed-loop", one,
     [](O& o, Text text) {
       o.closed_loop = choice_of<ClosedLoop>("closed-loop", text, {"start", "end"});
     }},
};

}  // namespace option_table

// A name also stands for the fields nested in it.
bool is_among(const Field& field, const std::vector<std::string>& names) {
  return std::ranges::any_of(names, [&](const std::string& name) {
    return field.name.starts_with(name) &&
           (field.name.size() == name.size() || field.name[name.size()] == '.');
  });
}

}  // namespace

std::shared_ptr<const RE2> compile_pattern(std::string_view option, std::string_view pattern) {
  auto compiled = std::make_shared<const RE2>(with_python_groups(pattern), RE2::Quiet);
  if (!compiled->ok()) throw Error("{} is not valid: {}", option, compiled->error());
  return compiled;
}

FieldRule::FieldRule(std::string_view option, const std::string& text)
    : field(text.substr(0, text.find('='))) {
  if (field.empty() || field.size() + 1 >= text.size()) {
    throw Error("{} takes FIELD=REGEX, such as 'status=^5', not {}", option, in_quotes(text));
  }
  pattern =
      compile_pattern(fmt::format("{} {}", option, in_quotes(text)), text.substr(field.size() + 1));
}

bool FieldRule::matches(const Cell& cell) const {
  return RE2::PartialMatch(cell.holds_nothing() ? "" : cell.as_text(), *pattern);
}

std::span<const ReadOption> read_options() { return option_table::all; }

const ReadOption* find_read_option(std::string_view name) {
  const ReadOption* const found = std::ranges::find(option_table::all, name, &ReadOption::name);
  return found == std::end(option_table::all) ? nullptr : found;
}

void ReadOptions::set(std::string_view option, const std::string& text) {
  const ReadOption& known = *find_read_option(option);
  // An unset shell variable must not quietly mean the default.
  if (text.empty() &&
      (known.values == ReadOption::Values::one || known.values == ReadOption::Values::joined))
    throw Error("--{} is empty", option);
  known.set(*this, text);
  names_given.emplace(option);
}

std::vector<std::string> ReadOptions::given() const {
  std::vector<std::string> names;
  for (const ReadOption& option : option_table::all) {
    if (names_given.contains(option.name)) names.push_back(fmt::format("--{}", option.name));
  }
  if (skip_bad) names.emplace_back("--skip-bad");
  if (keep_secrets) names.emplace_back("--keep-secrets");
  return names;
}

bool ReadOptions::calls(const Field& field, const std::string& typed) const {
  const auto renaming = std::ranges::find(renamings, typed, &Renaming::name);
  return field.is_called(typed) ||
         (renaming != renamings.end() && std::ranges::count(renaming->written, field.name) > 0);
}

bool ReadOptions::stands_for_missing(const Cell& cell) const {
  return std::ranges::any_of(missing, [&](const std::string& text) {
    return cell.kind == Cell::Kind::number ? parse_number(text) == cell.number : cell.text == text;
  });
}

bool ReadOptions::keeps(const Field& field) const {
  return (keep.empty() || is_among(field, keep) || is_in_times(field)) && !is_among(field, drop);
}

bool ReadOptions::is_in_times(const Field& field) const { return is_among(field, times); }

}  // namespace latdb
