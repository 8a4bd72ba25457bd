#include "src/cli/plan_table.hpp"

#include "src/render/row_writer.hpp"

namespace latdb {
namespace {

std::string describe_numbers(const NumberStyle& numbers) {
  if (numbers.mark != DecimalMark::unknown)
    return fmt::format("decimal {}", decimal_mark_name(numbers.mark));
  if (numbers.likely_mark == DecimalMark::unknown) return "no decimal mark shown";
  return fmt::format("decimal {}, going by other fields", decimal_mark_name(numbers.likely_mark));
}

void write_plan(Output& out, const Plan& plan) {
  const auto line = [&](std::string_view what, std::string_view decision) {
    write_line(out, OutputFormat::table, fmt::format("  {:<9} {}", what, decision));
  };
  out.write(fmt::format("\nFrom line {}:\n", plan.first_line));
  const char delimiter = plan.numbers.delimiter;
  if (delimiter != no_delimiter) {
    line("cells", "between " + (delimiter == ' ' ? "white space" : in_quotes({&delimiter, 1})));
    line("totals", plan.totals == TotalsRule::keep   ? "kept"
                   : plan.totals == TotalsRule::skip ? "skipped"
                                                     : "skipped where they sum up the table");
  }
  line("numbers", describe_numbers(plan.numbers));
  if (plan.dates.order != DateOrder::unknown) line("dates", date_order_name(plan.dates.order));
  line("failures", plan.has_failure_rules                     ? "by --failed or a format file"
                   : plan.columns.front().field.is_declared() ? "by the tool's rules"
                                                              : "by the built-in rules");
  out.write("\n");

  TextTable table;
  table.add_column("field", TextTable::Align::left);
  table.add_column("type", TextTable::Align::left);
  table.add_optional_column("unit", TextTable::Align::left);
  table.add_column("becomes", TextTable::Align::left);
  for (const Column& column : plan.columns) {
    std::vector<std::string> uses = use_names(column, plan);
    if (!uses.empty() && column.secrecy > Secrecy::none)
      uses.emplace_back(column.secrecy == Secrecy::always ? "masked" : "masked if a credential");
    if (uses.empty()) uses.emplace_back("nothing");
    table.add_row({column.field.name, std::string(type_name(column.type)),
                   std::string(column.unit ? unit_name(*column.unit) : ""), join(uses, ", ")});
  }
  write_table(out, OutputFormat::table, table);
}

}  // namespace

void write_preview(Output& out, const std::string& file, const Preview& preview) {
  const Receipt& receipt = preview.result.receipt;
  if (receipt.format.empty()) return;
  write_line(out, OutputFormat::table, fmt::format("{}: format {}", file, receipt.format));
  constexpr std::size_t most_shown = 10;
  for (std::size_t i = 0; i < std::min(receipt.plans.size(), most_shown); ++i)
    write_plan(out, *receipt.plans[i]);
  if (receipt.plans.size() > most_shown) out.write("\nThe records have more shapes than these.\n");
  if (preview.first_samples.empty()) return;
  out.write("\nThe first samples:\n");
  write_rows(out, OutputFormat::table, preview.first_samples);
}

}  // namespace latdb
