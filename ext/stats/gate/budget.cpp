#include "ext/stats/gate/budget.hpp"

#include <array>
#include <charconv>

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

}  // namespace

std::optional<double> parse_stat(std::string_view text) {
  const std::optional<double> p =
      text.starts_with('p') ? parse_amount(text.substr(1), -2) : parse_amount(text, 0);
  return p && *p > 0 && *p < 1 ? p : std::nullopt;
}

std::string stat_name(double p) { return "p" + amount_text(moved_point(p, 2).value_or(0)); }

std::optional<Budget> Budget::parse(std::string_view text) {
  const bool has_sign = text.starts_with('+');
  text.remove_prefix(has_sign ? 1 : 0);
  if (text.ends_with('%')) {
    const std::optional<double> percent = parse_amount(text.substr(0, text.size() - 1), 0);
    return percent ? std::optional(Budget{Kind::percent, *percent}) : std::nullopt;
  }
  for (const auto& [name, power] : budget_units) {
    if (!text.ends_with(name)) continue;
    if (const auto amount = parse_amount(text.substr(0, text.size() - name.size()), power)) {
      return Budget{has_sign ? Kind::increase : Kind::limit, *amount};
    }
  }
  return std::nullopt;
}

std::string Budget::text() const {
  if (kind == Kind::percent) return amount_text(amount) + "%";
  return (kind == Kind::increase ? "+" : "") + duration_text(amount);
}

std::string duration_text(double microseconds) {
  for (const auto& [name, power] : budget_units) {
    const double amount = moved_point(microseconds, -power).value_or(0);
    if (amount >= 1 || power < 0) return amount_text(amount).append(name);
  }
  return {};
}

}  // namespace latdb::stats
