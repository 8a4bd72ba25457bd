#include "src/read/sniff/unknown_format.hpp"

#include "src/read/input/line_reader.hpp"
#include "src/read/sniff/regex_advice.hpp"
#include "src/read/sniff/table_header.hpp"

namespace latdb {

void refuse_unknown_format(const Input& input, const ReadOptions& options) {
  const std::string& file = input.name();
  if (input.window().find('\0') != std::string_view::npos)
    throw Error("{}: this is binary data in no format that latdb reads", file);
  if (trim(input.window()).starts_with("<?xml"))
    throw Error("{}: no samples: this is XML; name the element of its records with --records",
                file);

  const std::vector<std::string_view> lines = opening_lines(input, 1);
  const std::string start = in_quotes(lines.empty() ? input.window() : lines.front());
  const RegexAdvice advice = advise_regex(input.window(), input.at_end(), options);
  if (!advice.text.empty()) throw Error("{}: no samples: {}", file, advice.text);
  if (looks_like_table(input)) {
    throw Error(
        "{}: no samples: the format is not recognised from its start, {}. If that is a record with "
        "a time, name its columns with --columns, in the manner of op,_,latency_ms. If it is a "
        "header, choose a column of it with --value",
        file, start);
  }
  throw Error(
      "{}: no samples: the format is not recognised from its start, {}, and latdb finds no shape "
      "of line with a duration. If lines do hold one, match it with --regex{}",
      file, start,
      input.at_end()
          ? ""
          : ". If the records begin after the first megabyte, name their format with --from");
}

}  // namespace latdb
