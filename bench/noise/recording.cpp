#include "bench/noise/recording.hpp"

#include <algorithm>

#include "ext/base/error.hpp"
#include "ext/values/decimal.hpp"
#include "src/read/input/input.hpp"

namespace latdb {
namespace {

// Times with just this nearest-rank p50 and p99, and this many over 1.5 times the p50.
std::vector<std::int64_t> times_to_fit(std::int64_t p50, std::int64_t p99, std::int64_t slow) {
  constexpr std::int64_t from_p99 = Recording::samples / 100 + 1;
  std::vector<std::int64_t> times(Recording::samples, p50);
  std::fill_n(times.rbegin(), std::clamp<std::int64_t>(slow, from_p99, Recording::samples), p99);
  if (slow < from_p99) std::fill_n(times.rbegin(), slow, 2 * p50);
  return times;
}

}  // namespace

Recording::Recording(const std::string& path) {
  Input input(path, open_file(path));
  const std::vector<std::string_view> lines = split(trim(input.whole_text()), '\n');
  has_samples_ = lines.at(0).ends_with("times_ns");
  for (std::int64_t line = 2; line <= std::ssize(lines); ++line) {
    const std::vector<std::string_view> cells =
        split(lines[static_cast<std::size_t>(line - 1)], '\t');
    if (cells.size() != (has_samples_ ? 3 + samples : 6)) input.fail(line, "wrong number of cells");
    const auto number = [&](std::string_view cell) {
      const std::optional<std::int64_t> value = parse_digits(cell);
      if (!value) input.fail(line, in_quotes(cell) + " is not a whole number");
      return *value;
    };
    std::vector<std::int64_t> times(cells.size() - 3);
    std::transform(cells.begin() + 3, cells.end(), times.begin(), number);
    if (!has_samples_) times = times_to_fit(times[0], times[1], times[2]);
    stats::ValueList values;
    for (const std::int64_t time : times) values.push(Number::integer(time));

    std::vector<Execution>& executions = roles_[std::string(cells[1])];
    const auto round = static_cast<std::size_t>(number(cells[0]));
    if (round > executions.size()) input.fail(line, "the rounds are not in order");
    if (round == executions.size()) executions.emplace_back();
    const std::size_t place =
        series_.try_emplace(std::string(cells[2]), series_.size()).first->second;
    executions[round].resize(series_.size());
    executions[round][place] = stats::encode_values(std::move(values));
  }
}

int Recording::rounds() const {
  std::size_t fewest = roles_.empty() ? 0 : SIZE_MAX;
  for (const auto& [role, executions] : roles_) fewest = std::min(fewest, executions.size());
  return static_cast<int>(fewest);
}

}  // namespace latdb
