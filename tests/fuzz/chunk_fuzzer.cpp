// Holds the chunk parser to the readers: a text must give the same with chunks as without. The
// input's last two bytes choose the format, the size of a chunk and the options.

#include "ext/base/workers.hpp"
#include "tests/fuzz/checked_reading.hpp"

void fuzz(std::string_view input) {
  using namespace latdb;
  constexpr std::array formats{"csv",    "tsv",   "table", "jsonl",   "key-value",
                               "values", "nginx", "regex", "haproxy", "postgres"};
  if (input.size() < 2 || is_compressed(input)) return;
  const std::string_view text = input.substr(0, input.size() - 2);
  const std::size_t choice = static_cast<unsigned char>(input[text.size()]);
  ReadOptions options = options_from(formats[choice % formats.size()], input.back());
  options.opening_records = 1;
  thread_count() = 1;

  options.chunk_bytes = 0;
  const std::vector<std::string> expected = checked_reading(text, options);
  options.chunk_bytes = 1000 - choice / formats.size() * 38;
  expect(checked_reading(text, options) == expected, "chunks change nothing");
}
