#include "src/read/map/cell_reader.hpp"

#include <map>

namespace latdb {
namespace {

std::optional<std::int64_t> integer_in(const std::optional<Number>& number) {
  if (!number) return std::nullopt;
  const Number narrow = number->is_integer() ? *number : Number::narrowest(number->as_real());
  return narrow.is_integer() ? std::optional(narrow.as_integer()) : std::nullopt;
}

std::optional<Unit> wall_unit(const Layout& layout, std::span<const Cell> cells) {
  return layout.unit_column ? parse_unit(cells[*layout.unit_column].text) : layout.wall_unit;
}

}  // namespace

CellReader::CellReader(Reading& reading, char delimiter)
    : given_unit_(reading.options.unit),
      wants_details_(reading.sink.wants_details()),
      numbers_(reading, delimiter),
      dates_(reading) {}

void CellReader::observe_styles(const Survey& survey, const Field& value) {
  std::vector<std::string_view> measurements;
  std::vector<std::string_view> whole_numbers;
  std::map<std::string_view, std::vector<std::string_view>> others;
  for (const Survey::Record& record : survey.records()) {
    for (std::size_t i = 0; i < record.cells.size(); ++i) {
      const Field& field = (*record.fields)[i];
      const Cell& cell = record.cells[i];
      if (field.stem == value.stem) {
        measurements.push_back(trim(cell.text));
      } else if (field.role == Role::seq_len) {
        whole_numbers.push_back(cell.text);
      } else if (field.role == Role::timestamp || field.role == Role::time) {
        dates_.observe(cell);
      } else if (cell.kind == Cell::Kind::text) {
        others[field.name].push_back(cell.text);
      }
    }
  }
  for (const auto& [name, column] : others) numbers_.observe_other(column);
  numbers_.observe_whole_numbers(whole_numbers);
  numbers_.observe_measurements(measurements);
}

// Returns what is wrong with the cell, if anything.
inline std::string_view CellReader::read_time(const Cell& cell, std::optional<Unit> unit,
                                              std::optional<Number>& time) {
  if (numbers_.points_are_decimal() || cell.kind == Cell::Kind::number)
    time = cell.as_duration(unit);
  if (!time) return read_respelled_time(cell, unit, time);
  return time->as_real() < 0 ? "is negative" : std::string_view();
}

std::string_view CellReader::read_respelled_time(const Cell& cell, std::optional<Unit> unit,
                                                 std::optional<Number>& time) {
  if (cell.is_missing()) return {};
  Cell plain = cell;
  if (cell.kind != Cell::Kind::number) {
    plain.text = numbers_.measured(cell.text, line_).value_or("");
    if (plain.text.empty() && spells_quantity(cell.text)) {
      return "does not have the file's decimal mark";
    }
  }
  time = plain.as_duration(unit);
  if (time) return time->as_real() < 0 ? "is negative" : std::string_view();
  return !unit && plain.as_number() ? no_unit : "is not a number or a duration";
}

std::optional<Number> CellReader::read_number(const Cell& cell) {
  if (cell.kind == Cell::Kind::number) return cell.number;
  const std::optional<std::string_view> plain = numbers_.measured(cell.text, line_);
  return plain ? parse_number(*plain) : std::nullopt;
}

std::optional<CellReader::BadCell> CellReader::read(const Layout& layout,
                                                    std::span<const Cell> cells,
                                                    std::int64_t line) {
  line_ = line;
  // A copy compiles to a few moves, where `= {}` becomes a slow string instruction.
  static constinit Sample blank;
  sample_ = blank;
  key_ = {};
  extra_.clear();
  if (!labels_.empty()) labels_.clear();
  std::optional<BadCell> bad;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const Cell& cell = cells[i];
    const Field& field = (*layout.fields)[i];
    std::string_view problem;
    bool is_extra = false;  // A cell that does not fit its column is kept all the same.
    using Use = Layout::Use;
    switch (layout.uses[i]) {
      case Use::wall:
        problem = read_time(cell, wall_unit(layout, cells), sample_.wall_us);
        break;
      case Use::kernel:
        problem = read_time(cell, field.unit ? field.unit : given_unit_, sample_.kernel_us);
        is_extra = !problem.empty() && (!field.unit || problem == no_unit);
        if (is_extra) sample_.kernel_us.reset(), problem = {};
        break;
      case Use::seq_len:
        key_.seq_len = whole_number(cell);
        if (!key_.seq_len) key_.seq_len = integer_in(read_number(cell));
        if (!key_.seq_len && !cell.is_missing()) problem = "is not a whole number";
        break;
      case Use::sample_id:
        sample_.sample_id = whole_number(cell);
        if (!sample_.sample_id)
          sample_.sample_id = integer_in(numbers_.incidental(cell).as_number());
        is_extra = !sample_.sample_id;
        break;
      case Use::name:
        if (cell.kind == Cell::Kind::number) {
          key_.name = name_ = cell.as_text();
        } else if (!cell.text.empty() && (cell.kind != Cell::Kind::json || cell.text != "null")) {
          key_.name = cell.kind == Cell::Kind::string ? trim(cell.text) : cell.text;
        }
        break;
      case Use::label:
        if (cell.kind == Cell::Kind::number ||
            (!cell.text.empty() && (cell.kind != Cell::Kind::json || cell.text != "null"))) {
          labels_[field.name] = numbers_.incidental(cell).as_text();
        }
        sample_.failed |= field.role >= Role::failed && marks_failure(field.role, cell);
        break;
      case Use::timestamp:
        if (!wants_details_) break;
        sample_.ts =
            dates_.read(field, numbers_.incidental(cell),
                        layout.clock_column ? &cells[*layout.clock_column] : nullptr, line_);
        is_extra = !sample_.ts;
        break;
      case Use::mem_read:
      case Use::mem_write: {
        auto& amount = layout.uses[i] == Use::mem_read ? sample_.mem_read : sample_.mem_write;
        amount = read_number(cell);
        if (!amount && !cell.is_missing()) problem = "is not a number";
        break;
      }
      case Use::outcome:
        sample_.failed |= marks_failure(field.role, cell);
        is_extra = field.role != Role::failed;
        break;
      case Use::unit:
        break;
      case Use::extra:
        is_extra = true;
        break;
    }
    if (is_extra && wants_details_) extra_.add(field.path, numbers_.incidental(cell));
    if (!problem.empty() && !bad) bad = BadCell{i, problem};
  }
  sample_.extra = extra_.finish();
  if (!labels_.empty()) key_.labels = labels_json_ = json_object(labels_);
  return bad;
}

}  // namespace latdb
