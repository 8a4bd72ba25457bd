// Reads the input as a file in whichever format is detected.

#include "src/read/input/decompress.hpp"
#include "tests/fuzz/checked_reading.hpp"

void fuzz(std::string_view input) {
  using namespace latdb;
  if (!is_compressed(input)) return void(checked_reading(input, {}));
  try {
    std::string start(std::size_t{64} << 10, '\0');
    start.resize(decompress(open_memory(input), "in")->read(start));
    if (!is_compressed(start)) checked_reading(start, {});
  } catch (const Error& refusal) {
    expect(*refusal.what() != '\0', "a refusal gives its cause");
  }
}
