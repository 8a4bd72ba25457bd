// Any line format, through the named groups of a regular expression:
//
//   --regex 'served (?P<name>\S+) in (?P<latency>\S+)'

#include <re2/re2.h>

#include "src/read/format.hpp"
#include "src/read/map/mapper.hpp"

namespace latdb {
namespace {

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

void read_matching_lines(Reading& reading) {
  const RE2 pattern(with_python_groups(reading.options.regex), RE2::Quiet);
  if (!pattern.ok()) throw Error("--regex is not valid: {}", pattern.error());
  std::map<int, std::string> groups = pattern.CapturingGroupNames();
  if (groups.empty() && pattern.NumberOfCapturingGroups() == 1) groups[1] = "value";
  if (groups.empty()) throw Error("--regex needs a named group, such as (?P<wall_ms>[0-9.]+)");

  std::vector<std::string_view> cells;
  cells.reserve(groups.size());
  for (const auto& [number, name] : groups) cells.emplace_back(name);
  Mapper mapper(reading, {groups.size() == 1 ? groups.begin()->second : ""});
  mapper.set_fields(cells);

  const int match_count = pattern.NumberOfCapturingGroups() + 1;
  std::vector<re2::StringPiece> matches(static_cast<std::size_t>(match_count));
  LineReader lines(reading.input);
  bool any_match = false;
  while (const std::optional<std::string_view> line = lines.next()) {
    if (!pattern.Match({line->data(), line->size()}, 0, line->size(), RE2::UNANCHORED,
                       matches.data(), match_count)) {
      if (!trim(*line).empty()) reading.skip(lines.position().line);
      continue;
    }
    any_match = true;
    cells.clear();
    for (const auto& [number, name] : groups) {
      const re2::StringPiece match = matches[static_cast<std::size_t>(number)];
      cells.push_back(trim({match.data(), match.size()}));
    }
    mapper.add(cells, lines.position());
  }
  if (!any_match) throw Error("{}: no samples: --regex matches no line", reading.input.name());
  mapper.finish();
}

}  // namespace

extern const Format regex_format{
    "regex", [](const Input&, const ReadOptions& options) { return !options.regex.empty(); },
    read_matching_lines};

}  // namespace latdb
