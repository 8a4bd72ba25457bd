// findings(run [, head] [, option ...]): the findings of `latdb explain`, which is given its
// options one to an argument:
//
//   SELECT condition, slow_pct, all_pct FROM findings('prod', '--since 1h', '--above 200ms');

#include "ext/base/text.hpp"
#include "ext/explain/explanation.hpp"
#include "ext/functions/option_arguments.hpp"

namespace latdb::ext {
namespace {

class FindingRows final : public TableRows {
 public:
  FindingRows(Tables& tables, const explain::Question& question, std::string call)
      : call_(std::move(call)) {
    std::set<std::string> warnings;
    for (explain::Explanation& each : explain::answer(tables, question, warnings))
      std::ranges::move(each.findings.rows, std::back_inserter(rows_));
  }

  std::size_t size() const override { return rows_.size(); }

  Result cell(std::size_t row, int column) const override {
    const auto index = static_cast<std::size_t>(column);
    if (index >= rows_[row].values().size()) return Text{call_ + std::to_string(row)};
    const Value& value = rows_[row].at(index);
    switch (value.type()) {
      case Value::Type::null:
        return {};
      case Value::Type::integer:
        return Number::integer(value.integer());
      case Value::Type::real:
        return Number::real(value.real());
      default:
        return Text{value.text()};
    }
  }

 private:
  std::string call_;  // All its arguments.
  std::vector<Row> rows_;
};

std::unique_ptr<TableRows> findings(const Arguments& arguments, Tables& tables) {
  if (arguments.is_null(0)) return nullptr;
  explain::Question question;
  question.runs = {std::string(arguments.text(0))};
  if (arguments.size() > 1 && !arguments.is_null(1) && !trim(arguments.text(1)).starts_with('-'))
    question.runs.emplace_back(arguments.text(1));
  for (const auto& [option, value] :
       option_arguments(arguments, static_cast<int>(question.runs.size())))
    question.add(option, value);
  return std::make_unique<FindingRows>(tables, question, call_text(arguments));
}

}  // namespace

constexpr TableFunction findings_table{
    "findings(run [, option ...])",
    "CREATE TABLE x(rank, kind, condition, n, n_slow, slow_pct, all_pct, with_us, without_us, "
    "same_as, n_base, n_slow_base, slow_base_pct, all_base_pct, with_base_us, without_base_us, "
    "stat, metric, " LATDB_OPTION_COLUMNS,
    18, most_option_arguments, findings};

}  // namespace latdb::ext
