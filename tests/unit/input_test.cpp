#include "src/read/input/input.hpp"

#include <doctest/doctest.h>
#include <zstd.h>

#include "ext/base/error.hpp"
#include "src/read/input/json_cursor.hpp"
#include "src/read/input/row_reader.hpp"

namespace latdb {
namespace {

std::string zstd_frame(std::string_view text) {
  std::string frame(ZSTD_compressBound(text.size()), '\0');
  frame.resize(ZSTD_compress(frame.data(), frame.size(), text.data(), text.size(), 1));
  return frame;
}

std::string text_of(std::string_view bytes) {
  return std::string(Input("in", open_memory(bytes)).whole_text());
}

TEST_CASE("zstd frames are read end to end, past skippable ones") {
  const std::string skippable("\x50\x2a\x4d\x18\x02\0\0\0hi", 10);
  const std::string large(3 * limits::mebibyte, 'x');
  CHECK(text_of(skippable + zstd_frame("a\n") + zstd_frame("") + zstd_frame("b\n")) == "a\nb\n");
  CHECK(text_of(zstd_frame(large)).size() == large.size());
}

TEST_CASE("zstd data that ends early or goes on with something else is refused") {
  const std::string frame = zstd_frame("wall_us\n1\n2\n");
  for (std::size_t size = 4; size < frame.size(); ++size) {
    CHECK_THROWS_WITH(text_of(frame.substr(0, size)), "in: the zstd data is cut short");
  }
  CHECK_THROWS_AS(text_of(frame + "and more text"), Error);
}

TEST_CASE("the fingerprint is that of the content, compressed or not") {
  const std::string packed = zstd_frame("1ms\n");
  const std::string plain = Input("a", open_memory("1ms\n")).fingerprint();
  CHECK(Input("b", open_memory(packed)).fingerprint() == plain);
  CHECK(Input("c", open_memory("2ms\n")).fingerprint() != plain);
}

TEST_CASE("a line, a row and a JSON value may have 16 MiB and not a byte more") {
  const auto first_line = [](Input& input) { return LineReader(input).next().value_or("").size(); };
  const auto first_row = [](Input& input) {
    RowReader rows(input, ',');
    return rows.next() ? rows.cells()[0].size() : 0;
  };
  const auto first_value = [](Input& input) { return JsonCursor(input).take_value().size(); };
  const std::string too_long = std::string(16 * limits::mebibyte + 1, '7') + "\n";
  for (const auto size_of_first : {+first_line, +first_row, +first_value}) {
    Input longest("in", open_memory(std::string_view(too_long).substr(1)));
    CHECK(size_of_first(longest) == 16 * limits::mebibyte);
    Input refused("in", open_memory(too_long));
    CHECK_THROWS_WITH(size_of_first(refused),
                      "in:1: a line or record is longer than the limit of 16 MiB");
  }
}

TEST_CASE("rows keep their cells and line numbers as the window slides") {
  constexpr std::int64_t count = 80'000;
  std::string file;
  for (std::int64_t i = 0; i < count; ++i) file += std::to_string(i) + ",\"é\r\n\"\"b\"\"\"\r\n";
  Input input("in", open_memory(file));
  std::int64_t intact = 0;
  for (RowReader rows(input, ','); rows.next(); ++intact) {
    if (rows.cells().size() != 2 || rows.cells()[0] != std::to_string(intact) ||
        rows.cells()[1] != "é\n\"b\"" || rows.position().line != 2 * intact + 1) {
      break;
    }
  }
  CHECK(intact == count);
}

}  // namespace
}  // namespace latdb
