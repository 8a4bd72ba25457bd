#include "ext/stats/gate/budget.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "ext/stats/numbers/decimal.hpp"

namespace latdb::stats {
namespace {

struct BudgetUnit {
  std::string_view name;
  int power;  // Of ten, in microseconds.
};
constexpr BudgetUnit budget_units[] = {{"s", 6}, {"ms", 3}, {"us", 0}, {"ns", -3}, {"µs", 0}};

// `value` times 10^power, exact in decimal.
std::optional<double> moved_point(double value, int power) {
  if (power == 0) return value;
  Decimal decimal = Decimal::shortest(value);
  decimal.exponent += power;
  const std::optional<Number> moved = decimal.to_number();
  return moved ? std::optional(moved->as_real()) : std::nullopt;
}

std::optional<double> parse_amount(std::string_view text, int power) {
  const std::optional<Number> number = number_from_text(text);
  if (!number || number->as_real() < 0 || text.starts_with('-')) return std::nullopt;
  return moved_point(number->as_real(), power);
}

std::string amount_text(double amount) {
  std::array<char, 400> text{};
  char* const first = text.data();
  return {first, std::to_chars(first, first + text.size(), amount, std::chars_format::fixed).ptr};
}

// Exact, in the unit that takes the fewest characters.
std::string size_text(double bytes) {
  std::string shortest;
  for (const SizeUnit& unit : size_units) {
    std::string text = amount_text(bytes / unit.bytes).append(unit.name);
    if (shortest.empty() || (bytes >= unit.bytes && text.size() <= shortest.size()))
      shortest = std::move(text);
  }
  return shortest;
}

}  // namespace

std::optional<double> parse_stat(std::string_view text) {
  const std::optional<double> p =
      text.starts_with('p') ? parse_amount(text.substr(1), -2) : parse_amount(text, 0);
  return p && *p > 0 && *p < 1 ? p : std::nullopt;
}

std::string stat_name(double p) { return "p" + amount_text(moved_point(p, 2).value_or(0)); }

std::optional<Budget> Budget::parse(std::string_view text) {
  const bool is_fall = text.starts_with('-');
  const Kind kind = is_fall || text.starts_with('+') ? Kind::amount : Kind::limit;
  text.remove_prefix(kind == Kind::amount ? 1 : 0);
  const std::string_view digits = text.substr(0, text.find_last_of("0123456789.") + 1);
  std::string_view name = text.substr(digits.size());
  name.remove_prefix(name.starts_with(' ') ? 1 : 0);
  const auto* const time_unit = std::ranges::find(budget_units, name, &BudgetUnit::name);
  const bool is_time = time_unit != std::end(budget_units);
  const std::optional<double> amount = parse_amount(digits, is_time ? time_unit->power : 0);
  if (!amount || (is_fall && !name.empty())) return std::nullopt;
  if (name == "%") return Budget{Kind::percent, *amount};
  if (is_time) return Budget{kind, *amount};
  if (name.empty()) return Budget{kind, *amount, Unit::none, is_fall};
  const std::optional<double> bytes = parse_size_unit(name);
  return bytes ? std::optional(Budget{kind, std::round(*amount * *bytes), Unit::bytes})
               : std::nullopt;
}

std::string Budget::text() const {
  if (kind == Kind::percent) return amount_text(amount) + "%";
  const std::string sign = kind == Kind::limit ? "" : is_fall ? "-" : "+";
  return sign + (unit == Unit::microseconds ? duration_text(amount)
                 : unit == Unit::bytes      ? size_text(amount)
                                            : amount_text(amount));
}

bool Budget::suits(const Metric& metric) const {
  if (kind == Kind::percent) return true;
  if (unit == Unit::bytes) return metric.kind == Metric::Kind::size;
  return (unit == Unit::microseconds) == metric.is_time() && (!is_fall || metric.prefers_higher());
}

std::string duration_text(double microseconds) {
  for (const auto& [name, power] : budget_units) {
    const double amount = moved_point(microseconds, -power).value_or(0);
    if (amount >= 1 || power < 0) return amount_text(amount).append(name);
  }
  return {};
}

}  // namespace latdb::stats
