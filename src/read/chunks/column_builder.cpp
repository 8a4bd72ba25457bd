#include "src/read/chunks/column_builder.hpp"

#include "src/read/map/names.hpp"

namespace latdb {
namespace {

FieldColumn::Entry entry_of(PlainDecimal number) {
  return {static_cast<std::uint8_t>(FieldColumn::decimal + number.places),
          static_cast<std::int64_t>(number.digits)};
}

// Whether it is such an id or path as no rule respells, masks or takes for a number.
bool is_plain_word(std::string_view text) {
  enum : std::uint8_t { may_be_numeral = 0, not_numeral = 1, not_plain = 2 };
  static constexpr auto kinds = [] {
    std::array<std::uint8_t, 256> table{};
    for (std::size_t i = 0; i < table.size(); ++i) {
      const auto c = static_cast<char>(i);
      table[i] = is_digit(c) || c == 'e' || c == 'E' || c == '-' ? may_be_numeral
                 : is_letter(c) || c == '_' || c == '/'          ? not_numeral
                                                                 : not_plain;
    }
    return table;
  }();
  unsigned found = 0;
  for (const char c : text) found |= kinds[static_cast<unsigned char>(c)];
  return found == not_numeral && text.size() > std::string_view("-Infinity").size();
}

}  // namespace

[[gnu::always_inline]] inline bool ColumnBuilder::read_plain(const RawCell& cell,
                                                             PlainDecimal& number) const {
  return cell.read(number) && (takes_points_ || number.places == 0);
}

void ColumnBuilder::build() {
  builder_.use_plan(plan_);
  if (!options_.missing.empty()) blank_missing();
  is_unusual_.fill(!has_loops_);
  if (has_loops_) {
    for (const auto& [column, target] : number_columns_) read_numbers(column, target);
    for (const std::size_t column : metric_columns_) {
      PlainDecimal number;
      for (std::size_t i = 0; const RawCell& cell : cells_of(column))
        is_unusual_[i++] |= cell.size > 0 && !read_plain(cell, number);
    }
    find_meanings();
    present_.fill(0);
    for (std::size_t i = 0; i < keepers_.size(); ++i) keep(keepers_[i], std::uint64_t{1} << i);
    if (!keepers_.empty()) set_layouts();
  }
  for (std::size_t i = 0; i < size_; ++i) {
    if (is_unusual_[i]) take_whole(i);
  }
  size_ = 0;
}

void ColumnBuilder::blank_missing() {
  for (std::size_t column = plan_->fixed_columns; column < plan_->columns.size(); ++column) {
    for (RawCell& cell : cells_of(column)) {
      if (options_.stands_for_missing(cell.cell())) cell = {cell.data};
    }
  }
}

void ColumnBuilder::read_numbers(std::size_t index, SampleColumn target) {
  const Column& column = plan_->columns[index];
  Numbers& numbers = chunk_.numbers(target);
  const auto fill = [&, kinds = numbers.kinds.data(), bits = numbers.bits.data(),
                     cells = cells_of(index)](const auto& read) {
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (const std::optional<Number> number = read(cells[i])) [[likely]] {
        kinds[rows_[i]] = number->is_integer() ? Numbers::integer : Numbers::real;
        bits[rows_[i]] = number->bits();
      } else {
        is_unusual_[i] = true;
      }
    }
  };
  if (target == SampleColumn::ts) {
    fill([&](const RawCell& cell) -> std::optional<Number> {
      std::optional<double> ts = builder_.dates().read_on_known_day(cell.text());
      if (!ts) ts = builder_.date_in(column, cell.cell());
      return ts ? std::optional(Number::narrowest(*ts)) : std::nullopt;
    });
  } else if (target == SampleColumn::wall_us || target == SampleColumn::kernel_us) {
    fill([&, unit = column.unit](const RawCell& raw) -> std::optional<Number> {
      if (PlainDecimal number; unit && read_plain(raw, number)) [[likely]]
        return to_microseconds(number.decimal(), *unit);
      const Cell cell = raw.cell();
      const std::optional<Number> time = plan_->numbers.time(column.field, cell, unit).amount;
      const bool is_usual = time && time->as_real() >= 0 && !plan_->numbers.is_decided_by(cell);
      return is_usual ? time : std::nullopt;
    });
  } else {
    fill([&](const RawCell& cell) -> std::optional<Number> {
      PlainDecimal number;
      if (!cell.read(number) || number.places > 0) return std::nullopt;
      return Number::integer(static_cast<std::int64_t>(number.digits));
    });
  }
}

[[gnu::flatten]] void ColumnBuilder::find_meanings() {
  std::array<std::uint32_t, capacity> combinations;
  for (std::size_t i = 0; i < size_; ++i)
    combinations[i] = static_cast<std::uint32_t>(outcomes_[i]);
  for (Decider& decider : deciders_) {
    const std::span<const RawCell> cells = cells_of(decider.column);
    const bool is_styled = decider.column == styled_name_column_;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      std::string_view text = cells[i].text();
      if (is_styled) {
        is_unusual_[i] |= cells[i].kind != Cell::Kind::text && cells[i].kind != Cell::Kind::string;
        if (cells[i].kind == Cell::Kind::string) text = trim(text);
        assign_name(buffer_, text, plan_->name_as, options_.routes);
        is_unusual_[i] |= buffer_.empty();  // Another cell may then name the record.
        is_named_in_full_[i] = buffer_ == text && is_statement(plan_->name_as);
        text = buffer_;
      }
      const std::int64_t cell =
          std::int64_t{decider.texts.number_of(text)} << 2 | static_cast<int>(cells[i].kind);
      combinations[i] = decider.combinations.number_of(cell, combinations[i]);
    }
  }
  for (std::size_t i = 0; i < size_; ++i) {
    if (is_unusual_[i]) continue;
    if (combinations[i] >= meanings_.size()) meanings_.resize(combinations[i] + 1, Meanings::none);
    Meanings::Index& meaning = meanings_[combinations[i]];
    if (meaning == Meanings::none && (meaning = build_whole(i)) == Meanings::none) continue;
    chunk_.records[rows_[i]].meaning = meaning;
    if (!chunk_.meanings[meaning].has_failed) continue;
    chunk_.numbers(SampleColumn::failed).set(rows_[i], Number::integer(1));
    // Its 0 may stand for no time at all.
    is_unusual_[i] = chunk_.samples[SampleColumn::wall_us].bits[rows_[i]] == 0;
  }
}

// Nothing if only a whole record can take the cell.
[[gnu::noinline]] std::optional<FieldColumn::Entry> ColumnBuilder::entry_for(const Keeper& keeper,
                                                                             const RawCell& cell) {
  const std::optional<std::string_view> leaf =
      builder_.leaf_for(plan_->columns[keeper.column], cell.cell());
  if (!leaf) return std::nullopt;
  return leaf->empty() ? FieldColumn::Entry() : keeper.field->entry_for(*leaf);
}

std::optional<FieldColumn::Entry> ColumnBuilder::time_entry_for(const Keeper& keeper,
                                                                const RawCell& cell) {
  const Column& column = plan_->columns[keeper.column];
  if (cell.size == 0) return FieldColumn::Entry();
  PlainDecimal number;
  if (!read_plain(cell, number) || !column.unit) return std::nullopt;
  if (column.is_in_named_unit && number.places == 0) return entry_of(number);
  const std::optional<Number> amount = column.is_in_named_unit
                                           ? plan_->numbers.number(cell.cell()).amount
                                           : to_microseconds(number.decimal(), *column.unit);
  return amount ? std::optional(keeper.field->entry_for(number_text(*amount))) : std::nullopt;
}

[[gnu::flatten]] void ColumnBuilder::keep(Keeper& keeper, std::uint64_t bit) {
  const Column& column = plan_->columns[keeper.column];
  FieldColumn& field = *keeper.field;
  field.resize(chunk_.records.size());
  const auto fill = [&, forms = field.forms.data(), values = field.values.data(),
                     cells = cells_of(keeper.column)](const auto& read) {
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (const std::optional<FieldColumn::Entry> entry = read(cells[i], i)) [[likely]] {
        forms[rows_[i]] = entry->form;
        values[rows_[i]] = entry->value;
        present_[i] |= entry->form != FieldColumn::absent ? bit : 0;
      } else {
        is_unusual_[i] = true;
      }
    }
  };
  if (column.uses.has(Use::extra_time))
    return fill([&](const RawCell& cell, std::size_t) { return time_entry_for(keeper, cell); });
  const bool is_name = keeper.column == styled_name_column_;
  const bool is_public = column.secrecy.value_or(Secrecy::none) == Secrecy::none;
  fill([&](const RawCell& cell, std::size_t i) -> std::optional<FieldColumn::Entry> {
    if (is_name && is_named_in_full_[i]) return FieldColumn::Entry();
    if (PlainDecimal number; is_digit(*cell.data) && is_public && cell.kind != Cell::Kind::string &&
                             read_plain(cell, number))
      return entry_of(number);
    if (keeper.texts.holds_ids()) {
      if (!is_public || cell.kind > Cell::Kind::string || !is_plain_word(cell.text()))
        return entry_for(keeper, cell);
      return FieldColumn::Entry{FieldColumn::token, field.tokens.add_in_quotes(cell.text())};
    }
    const std::uint32_t text = keeper.texts.add(cell.text());
    if (text == keeper.entries.size())
      keeper.entries.emplace_back(cell.kind, entry_for(keeper, cell));
    const auto& [kind, entry] = keeper.entries[text];
    return kind == cell.kind ? entry : entry_for(keeper, cell);
  });
}

void ColumnBuilder::set_layouts() {
  FieldColumn& layouts = chunk_.samples.layouts;
  layouts.resize(chunk_.records.size());
  std::uint64_t present = 0;
  FieldColumn::Entry layout;
  for (std::size_t i = 0; i < size_; ++i) {
    if (is_unusual_[i] || present_[i] == 0) continue;
    if (present_[i] != present) {
      const auto [known, is_new] = layouts_.try_emplace(present = present_[i]);
      if (is_new)
        known->second = {FieldColumn::token, layouts.tokens.number_of(layout_of(present))};
      layout = known->second;
    }
    layouts.set(rows_[i], layout);
  }
}

// Leaves the sample in the builder.
[[gnu::noinline]] Meanings::Index ColumnBuilder::build_whole(std::size_t record) {
  whole_cells_.resize(plan_->columns.size());
  for (std::size_t column = 0; column < whole_cells_.size(); ++column)
    whole_cells_[column] = cells_[column * stride + record].cell();
  if (plan_->numbers.is_decided_by(whole_cells_[plan_->wall_column.value_or(0)]) ||
      plan_->rules_out(whole_cells_) || builder_.read(whole_cells_, {{}, outcomes_[record]}) ||
      builder_.has_news())
    return Meanings::none;
  builder_.complete();
  return chunk_.meanings.index_of(builder_);
}

void ColumnBuilder::take_whole(std::size_t record) {
  const std::uint32_t row = rows_[record];
  ParsedChunk::Record& whole = chunk_.records[row];
  const Sample& sample = builder_.sample;
  whole.meaning = build_whole(record);
  // The reader watches the limit on the size of `extra`.
  if (sample.extra.size() > limits::extra_ratio * (whole.end - whole.start))
    whole.meaning = Meanings::none;
  if (whole.meaning == Meanings::none) return;
  for_each_number(sample, [&](SampleColumn column, std::optional<Number> number) {
    if (number) return chunk_.numbers(column).set(row, *number);
    if (!chunk_.samples[column].has(row)) return;
    chunk_.samples[column].kinds[row] = Numbers::null;
    chunk_.samples[column].bits[row] = 0;
  });
  for (const Keeper& keeper : keepers_) keeper.field->set(row, {});
  if (!sample.extra.empty()) chunk_.extra_texts.emplace_back(row, sample.extra);
}

void ColumnBuilder::end_chunk() {
  if (size_ > 0) build();
  layouts_.clear();
  for (Keeper& keeper : keepers_) {
    keeper.texts.clear();
    keeper.entries.clear();
  }
}

void ColumnBuilder::forget_meanings() {
  meanings_.clear();
  for (Decider& decider : deciders_) decider = {decider.column};
}

bool ColumnBuilder::remembers_much() const {
  return std::ranges::any_of(deciders_, [](const Decider& decider) {
    return decider.combinations.size() > 100'000 || decider.texts.texts().bytes() > 4 << 20;
  });
}

}  // namespace latdb
