#include "src/read/syntax/table_rows.hpp"

#include <algorithm>
#include <set>

#include "src/read/map/outcome.hpp"
#include "src/read/sniff/latency_choice.hpp"
#include "src/read/sniff/total_rows.hpp"

namespace latdb {
namespace {

// A quick test that no header, comment or rule passes.
bool looks_like_record(RowUser::Cells cells) {
  for (const std::string_view cell : cells) {
    if (!cell.empty() && is_digit(cell.front())) return !cells.front().starts_with('#');
  }
  return false;
}

class RowTriage {
 public:
  using Cells = RowUser::Cells;

  RowTriage(Reading& reading, const TableHeader& header, const ReadOptions& options, RowUser& user)
      : reading_(reading),
        options_(options),
        user_(user),
        delimiter_(header.delimiter),
        is_tools_(header.is_tools),
        rows_(reading.input, header.delimiter),
        records_(reading, options,
                 [&user](Cells cells, Position position) { user.add(cells, position); }),
        header_(header.written) {
    if (!header_.empty()) skip_titles();
    if (!header_.empty() && !options.columns.empty()) reading.skip(rows_.position().line);
    start_table(header.names);
  }

  void read() {
    while (rows_.next()) {
      const Cells cells = rows_.cells();
      if (cells.size() == names_.size() && !is_below_header_ && looks_like_record(cells) &&
          !rows_.is_cut_short() && !repeats_header(cells)) {
        remember_opener(cells);
        if (records_.add(cells, rows_.position()) && rows_to_remember_ == 0)
          rows_.count_lines(user_.add_parsed_lines());
      } else if (!is_blank_row(cells)) {
        read_unusual_row(cells, rows_.position());
      }
    }
    records_.end_table();
  }

 private:
  // Moves past the header.
  void skip_titles() {
    while (rows_.next() && !is_header(rows_.cells())) {
      require_same_delimiter(rows_.cells(), rows_.position());
      if (!is_blank_row(rows_.cells())) reading_.skip(rows_.position().line);
    }
  }

  bool is_header(Cells cells) const {
    return !header_.empty() && cells.size() >= header_.size() &&
           is_blank_row(cells.subspan(header_.size())) &&
           std::ranges::equal(cells.first(header_.size()), header_);
  }

  // A header of nothing but numbers cannot be told from a record.
  bool repeats_header(Cells cells) const {
    return is_header(cells) && !spells_quantity(cells.front());
  }

  void remember_opener(Cells cells) {
    if (rows_to_remember_ == 0) return;
    --rows_to_remember_;
    if (!cells.front().empty() && cells.front().size() <= 200) openers_.emplace(cells.front());
  }

  void start_table(std::vector<std::string> names) {
    if (names.front().starts_with('#')) names.front() = std::string(trim(names.front()).substr(1));
    for (std::size_t i = 0; i < names.size(); ++i) {
      names[i] = std::string(trim(names[i]));
      if (is_one_of(names[i], {"", "-", "_"})) names[i] = fmt::format("column{}", i + 1);
    }
    fields_ = Fields(names.begin(), names.end());
    stems_.clear();
    for (const Field& field : fields_) stems_.insert(field.stem);
    records_.start_table(names);
    names_ = std::move(names);
    user_.start_table(names_);
    is_below_header_ = true;
  }

  // In a record without a time, "us" may be a region and "s" a size.
  bool gives_units(Cells cells) const {
    if (!is_units_row(cells)) return false;
    bool has_latency = false;
    bool has_word = false;
    for (std::size_t i = 0; i < fields_.size(); ++i) {
      const bool is_latency = names_latency(fields_[i], options_);
      const bool is_unit = Field(cells[i]).unit.has_value();
      if (is_unit &&
          (is_latency || fields_[i].role == Role::timing || fields_[i].role == Role::kernel)) {
        return true;
      }
      has_latency |= is_latency && fields_[i].role != Role::time;
      has_word |= !is_unit && !is_one_of(cells[i], {"", "-"});
    }
    return !has_latency || !has_word;
  }

  // Files joined end to end need not have the same columns, but their headers have a name in
  // common. A failure has no number either, and may well say "error" under `error`.
  bool is_another_header(Cells cells) const {
    if (!options_.columns.empty() || cells.size() < 2 || !is_header_row(cells, options_)) {
      return false;
    }
    const auto shared = std::count_if(cells.begin(), cells.end(), [this](std::string_view cell) {
      const Field field(cell);
      return !cell.empty() && field.role != Role::error && field.role != Role::failed &&
             stems_.contains(field.stem);
    });
    const bool has_index_column = cells.front().empty() && shared > 1;
    if (cells.size() == names_.size() && !has_index_column &&
        lacks_latency(cells, std::vector<std::string_view>(names_.begin(), names_.end()),
                      options_)) {
      return false;
    }
    // Between white space, prose would have one in common too.
    return shared >= (delimiter_ == white_space ? std::max(2L, std::ssize(cells) / 2) : 1);
  }

  // A spreadsheet pads a title to the table's width. No tool writes a record of one cell.
  bool is_tools_title(Cells cells) const {
    return is_tools_ && cells.size() > 1 && is_blank_row(cells.subspan(1));
  }

  void read_unusual_row(Cells cells, Position position) {
    const std::size_t width = names_.size();
    const bool fits = cells.size() >= width && is_blank_row(cells.subspan(width));
    if (rows_.is_cut_short() || (position.unterminated && cells.size() < width)) {
      reading_.skip_cut_short(position.line);
    } else if (is_header(cells)) {
      records_.end_table();
      is_below_header_ = true;
      reading_.note_header(position.line);
      reading_.skip(position.line);
    } else if (is_comment_row(cells, width) || is_rule_row(cells) || is_tools_title(cells)) {
      reading_.skip(position.line);
    } else if (cells.front().starts_with('#')) {
      read_hash_row(cells.first(width), position);
    } else if (fits && is_below_header_ && gives_units(cells)) {
      user_.take_units(cells);
      is_below_header_ = false;
    } else if (is_another_header(cells)) {
      header_.assign(cells.begin(), cells.end());
      start_table(header_);
      reading_.note_header(position.line);
      reading_.skip(position.line);
    } else if (fits) {
      is_below_header_ = false;
      remember_opener(cells);
      records_.add(cells.first(width), position);
    } else {
      read_misfit(cells, position);
    }
  }

  // A record that was commented out must not join a series. As a name, it makes one of its own.
  void read_hash_row(Cells cells, Position position) {
    is_below_header_ = false;
    if (is_spreadsheet_error(cells.front())) {
      records_.add(cells, position);
    } else if (records_.names_series(0)) {
      reading_.note(
          fmt::format("rows whose {} starts with # were read as records; a comment "
                      "needs a space after its #",
                      names_.front()));
      records_.add(cells, position);
    } else if (is_tools_) {
      reading_.skip(position.line);
    } else {
      reading_.reject(
          position.line,
          fmt::format(
              "{} could start a record or a comment: pass --name-field {} for a record, or put a "
              "space after the #",
              in_quotes(cells.front()), as_shell_word(names_.front())));
    }
  }

  // Whether a row of the wrong width is a damaged record rather than prose.
  bool is_meant_as_record(Cells cells) const {
    const auto numbers = std::count_if(cells.begin(), cells.end(), spells_quantity);
    const bool opens_as_record = cells.size() > 1 && openers_.contains(cells.front());
    const bool ends_in_failure =
        cells.size() > 1 && is_failure(outcome_of(Role::result, text_cell(cells.back())));
    if (delimiter_ != white_space) return numbers > 0 || opens_as_record || ends_in_failure;
    // Prose has numbers in it too, so between white space a record needs more than one.
    if (numbers * 2 > std::ssize(cells)) return true;
    if (opens_as_record && !spells_quantity(cells.front())) return numbers > 0 || ends_in_failure;
    if (cells.size() > fields_.size() || cells.front().ends_with(':')) return false;
    for (std::size_t i = 1; i < cells.size(); ++i) {
      if (spells_quantity(cells[i]) && names_latency(fields_[i], options_)) return true;
    }
    return false;
  }

  // The rows below such a header would pass for titles or prose, or be cut at a decimal comma.
  void require_same_delimiter(Cells cells, Position position) const {
    if (cells.size() != 1) return;
    for (const char delimiter : {',', ';', '\t'}) {
      RowSplitter splitter(delimiter);
      splitter.split(rows_.text());
      if (!std::ranges::equal(splitter.cells(), header_)) continue;
      reading_.input.fail(
          position.line,
          "the header also comes with another delimiter; give each table its own file");
    }
  }

  void read_misfit(Cells cells, Position position) {
    require_same_delimiter(cells, position);
    if (!is_meant_as_record(cells) ||
        (cells.size() < names_.size() && TotalRowFilter::has_caption(cells))) {
      return reading_.skip(position.line);
    }
    reading_.reject(position.line, fmt::format("{} where there should be {}",
                                               counted(std::ssize(cells), "field"), names_.size()));
  }

  Reading& reading_;
  const ReadOptions& options_;
  RowUser& user_;
  char delimiter_;
  bool is_tools_;
  RowReader rows_;
  TotalRowFilter records_;
  std::vector<std::string> header_;  // As the file has it.
  std::vector<std::string> names_;
  Fields fields_;
  std::set<std::string> stems_;
  std::set<std::string, std::less<>> openers_;  // The first cells of the first records.
  std::size_t rows_to_remember_ = options_.opening_records;
  bool is_below_header_ = false;
};

}  // namespace

bool is_plainly_record(RowUser::Cells cells) {
  return looks_like_record(cells) && !TotalRowFilter::may_be_caption(*std::ranges::find_if_not(
                                         cells, &std::string_view::empty));
}

void read_rows(Reading& reading, const TableHeader& header, const ReadOptions& options,
               RowUser& user) {
  RowTriage(reading, header, options, user).read();
}

}  // namespace latdb
