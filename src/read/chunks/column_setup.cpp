// Which of a ColumnBuilder's loops reads which column.

#include "ext/columns/json_leaves.hpp"
#include "src/read/chunks/column_builder.hpp"

namespace latdb {

bool ColumnBuilder::can_follow(const Plan& plan) {
  const auto needs_reader = [](const Column& column) {
    return column.uses.has_any({Use::count, Use::jobs, Use::clock});
  };
  return plan.wall_column >= plan.fixed_columns && plan.lacking_field.empty() &&
         std::ranges::none_of(plan.columns, needs_reader);
}

ColumnBuilder::ColumnBuilder(std::shared_ptr<const Plan> plan, const ReadOptions& options,
                             SampleBuilder& builder, ParsedChunk& chunk)
    : plan_(std::move(plan)),
      options_(options),
      builder_(builder),
      chunk_(chunk),
      takes_points_(plan_->numbers.points_are_decimal()),
      cells_(plan_->columns.size() * stride) {
  fixed_texts_.reserve(options.fixed_fields.size());
  for (const auto& [key, value] : options.fixed_fields) {
    RawCell* const column = &cells_[fixed_texts_.size() * stride];
    const char* const padded = fixed_texts_.emplace_back(value + std::string(8, '\0')).data();
    std::fill_n(column, capacity,
                RawCell{padded, static_cast<std::uint32_t>(value.size()), fixed_cell(value).kind});
  }
  has_loops_ = assign_loops() && find_fields();
  if (!has_loops_) keepers_.clear();
}

// Returns false if some column has no loop.
bool ColumnBuilder::assign_loops() {
  const Plan& plan = *plan_;
  if (plan.reads_across || plan.unit_column || plan.clock_column) return false;
  constexpr std::pair<Use, SampleColumn> of_numbers[] = {
      {Use::wall, SampleColumn::wall_us},        {Use::kernel, SampleColumn::kernel_us},
      {Use::sample_id, SampleColumn::sample_id}, {Use::timestamp, SampleColumn::ts},
      {Use::mem_read, SampleColumn::mem_read},   {Use::mem_write, SampleColumn::mem_write}};
  for (std::size_t index = 0; index < plan.columns.size(); ++index) {
    const Column& column = plan.columns[index];
    UseSet left = column.uses;
    const auto take = [&](Use use) {
      const bool has = left.has(use);
      left.remove(use);
      return has;
    };
    for (const auto& [use, target] : of_numbers) {
      if (left == UseSet{use} && take(use) && (use != Use::timestamp || column.is_wanted))
        number_columns_.emplace_back(index, target);
    }
    const bool is_styled = plan.name_as != NameStyle::plain && left == UseSet{Use::name};
    if (is_styled && std::exchange(styled_name_column_, index)) return false;
    const bool is_ruled =
        std::ranges::count(plan.rules, std::optional(index), &Plan::Rule::column) > 0;
    if (plan.name_as != NameStyle::plain && left.has_any({Use::name, Use::default_name}) &&
        (!is_styled || is_ruled))
      return false;
    bool decides = is_ruled || index == plan.status_column;
    for (const Use use : {Use::name, Use::default_name, Use::seq_len, Use::label, Use::outcome})
      decides |= take(use);
    if (decides) deciders_.push_back({index});
    take(Use::default_timestamp);  // A record without a date of its own is built whole.
    if (take(Use::metric)) metric_columns_.push_back(index);
    const bool is_kept =
        take(Use::extra) || take(Use::extra_time) || (is_styled && options_.keeps(column.field));
    if (is_kept && column.is_wanted) keepers_.push_back({index});
    if (!left.empty()) return false;
  }
  return true;
}

// Returns false if there are too many, or if a field's name depends on which others a record has.
bool ColumnBuilder::find_fields() {
  // Each takes room in every row of the chunk, and each keeper a bit of a word.
  constexpr std::size_t most_fields = 64;
  // Long names could take a file past the limit on `extra`, which only its reader watches.
  constexpr std::size_t most_bytes_for_each = limits::extra_ratio;
  if (keepers_.size() > most_fields) return false;
  FieldColumns& fields = chunk_.samples.fields;
  std::set<std::string> seen;
  for (std::size_t i = 0; i < keepers_.size(); ++i) {
    const std::string layout = layout_of(std::uint64_t{1} << i);
    const std::vector<std::string> names = leaf_names(layout).value_or(std::vector<std::string>());
    if (names.size() != 1 || layout.size() > most_bytes_for_each || !seen.insert(names[0]).second ||
        (fields.size() == most_fields && !fields.contains(names[0])))
      return false;
    keepers_[i].field = &fields[names[0]];
  }
  return true;
}

std::string ColumnBuilder::layout_of(std::uint64_t present) const {
  ExtraWriter writer;
  for (std::size_t i = 0; i < keepers_.size(); ++i) {
    if ((present >> i & 1) == 0) continue;
    const Column& column = plan_->columns[keepers_[i].column];
    const bool is_converted = column.uses.has(Use::extra_time) && !column.is_in_named_unit;
    writer.add(is_converted ? column.key + "_us" : column.key, number_cell({}));
  }
  return std::string(writer.finish());
}

}  // namespace latdb
