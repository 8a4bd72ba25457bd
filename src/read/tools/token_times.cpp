#include "src/read/tools/token_times.hpp"

#include <numeric>

namespace latdb {

void describe_tokens(ToolRecord& record, const TokenTimes& times) {
  const auto add = [&](std::string_view field, Picoseconds time) {
    record.time(field, number_cell(in_microseconds(time)), Unit::us);
  };
  const Picoseconds first = times.first_token.value_or(0);
  const Picoseconds total =
      times.total.value_or(std::accumulate(times.gaps.begin(), times.gaps.end(), first));
  add("latency", total);
  if (!times.first_token) return;
  add("ttft", first);
  const std::int64_t tokens = times.output_tokens.value_or(0);
  const bool has_tpot = tokens > 1 && !times.gaps.empty();
  record.time("tpot",
              has_tpot ? number_cell(in_microseconds((total - first) / (tokens - 1))) : Cell(),
              Unit::us);
  std::string gaps;
  for (const Picoseconds gap : times.gaps)
    append_number(gaps += gaps.empty() ? '[' : ',', in_microseconds(gap));
  record.detail("itl_us", gaps.empty() ? Cell() : Cell{Cell::Kind::json, gaps += ']', {}});
  record.detail("output_tokens",
                times.output_tokens ? number_cell(Number::integer(tokens)) : Cell());
}

void describe_failed_request(ToolRecord& record, std::string_view error) {
  record.set_outcome(Outcome::undone);
  // The cause is the last line of a traceback.
  error = trim(error);
  record.detail("error", string_cell(error.substr(error.rfind('\n') + 1)));
}

}  // namespace latdb
