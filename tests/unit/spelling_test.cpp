#include <doctest/doctest.h>
#include <fmt/format.h>
#include <rapidcheck.h>

#include <cstdlib>

#include "ext/values/decimal_mark.hpp"
#include "ext/values/quantity.hpp"
#include "src/read/input/row_reader.hpp"
#include "src/read/input/text_decoder.hpp"

namespace latdb {
namespace {

void check_seeded(void (*property)()) {
  setenv("RC_PARAMS", "seed=1 max_success=500 noshrink=1", /*overwrite=*/0);
  CHECK(rc::check([property] { property(); }));
}

void require_equal(const std::string& got, const std::string& want) { RC_ASSERT(got == want); }

std::size_t below(std::size_t end) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<std::size_t>(0, end));
}

std::string some_digits(std::size_t count) {
  std::string digits;
  while (digits.size() < count) digits += static_cast<char>('0' + below(10));
  return digits;
}

std::string some_of(std::initializer_list<std::string_view> pieces, std::size_t most) {
  std::string text;
  for (std::size_t n = below(most + 1); n > 0; --n) text += pieces.begin()[below(pieces.size())];
  return text;
}

std::string shown(std::optional<Number> number) { return number ? number_text(*number) : "none"; }

std::string decoded(std::string_view bytes, bool in_pieces) {
  TextDecoder decoder(bytes);
  std::string text;
  do {
    const std::string_view piece = bytes.substr(0, in_pieces ? below(6) : bytes.size());
    bytes.remove_prefix(piece.size());
    decoder.decode(piece, bytes.empty(), text);
  } while (!bytes.empty());
  return text;
}

TEST_CASE("converting a unit is moving the decimal point") {
  check_seeded([] {
    const std::string digits = "1" + some_digits(below(11));
    const int fraction_digits = static_cast<int>(below(digits.size()));
    const int thousands = static_cast<int>(below(5));
    std::string text = digits;
    text.insert(digits.size() - static_cast<std::size_t>(fraction_digits), ".");
    // The C library rounds correctly, and below 10^18 a long double holds whole results exactly.
    const std::string exact = fmt::format("{}e{}", digits, 3 * thousands - 6 - fraction_digits);
    const long double wide = std::strtold(exact.c_str(), nullptr);
    const auto whole = static_cast<std::int64_t>(wide);
    const Number want = static_cast<long double>(whole) == wide
                            ? Number::integer(whole)
                            : Number::real(std::strtod(exact.c_str(), nullptr));
    const auto unit = static_cast<Unit>(thousands);
    require_equal(shown(parse_duration(text, unit)), shown(want));
    require_equal(shown(parse_duration(text + std::string(unit_name(unit)))), shown(want));
    const Number as_json = Number::real(std::strtod(text.c_str(), nullptr));
    require_equal(shown(to_microseconds(as_json, unit)), shown(want));
  });
}

TEST_CASE("a number in any locale is respelled as the plain one") {
  check_seeded([] {
    const bool comma = below(2) == 0;
    const std::string separators[] = {comma ? "." : ",", " ", "'", "\u00a0", ""};
    const std::string& separator = separators[below(5)];
    std::string plain = "7" + some_digits(below(3));
    std::string local = plain;
    for (std::size_t groups = below(4); groups > 0; --groups) {
      const std::string group = some_digits(3);
      plain += group;
      local += separator + group;
    }
    if (const std::string fraction = some_digits(below(5)); !fraction.empty()) {
      plain += "." + fraction;
      local += (comma ? "," : ".") + fraction;
    }
    const DecimalMark mark = comma ? DecimalMark::comma : DecimalMark::point;
    require_equal(plainly_spelled(local, mark).value_or("none"), plain);
    const DecimalMark evidence = decimal_mark_shown_by(local);
    RC_ASSERT(evidence == mark || evidence == DecimalMark::unknown);
  });
}

TEST_CASE("any chunking of the bytes decodes to the same text") {
  using namespace std::string_view_literals;
  check_seeded([] {
    const std::string narrow = some_of({"a", "\r", "\n", "é", "€", "\U0001f600", "\xe9", "\xf0\x9f",
                                        "\x80", "\x1b", "[", "1;3", "m", "\x1b[0m", "\xef\xbb\xbf"},
                                       30);
    require_equal(decoded(narrow, true), decoded(narrow, false));
    const std::string wide =
        "\xff\xfe" +
        some_of({"a\0"sv, "\r\0"sv, "\n\0"sv, "\x3d\xd8", "\x01\xde", "\xac\x20", "z"}, 30);
    require_equal(decoded(wide, true), decoded(wide, false));
  });
}

TEST_CASE("quoted cells come back as they were") {
  check_seeded([] {
    std::string row;
    std::string want;
    for (std::size_t cells = 1 + below(4); cells > 0; --cells) {
      const std::string cell = "<" + some_of({"a", ",", "\"", "\n", " ", "é"}, 6) + ">";
      want += cell + "|";
      row += '"';
      for (const char c : cell) row.append(c == '"' ? 2 : 1, c);
      row += cells > 1 ? "\"," : "\"\n";
    }
    RowSplitter splitter(',');
    const std::string text = row + "next,row\n";
    require_equal(text.substr(0, splitter.split(text)), row);
    std::string got;
    for (const std::string_view cell : splitter.cells()) got.append(cell).append("|");
    require_equal(got, want);
  });
}

TEST_CASE("bytes that are no text are kept in hexadecimal") {
  CHECK(decoded("\xb5s \x80 é\xf7\xb8\xb8\xb8", false) == R"(\xB5s \x80 é\xF7\xB8\xB8\xB8)");
  CHECK(decoded(std::string("\xff\xfe\x01\xde"
                            "a\0z",
                            7),
                false) == R"(\x01\xDEa\x7A)");
}

TEST_CASE("what is no duration is not read as one") {
  for (const std::string_view text :
       {"", ".", "ms", "1e", "1 2", "1ms5s", "1:30", "1M", "0x10", "1e400"}) {
    CHECK_MESSAGE(!parse_duration(text, Unit::us), text);
  }
  for (const std::string_view text : {"1,2,3", "1.2.3", "12,34,56", "0 123", "1,234e3,"}) {
    CHECK_MESSAGE(!spells_quantity(text), text);
  }
  CHECK(plainly_spelled("12,34,567", DecimalMark::point).value_or("") == "1234567");
  CHECK(shown(parse_duration("9007199254740993us")) == "9007199254740993");
}

}  // namespace
TEST_CASE("digits of any length are read, and any other byte among them is noticed") {
  check_seeded([] {
    std::string text = some_digits(1 + below(18));
    RC_ASSERT(parse_digits(text).value_or(-1) == std::stoll(text));
    text[below(text.size())] = static_cast<char>('9' + 1 + below(256 - 10));
    RC_ASSERT(!parse_digits(text));
  });
}

}  // namespace latdb
