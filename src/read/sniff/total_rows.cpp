#include "src/read/sniff/total_rows.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "ext/values/timestamp.hpp"

namespace latdb {
namespace {

// Those before "overall" say that rows were added up, and those before "sum" hardly name an
// operation.
constexpr std::array<std::string_view, 31> captions{
    "total",   "totals",  "subtotal", "grand total", "gesamt", "summe", "overall",    "summary",
    "sum",     "average", "avg",      "mean",        "median", "min",   "minimum",    "max",
    "maximum", "count",   "std",      "stddev",      "stdev",  "all",   "mittelwert", "p50",
    "p75",     "p90",     "p95",      "p99",         "p99.9",  "p999",  "percentile"};
constexpr std::size_t first_vague_caption = 6;
constexpr std::size_t first_everyday_caption = 8;

// For each initial, a bit for each length that a caption has. Most names fail this at once.
constexpr std::array<std::uint32_t, 32> caption_lengths = [] {
  std::array<std::uint32_t, 32> lengths{};
  for (const std::string_view word : captions) {
    lengths[static_cast<std::size_t>(word[0] & 31)] |= 1U << word.size();
  }
  return lengths;
}();

template <typename Cells>
std::size_t first_filled_column(const Cells& cells) {
  std::size_t column = 0;
  while (column + 1 < cells.size() && cells[column].empty()) ++column;
  return column;
}

std::optional<std::size_t> find_caption(std::string_view text) {
  if (text.ends_with(':') || text.ends_with('.')) text.remove_suffix(1);
  if (text.empty() || text.size() > 31 ||
      (caption_lengths[static_cast<std::size_t>(text[0] & 31)] >> text.size() & 1U) == 0) {
    return std::nullopt;
  }
  const auto same_letter = [](char typed, char lower) { return (typed | ' ') == lower; };
  for (std::size_t word = 0; word < captions.size(); ++word) {
    if (std::ranges::equal(text, captions[word], same_letter)) return word;
  }
  return std::nullopt;
}

std::string_view first_word(std::string_view text) {
  return {text.begin(), std::ranges::find_if(text, [](char c) { return c == ' ' || c == '('; })};
}

bool is_number_or_date(std::string_view text) {
  return spells_quantity(text) || parse_timestamp(text, DateOrder::day_first) ||
         parse_timestamp(text, DateOrder::month_first);
}

// "Total time", "Mean (ms)", "99th percentile". Under a text, `usual` in this column, the other
// words must be about time, since "count users" may be a query.
std::optional<std::size_t> find_caption_in_phrase(std::string_view text, std::string_view usual) {
  if (text.ends_with("ercentile")) return captions.size() - 1;
  if (text.empty() || !is_letter(text.front())) return std::nullopt;
  const std::optional<std::size_t> word = find_caption(first_word(text));
  if (!word || captions[*word] == "subtotal" || is_number_or_date(usual)) return word;
  const Field rest(text.substr(first_word(text).size()));
  const bool is_time =
      rest.role == Role::latency || rest.role == Role::time || (rest.unit && rest.stem.empty());
  return is_time ? word : std::nullopt;
}

}  // namespace

// As a name, a phrase makes a series of its own and does no harm.
template <typename Cells>
std::optional<TotalRowFilter::Caption> TotalRowFilter::caption_of(const Cells& cells) const {
  const std::size_t column = first_filled_column(cells);
  std::optional<std::size_t> word = find_caption(cells[column]);
  if (!word && !names_series(column)) {
    word = find_caption_in_phrase(
        cells[column], first_record_.empty() ? std::string_view() : first_record_[column]);
  }
  return word ? std::optional(Caption{column, *word}) : std::nullopt;
}

template <typename Cells>
bool TotalRowFilter::is_complete(const Cells& cells) const {
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (cells[i].empty() && !first_record_[i].empty()) return false;
  }
  return true;
}

template <typename Cells>
void TotalRowFilter::leave_out(const Cells& cells, Position position) {
  const std::size_t column = first_filled_column(cells);
  std::string note =
      fmt::format("rows headed {} sum up the table and were skipped", in_quotes(cells[column]));
  const bool may_be_record = options_.totals == TotalsRule::by_place && is_complete(cells) &&
                             !is_number_or_date(first_record_[column]);
  if (may_be_record) note += "; if they are records, --totals keep reads them";
  reading_.note(std::move(note));
  reading_.skip(position.line);
}

bool TotalRowFilter::has_caption(std::span<const std::string_view> cells) {
  return find_caption(cells[first_filled_column(cells)]).has_value();
}

bool TotalRowFilter::may_be_caption(std::string_view text) {
  return text.ends_with("ercentile") ||
         (is_letter(text.front()) && (find_caption(text) || find_caption(first_word(text))));
}

void TotalRowFilter::start_table(std::span<const std::string> names) {
  end_table();
  first_record_.clear();
  columns_.clear();
  const ReadOptions& options = options_;
  for (const std::string& name : names) {
    const Field field(name);
    const auto is_field = [&](const std::string& typed) { return field.is_called(typed); };
    const bool is_chosen = is_field(options.name_field) ||
                           std::any_of(options.labels.begin(), options.labels.end(), is_field);
    const bool is_name =
        field.role == Role::name && options.name.empty() && options.name_field.empty();
    columns_.push_back({is_chosen || is_name, is_chosen});
  }
}

bool TotalRowFilter::add(std::span<const std::string_view> cells, Position position) {
  const std::optional<Caption> caption =
      options_.totals == TotalsRule::keep ? std::nullopt : caption_of(cells);
  if (caption && options_.totals == TotalsRule::skip) {
    leave_out(cells, position);
    return false;
  }
  if (caption && first_record_.empty()) {
    captions_in_data_ |= 1U << caption->word;
    has_only_captions_ = true;
  }
  has_only_captions_ = has_only_captions_ && caption;
  if (!caption || (captions_in_data_ >> caption->word & 1U) != 0) {
    if (!held_.empty()) release_held();
    pass(cells, position);
    return !has_only_captions_;
  }
  // Where a number or a date belongs, the word is no name. Nor may a subtotal join the series that
  // it sums up.
  if (is_number_or_date(first_record_[caption->column]) ||
      (caption->word < first_vague_caption && !names_series(caption->column))) {
    leave_out(cells, position);
    return false;
  }
  const bool comes_again = std::any_of(held_.begin(), held_.end(), [&](const HeldRow& row) {
    return caption_of(row.cells).value_or(*caption).word == caption->word;
  });
  held_.push_back({{cells.begin(), cells.end()}, position});
  if (comes_again) release_held();
  return comes_again && !has_only_captions_;
}

void TotalRowFilter::pass(std::span<const std::string_view> cells, Position position) {
  if (first_record_.empty()) first_record_.assign(cells.begin(), cells.end());
  use_(cells, position);
}

void TotalRowFilter::release_held() {
  for (const HeldRow& row : std::exchange(held_, {})) {
    if (const auto caption = caption_of(row.cells)) captions_in_data_ |= 1U << caption->word;
    pass(std::vector<std::string_view>(row.cells.begin(), row.cells.end()), row.position);
  }
}

// As a series of its own, a last "sum" or "max" that is filled in like any record does no harm.
bool TotalRowFilter::is_plainly_total(const HeldRow& row) const {
  const std::optional<Caption> caption = caption_of(row.cells);
  if (!caption || !names_series(caption->column) || !is_complete(row.cells)) return true;
  // A table of nothing but such words has no rows for them to sum up.
  if (has_only_captions_ && caption->word >= first_vague_caption) return false;
  return caption->word < first_everyday_caption && !columns_[caption->column].is_chosen;
}

void TotalRowFilter::end_table() {
  const auto first_total = std::find_if(
      held_.begin(), held_.end(), [this](const HeldRow& row) { return is_plainly_total(row); });
  for (auto row = first_total; row != held_.end(); ++row) {
    leave_out(row->cells, row->position);
  }
  held_.erase(first_total, held_.end());
  release_held();
}

}  // namespace latdb
