#include "src/read/sniff/column_kinds.hpp"

#include <map>

namespace latdb {
namespace {

// A table has one kind of record. In a log, a job's status=done may stand between requests, so
// each list of fields is judged by itself.
std::string status_key(const Field& status, const Fields& fields, const NumberStyle& numbers) {
  std::string key = status.path;
  if (numbers.delimiter != no_delimiter) return key;
  for (const Field& field : fields) (key += '\n') += field.path;
  return key;
}

struct StatusTally {
  void add(const Cell& cell) {
    codes += is_usual_http_code(cell) ? 1 : 0;
    unknown += outcome_of(Role::status, cell) == Outcome::unknown ? 1 : 0;
  }
  // A file may start with an outage.
  bool shows_http() const { return codes > 0 && codes * 20 >= unknown; }

  int codes = 0;
  int unknown = 0;
};

struct SpellingTally {
  void add(std::string_view text) {
    if (!spells_quantity(text)) ++others;
    ++cells;
    if (!contains(text, ",") || text.find_first_not_of("0123456789,") != std::string_view::npos)
      return;
    fits_point = fits_point && plainly_spelled(text, DecimalMark::point);
    fits_comma = fits_comma && plainly_spelled(text, DecimalMark::comma);
  }
  bool shows_text(DecimalMark mark) const {
    return others * 2 > cells || !((fits_point && mark != DecimalMark::comma) ||
                                   (fits_comma && mark != DecimalMark::point));
  }

  int cells = 0;
  int others = 0;
  bool fits_point = true;
  bool fits_comma = true;
};

}  // namespace

void ColumnKinds::observe(const Survey& survey, const NumberStyle& numbers) {
  std::map<std::string, StatusTally> statuses;
  std::map<std::pair<const Fields*, std::size_t>, StatusTally*> tally_of_column;
  std::map<std::string_view, SpellingTally> spellings;
  for (const Survey::Record& record : survey.records()) {
    for (std::size_t i = 0; i < record.cells.size(); ++i) {
      const Field& field = (*record.fields)[i];
      const Cell& cell = record.cells[i];
      if (field.role == Role::status && !field.is_declared()) {
        StatusTally*& tally = tally_of_column[{record.fields.get(), i}];
        if (tally == nullptr) tally = &statuses[status_key(field, *record.fields, numbers)];
        tally->add(cell);
      } else if (field.role == Role::other && cell.kind == Cell::Kind::text && !numbers.is_fixed &&
                 !cell.is_missing()) {
        spellings[field.path].add(trim(cell.text));
      }
    }
  }
  for (const auto& [key, tally] : statuses) {
    if (tally.shows_http()) with_http_codes_.insert(key);
  }
  for (const auto& [path, tally] : spellings) {
    if (tally.shows_text(numbers.mark)) with_text_.emplace(path);
  }
}

void ColumnKinds::mark(Plan& plan, const Fields& fields) const {
  for (Column& column : plan.columns) {
    const Field& field = column.field;
    column.keeps_spelling = with_text_.contains(field.path);
    column.has_http_codes = field.role == Role::status &&
                            with_http_codes_.contains(status_key(field, fields, plan.numbers));
  }
}

}  // namespace latdb
