// Reads the input with one reader, and so spends no time on detection. Its last two bytes choose
// the options, and a format from those in $FORMATS, or from all.

#include "src/read/format_choice.hpp"
#include "tests/fuzz/checked_reading.hpp"

void fuzz(std::string_view input) {
  using namespace latdb;
  static const std::vector<std::string> formats = [] {
    const char* const chosen = std::getenv("FORMATS");
    if (chosen == nullptr) {
      std::vector<std::string> names;
      for (const FormatListing& format : list_formats({})) names.push_back(format.name);
      return names;
    }
    const std::vector<std::string_view> names = split(chosen, ',');
    return std::vector<std::string>(names.begin(), names.end());
  }();
  if (input.size() < 2 || is_compressed(input)) return;
  const std::size_t size = input.size() - 2;
  ReadOptions options = options_from(
      formats[static_cast<unsigned char>(input[size]) % formats.size()], input[size + 1]);
  options.opening_records = 3;
  checked_reading(input.substr(0, size), options);
}
