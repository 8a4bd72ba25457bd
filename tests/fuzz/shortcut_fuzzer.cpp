// Holds LinePattern to the long way: lines must mean the same with a blank line after each, which
// ends every run. The input's last two bytes choose the format and the options.

#include "src/read/input/row_reader.hpp"
#include "tests/fuzz/checked_reading.hpp"

void fuzz(std::string_view input) {
  using namespace latdb;
  constexpr std::array formats{"csv", "tsv", "table", "jsonl", "key-value", "values"};
  if (input.size() < 2 || is_compressed(input)) return;
  const std::size_t size = input.size() - 2;
  ReadOptions options = options_from(
      formats[static_cast<unsigned char>(input[size]) % formats.size()], input[size + 1]);
  options.opening_records = 1;

  // A blank line would change a quoted cell that spans lines, and text that is not in UTF-8.
  const bool has_quoting = is_one_of(options.from, {"csv", "tsv", "table"});
  std::string apart;
  for (const std::string_view line : split(input.substr(0, size), '\n')) {
    for (const char delimiter : {',', ';', '\t', '|'}) {
      RowSplitter splitter(delimiter);
      splitter.split(line);
      if (has_quoting && splitter.quote_is_open()) return;
    }
    if (line.find_first_of({"\0\r\x1b\xef\xfe\xff", 6}) != std::string_view::npos) return;
    (apart += line) += "\n\n";
  }
  expect(checked_reading(std::string(input.substr(0, size)) + '\n', options) ==
             checked_reading(apart, options),
         "a run of lines reads as its lines do apart");
}
