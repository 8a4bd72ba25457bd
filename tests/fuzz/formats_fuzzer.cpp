// Reads the input as a file in whichever format is detected. Then its last two bytes choose a
// format from the list, and options, for reading the rest.

#include <simdjson.h>

#include <cmath>

#include "src/input/decompress.hpp"
#include "src/read/format.hpp"
#include "tests/fuzz/fuzzer.hpp"

namespace latdb {
namespace {

// Holds readers to what the store takes for granted.
class CheckingSink final : public Sink {
 public:
  SeriesId series(const SeriesKey& key) override {
    expect(simdjson::validate_utf8(key.name), "a name is UTF-8");
    expect(is_json_object(key.labels), "labels are a JSON object");
    return series_count_++;
  }

  void add(SeriesId series, const Sample& sample) override {
    expect(series < series_count_, "a sample's series exists");
    for (const auto& time : {sample.wall_us, sample.kernel_us}) {
      expect(!time || (std::isfinite(time->as_real()) && time->as_real() >= 0), "a time is usable");
    }
    expect(!sample.ts || std::isfinite(*sample.ts), "a timestamp is finite");
    expect(sample.extra.empty() || is_json_object(sample.extra), "extra is a JSON object");
  }

  void declare_jobs(SeriesId series, std::int64_t) override {
    expect(series < series_count_, "the jobs' series exists");
  }

 private:
  bool is_json_object(std::string_view text) {
    const simdjson::error_code error = parser_.parse(text.data(), text.size()).error();
    // JSON's grammar has numbers beyond a double's range.
    return text.starts_with('{') && (error == simdjson::SUCCESS || error == simdjson::NUMBER_ERROR);
  }

  simdjson::dom::parser parser_;
  SeriesId series_count_ = 0;
};

ReadOptions options_from(unsigned char format, unsigned char flags) {
  static const std::vector<std::string> formats = format_names();
  ReadOptions options;
  options.from = formats[format % formats.size()];
  if (options.from == "regex") options.regex = R"((?P<name>\S*)\s(?P<latency>\S+)(?P<ts> .*)?)";
  if (options.from == "columns") options.columns = {"name", "latency_ms"};
  options.skip_bad = (flags & 1) != 0;
  if ((flags & 2) != 0) options.unit = Unit::ms;
  if ((flags & 4) != 0) options.decimal_mark = DecimalMark::comma;
  if ((flags & 16) != 0) options.value = "x";
  if ((flags & 32) != 0) options.labels = {"host"};
  if ((flags & 64) != 0) options.name_field = "host";
  return options;
}

void read_or_refuse(std::string_view bytes, const ReadOptions& options) {
  try {
    // Only the start of what is compressed, since a few bytes can stand for gigabytes.
    static std::string content(std::size_t{256} << 10, '\0');
    const std::size_t size = decompress(open_memory(bytes), "in")->read(content);
    Input input("in", open_memory({content.data(), size}));
    CheckingSink sink;
    Receipt receipt;
    read_input(input, options, sink, receipt);
  } catch (const Error& refusal) {
    expect(*refusal.what() != '\0', "a refusal gives its cause");
  }
}

}  // namespace
}  // namespace latdb

void fuzz(std::string_view input) {
  latdb::read_or_refuse(input, {});
  if (input.size() < 2) return;
  const std::size_t size = input.size() - 2;
  latdb::read_or_refuse(input.substr(0, size),
                        latdb::options_from(static_cast<unsigned char>(input[size]),
                                            static_cast<unsigned char>(input[size + 1])));
}
