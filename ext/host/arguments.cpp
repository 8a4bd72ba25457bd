#include <cmath>
#include <limits>
#include <new>
#include <stdexcept>

#include "ext/host/api.hpp"
#include "ext/stats/blob.hpp"
#include "ext/stats/numbers/decimal.hpp"

namespace latdb::ext {
namespace {

std::string_view text_of(sqlite3_value* value) {
  const auto* const text = reinterpret_cast<const char*>(sqlite3_value_text(value));
  if (text == nullptr) throw std::bad_alloc();
  return {text, static_cast<std::size_t>(sqlite3_value_bytes(value))};
}

std::string_view blob_of(sqlite3_value* value) {
  const auto* const bytes = static_cast<const char*>(sqlite3_value_blob(value));
  if (bytes == nullptr) return {};
  return {bytes, static_cast<std::size_t>(sqlite3_value_bytes(value))};
}

// Short, on one line, and safe to show in a terminal.
std::string quoted_for_message(std::string_view text) {
  constexpr std::size_t limit = 40;
  std::string quoted = "'";
  unsigned char previous = 0;
  for (const char character : text) {
    const auto byte = static_cast<unsigned char>(character);
    const bool continues_character = (byte & 0xc0) == 0x80;
    if (quoted.size() > (continues_character ? limit + 3 : limit)) return quoted + "...'";
    if (previous == 0xc2 && continues_character && byte < 0xa0) {
      quoted.back() = '?';  // The controls U+0080 to U+009F.
    } else {
      quoted += byte < 0x20 || byte == 0x7f ? '?' : character;
    }
    previous = byte;
  }
  return quoted + "'";
}

}  // namespace

std::string_view Signature::parameter(int index) const {
  std::size_t start = text_.find('(') + 1;
  for (; index > 0 && text_.find(',', start) != std::string_view::npos; --index) {
    start = text_.find(',', start) + 2;
  }
  return text_.substr(start, text_.find_first_of(" ,])", start) - start);
}

bool Arguments::is_null(int index) const {
  const int type = sqlite3_value_type(values_[index]);
  return type == SQLITE_NULL || (type == SQLITE_TEXT && sqlite3_value_bytes(values_[index]) == 0);
}

bool Arguments::is_text(int index) const {
  return sqlite3_value_type(values_[index]) == SQLITE_TEXT;
}

Arguments::Plain Arguments::plain(int index) const {
  sqlite3_value* const value = values_[index];
  const int type = sqlite3_value_type(value);
  if (type == SQLITE_INTEGER) return {Plain::integer, sqlite3_value_int64(value)};
  if (type != SQLITE_FLOAT) return {};
  const double real = sqlite3_value_double(value);
  return {std::isfinite(real) ? Plain::real : Plain::other, std::bit_cast<std::int64_t>(real)};
}

Datum Arguments::read(int index, std::string_view wanted) const {
  if (const Plain given = plain(index); given.type != Plain::other) {
    return {Datum::Kind::number, given.number(), {}};
  }
  sqlite3_value* const value = values_[index];
  switch (sqlite3_value_type(value)) {
    case SQLITE_FLOAT:
      reject(index, "finite");
    case SQLITE_TEXT: {
      const std::string_view text = text_of(value);
      if (text.empty()) return {};
      const auto number = stats::number_from_text(text);
      if (!number) reject(index, wanted);
      return {Datum::Kind::number, *number, {}};
    }
    case SQLITE_BLOB:
      last_blob_ = index;
      return {Datum::Kind::blob, {}, blob_of(value)};
    default:
      return {};
  }
}

std::optional<Number> Arguments::number(int index) const {
  const Datum datum = read(index, "a number");
  if (datum.kind == Datum::Kind::blob) reject(index, "a number");
  if (datum.kind == Datum::Kind::null) return std::nullopt;
  return datum.number;
}

std::optional<std::string_view> Arguments::blob(int index) const {
  if (is_null(index)) return std::nullopt;
  if (sqlite3_value_type(values_[index]) != SQLITE_BLOB) reject(index, "a blob made by latdb");
  last_blob_ = index;
  return blob_of(values_[index]);
}

std::string_view Arguments::text(int index) const {
  const int type = sqlite3_value_type(values_[index]);
  if (type == SQLITE_NULL || type == SQLITE_BLOB) reject(index, "text");
  return text_of(values_[index]);
}

std::int64_t Arguments::integer(int index, std::int64_t least, std::int64_t greatest) const {
  if (const auto given = number(index)) {
    const Number whole = given->is_integer() ? *given : Number::narrowest(given->as_real());
    if (whole.is_integer() && whole.as_integer() >= least && whole.as_integer() <= greatest) {
      return whole.as_integer();
    }
  }
  reject(index,
         greatest == std::numeric_limits<std::int64_t>::max()
             ? "a whole number of at least " + std::to_string(least)
             : "a whole number from " + std::to_string(least) + " to " + std::to_string(greatest));
}

double Arguments::read_fraction(int index) const {
  constexpr std::string_view wanted = "a fraction from 0 to 1";
  const Datum datum = read(index, wanted);
  const double value = datum.number.as_real();
  if (datum.kind != Datum::Kind::number || value < 0 || value > 100) reject(index, wanted);
  if (value <= 1) return value;

  stats::Decimal percent = stats::Decimal::shortest(value);
  percent.exponent -= 2;
  throw std::invalid_argument(std::string(signature_.parameter(index)) + " must be " +
                              std::string(wanted) + ", got " + describe(index) + "; did you mean " +
                              stats::number_to_text(percent.to_number().value_or(Number())) + "?");
}

void Arguments::reject(int index, std::string_view wanted) const {
  throw std::invalid_argument(std::string(signature_.parameter(index)) + " must be " +
                              std::string(wanted) + ", got " + describe(index));
}

void Arguments::reject_change(int index) const {
  throw std::invalid_argument(std::string(signature_.parameter(index)) +
                              " must be the same in every row, but changed to " + describe(index));
}

std::string Arguments::describe(int index) const {
  sqlite3_value* const value = values_[index];
  switch (sqlite3_value_type(value)) {
    case SQLITE_INTEGER:
      return std::to_string(sqlite3_value_int64(value));
    case SQLITE_FLOAT:
      return stats::number_to_text(Number::real(sqlite3_value_double(value)));
    case SQLITE_TEXT:
      return quoted_for_message(text_of(value));
    case SQLITE_BLOB:
      return stats::describe_blob(blob_of(value));
    default:
      return "NULL";
  }
}

}  // namespace latdb::ext
