#include "src/read/mixed_programs.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "src/read/format.hpp"
#include "src/read/sample_counter.hpp"

namespace latdb {
namespace {

struct ProgramLog {
  std::string_view program;  // Empty unless a wrapper names it.
  std::vector<std::string_view> lines;

  std::int64_t size() const { return std::ssize(lines); }
};

// Those with the most lines come first.
std::vector<ProgramLog> split_by_program(const Input& input) {
  const std::span<const std::string_view> names = input.envelope_names();
  const auto field = std::ranges::find_if(
      names, [](std::string_view name) { return name == "container" || name == "app"; });
  std::vector<std::string_view> fields(names.size());
  // Without such a name, JSON lines are still taken for another program's than the rest.
  std::map<std::pair<std::string_view, bool>, ProgramLog> by_program;
  const std::string_view window = input.window();
  if (field == names.end() && window.find('{') == std::string_view::npos) return {};
  for (std::size_t at = 0, end = 0; (end = window.find('\n', at)) != std::string_view::npos;
       at = end + 1) {
    std::string_view program;
    if (field != names.end()) {
      input.envelopes().find_offset(input.offset() + at, fields);
      program = fields[static_cast<std::size_t>(field - names.begin())];
    }
    const std::string_view line = window.substr(at, end + 1 - at);
    ProgramLog& log = by_program[{program, line.starts_with("{\"")}];
    log.program = program;
    log.lines.push_back(line);
  }
  std::vector<ProgramLog> logs;
  logs.reserve(by_program.size());
  for (auto& [key, log] : by_program) logs.push_back(std::move(log));
  std::ranges::stable_sort(logs, std::greater(), &ProgramLog::size);
  return logs;
}

// The format of `log` alone, and about how many samples it has in that. Nothing if it has none, as
// most have.
std::optional<std::pair<std::string, std::int64_t>> try_reading(const ProgramLog& log,
                                                                ReadOptions options) {
  options.skip_bad = true;
  options.encoding.clear();
  options.chunk_bytes = 0;
  // The first lines may have a header, and the last are past the start-up.
  constexpr std::ptrdiff_t first = 50;
  constexpr std::ptrdiff_t last = 150;
  std::vector<std::string_view> tried = log.lines;
  if (log.size() > first + last) tried.erase(tried.begin() + first, tried.end() - last);
  SampleCounter samples;
  Receipt receipt;
  try {
    Input alone("", open_text(fmt::to_string(fmt::join(tried, ""))));
    read_input(alone, options, samples, receipt);
    return std::pair(receipt.format, samples.count * log.size() / std::ssize(tried));
  } catch (const Error&) {
    // Times that only lack a unit count too.
    if (options.unit || receipt.format.empty()) return std::nullopt;
    options.unit = Unit::ms;
    return try_reading(log, options);
  }
}

// The programs that write one format.
struct FormatShare {
  std::string_view first_program;
  std::size_t programs = 0;
  std::int64_t samples = 0;
};

}  // namespace

std::string format_among_programs(const Input& input, const ReadOptions& options,
                                  std::span<const std::string> ignored) {
  if (!options.from.empty() || !options.regex.empty() || !options.columns.empty()) return {};
  const std::vector<ProgramLog> logs = split_by_program(input);
  if (logs.size() < 2) return {};
  // A program that prints a duration now and then is no rival to one with a log of them.
  constexpr std::int64_t rival_within = 20;
  constexpr std::size_t most_tried = 20;
  std::map<std::string, FormatShare> shares;
  std::int64_t most_samples = 0;
  for (const ProgramLog& log : std::span(logs).first(std::min(logs.size(), most_tried))) {
    if (log.size() * rival_within < most_samples) break;
    const auto found = try_reading(log, options);
    if (!found || std::ranges::count(ignored, found->first) > 0) continue;
    FormatShare& share = shares[found->first];
    if (share.programs++ == 0) share.first_program = log.program;
    share.samples += found->second;
    most_samples = std::max(most_samples, share.samples);
  }
  if (most_samples < 2) return {};  // One timed line proves no format.
  std::erase_if(
      shares, [&](const auto& each) { return each.second.samples * rival_within < most_samples; });
  if (shares.size() == 1) return shares.begin()->first;
  std::string choices;
  for (const auto& [format, share] : shares) {
    choices += "\n  --from " + format;
    if (!share.first_program.empty()) choices += " reads " + in_quotes(share.first_program);
    if (share.programs > 1) choices += fmt::format(" and {} more", share.programs - 1);
  }
  throw Error("{}: it holds times in several formats. Read one at a time:{}", input.name(),
              choices);
}

}  // namespace latdb
