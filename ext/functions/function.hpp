// The adapter between SQLite and latdb's functions. A function is plain C++ that reads Arguments,
// returns a Result and throws on bad input; the adapter puts the function's name before the
// message.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "ext/stats/numbers/number.hpp"

struct sqlite3_value;

namespace latdb::ext {

using stats::Number;

struct Text {
  std::string bytes;
};

// An empty one is returned as NULL.
struct Blob {
  std::string bytes;
};

// The default is NULL.
using Result = std::variant<std::monostate, Number, Text, Blob>;

inline Result real_result(double value) { return Number::real(value); }
inline Result count_result(std::uint64_t count) {
  return Number::integer(static_cast<std::int64_t>(count));
}

// A function's name and parameters as the manual writes them, such as "percentile(x, p [, method])"
// or "summarize(x [, p ...])". Registration and error messages both come from it.
class Signature {
 public:
  constexpr Signature(const char* text)
      : text_(text),
        required_(count_parameters(text_.substr(0, text_.find('[')))),
        allowed_(text_.find("...") == std::string_view::npos ? count_parameters(text_) : -1) {}

  std::string_view text() const { return text_; }
  std::string_view name() const { return text_.substr(0, text_.find('(')); }
  std::string_view parameter(int index) const;
  int required() const { return required_; }
  // -1 for any number.
  int allowed() const { return allowed_; }

 private:
  static constexpr int count_parameters(std::string_view text) {
    if (text.ends_with("()")) return 0;
    return static_cast<int>(std::count(text.begin(), text.end(), ',')) + 1;
  }

  std::string_view text_;
  int required_;
  int allowed_;
};

// What an aggregate takes in place of a number.
struct Datum {
  enum class Kind { null, number, blob };

  Kind kind = Kind::null;
  Number number;
  std::string_view blob;
};

// The arguments of one call. Text that is wholly a number counts as that number, and empty text as
// NULL. What a reader cannot accept is an error that names the parameter. Views last for the call.
class Arguments {
 public:
  Arguments(const Signature& signature, int size, sqlite3_value** values)
      : signature_(signature), size_(size), values_(values) {}

  int size() const { return size_; }
  bool is_null(int index) const;
  bool is_text(int index) const;
  // Whether an optional argument is given, and not NULL.
  bool has(int index) const { return index < size_ && !is_null(index); }

  Datum datum(int index) const {
    const Plain given = plain(index);
    if (given.type == Plain::other) return read(index, "a number or a distribution");
    return {Datum::Kind::number, given.number(), {}};
  }
  // These give nothing for NULL.
  std::optional<Number> number(int index) const;
  std::optional<std::string_view> blob(int index) const;
  // These refuse NULL. A number is also text, and a whole real also an integer.
  std::string_view text(int index) const;
  std::int64_t integer(int index, std::int64_t least, std::int64_t greatest) const;
  // From 0 to 1. For a percentage, the error suggests the fraction.
  double fraction(int index) const {
    const Plain given = plain(index);
    const double value = given.number().as_real();
    return given.type != Plain::other && value >= 0 && value <= 1 ? value : read_fraction(index);
  }

  // Throws "PARAMETER must be WANTED, got VALUE".
  [[noreturn]] void reject(int index, std::string_view wanted) const;
  // For an argument that has to be the same in all of an aggregate's rows.
  [[noreturn]] void reject_change(int index) const;

  // The parameter that a damaged blob is blamed on: the last one read as a blob.
  int last_blob() const { return last_blob_; }

 private:
  // The usual argument, an integer or a finite real, in a form that is returned in registers.
  struct Plain {
    enum Type : std::int64_t { other, integer, real };

    Type type = other;
    std::int64_t bits = 0;

    Number number() const {
      return type == real ? Number::real(std::bit_cast<double>(bits)) : Number::integer(bits);
    }
  };

  Plain plain(int index) const;
  Datum read(int index, std::string_view wanted) const;
  double read_fraction(int index) const;
  std::string describe(int index) const;

  const Signature& signature_;
  int size_;
  sqlite3_value** values_;
  mutable int last_blob_ = 0;
};

// The state of one group. A group without rows gets a new one, and only `finish`.
class Aggregate {
 public:
  virtual ~Aggregate() = default;
  virtual void step(const Arguments& arguments) = 0;
  virtual Result finish() = 0;
};

class WindowAggregate : public Aggregate {
 public:
  // Takes back the oldest row.
  virtual void inverse(const Arguments& arguments) = 0;
  // The result for the present frame. More rows may follow.
  virtual Result current() = 0;
};

// Every function is registered as deterministic and innocuous, and has to be both.
struct Function {
  Signature signature;
  Result (*call)(const Arguments&) = nullptr;
  std::unique_ptr<Aggregate> (*start)() = nullptr;
  bool is_window = false;
};

constexpr Function scalar(Signature signature, Result (*call)(const Arguments&)) {
  return {signature, call};
}

// `State(settings...)` starts a group. It also works with OVER if it is a WindowAggregate.
template <class State, auto... settings>
constexpr Function aggregate(Signature signature) {
  return {signature, nullptr,
          []() -> std::unique_ptr<Aggregate> { return std::make_unique<State>(settings...); },
          std::is_base_of_v<WindowAggregate, State>};
}

// The functions of one source file, in static storage. See families.hpp.
using Family = std::span<const Function>;

}  // namespace latdb::ext
