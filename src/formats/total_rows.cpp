#include "src/formats/total_rows.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace latdb {
namespace {

// Those before "sum" hardly name an operation.
constexpr std::array<std::string_view, 23> captions{
    "total",   "totals",  "subtotal", "grand total", "overall", "summary", "gesamt",    "summe",
    "sum",     "average", "avg",      "mean",        "median",  "min",     "minimum",   "max",
    "maximum", "count",   "std",      "stddev",      "stdev",   "all",     "mittelwert"};
constexpr std::size_t first_everyday_caption = 8;

// For each initial, a bit for each length that a caption has. Most names fail this at once.
constexpr std::array<std::uint32_t, 32> caption_lengths = [] {
  std::array<std::uint32_t, 32> lengths{};
  for (const std::string_view word : captions) {
    lengths[static_cast<std::size_t>(word[0] & 31)] |= 1U << word.size();
  }
  return lengths;
}();

struct Caption {
  std::size_t column;
  std::size_t word;  // In `captions`.
};

template <typename Cells>
std::optional<Caption> caption_of(const Cells& cells) {
  std::size_t column = 0;
  while (column + 1 < cells.size() && cells[column].empty()) ++column;
  std::string_view text = cells[column];
  if (text.ends_with(':')) text.remove_suffix(1);
  if (text.empty() || text.size() > 31 ||
      (caption_lengths[static_cast<std::size_t>(text[0] & 31)] >> text.size() & 1U) == 0) {
    return std::nullopt;
  }
  const auto same_letter = [](char typed, char lower) { return (typed | ' ') == lower; };
  for (std::size_t word = 0; word < captions.size(); ++word) {
    if (std::ranges::equal(text, captions[word], same_letter)) return Caption{column, word};
  }
  return std::nullopt;
}

}  // namespace

bool TotalRowFilter::has_caption(std::span<const std::string_view> cells) {
  return caption_of(cells).has_value();
}

void TotalRowFilter::start_table(std::span<const std::string> names) {
  end_table();
  first_record_.clear();
  names_series_.clear();
  const ReadOptions& options = reading_.options;
  for (const std::string& name : names) {
    const Field field(name);
    const auto is_field = [&](const std::string& typed) { return field.is_called(typed); };
    names_series_.push_back(field.role == Role::name || is_field(options.name_field) ||
                            std::any_of(options.labels.begin(), options.labels.end(), is_field));
  }
}

bool TotalRowFilter::add(std::span<const std::string_view> cells, Position position) {
  const std::optional<Caption> caption = caption_of(cells);
  if (caption && first_record_.empty()) captions_in_data_ |= 1U << caption->word;
  if (!caption || (captions_in_data_ >> caption->word & 1U) != 0) {
    if (!held_.empty()) release_held();
    pass(cells, position);
    return true;
  }
  // Where a number or a date belongs, the word is no name.
  const std::string& usual = first_record_[caption->column];
  if (spells_quantity(usual) || parse_timestamp(usual, DateOrder::day_first) ||
      parse_timestamp(usual, DateOrder::month_first)) {
    leave_out(cells[caption->column], position);
    return false;
  }
  const bool comes_again = std::any_of(held_.begin(), held_.end(), [&](const HeldRow& row) {
    return caption_of(row.cells).value_or(*caption).word == caption->word;
  });
  held_.push_back({{cells.begin(), cells.end()}, position});
  if (comes_again) release_held();
  return comes_again;
}

void TotalRowFilter::pass(std::span<const std::string_view> cells, Position position) {
  if (first_record_.empty()) first_record_.assign(cells.begin(), cells.end());
  mapper_.add(cells, position);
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
  if (!caption || caption->word < first_everyday_caption || !names_series_[caption->column]) {
    return true;
  }
  for (std::size_t i = 0; i < row.cells.size(); ++i) {
    if (row.cells[i].empty() && !first_record_[i].empty()) return true;
  }
  return false;
}

void TotalRowFilter::end_table() {
  const auto first_total = std::find_if(
      held_.begin(), held_.end(), [this](const HeldRow& row) { return is_plainly_total(row); });
  for (auto row = first_total; row != held_.end(); ++row) {
    leave_out(row->cells[caption_of(row->cells).value_or(Caption{}).column], row->position);
  }
  held_.erase(first_total, held_.end());
  release_held();
}

void TotalRowFilter::leave_out(std::string_view caption, Position position) {
  reading_.note(
      fmt::format("rows headed {} sum up the table and were skipped", in_quotes(caption)));
  reading_.skip(position.line);
}

}  // namespace latdb
