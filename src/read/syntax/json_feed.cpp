#include "src/read/syntax/json_feed.hpp"

#include <algorithm>

#include "ext/base/limits.hpp"
#include "src/read/sniff/latency_choice.hpp"

namespace latdb {

void JsonColumns::add(std::string_view path, simdjson::dom::array array, std::string_view text) {
  columns_.push_back({std::string(path), array.begin(), array.end(), JsonTexts(text)});
}

bool JsonColumns::has(std::string_view path) const {
  return std::ranges::count(columns_, path, &Column::path) > 0;
}

void JsonColumns::append_row(JsonRecord& record) {
  for (Column& column : columns_) {
    if (column.next == column.end) continue;
    record.append(column.path, record.cell_of(*column.next, column.texts.next_element()));
    ++column.next;
  }
}

std::size_t length_of(simdjson::dom::array array) {
  std::size_t length = 0;
  for ([[maybe_unused]] const Json element : array) ++length;
  return length;
}

void JsonFeed::add(const JsonRecord& record, std::int64_t line) {
  const auto* const value = arrays_.find_value(record);
  value != nullptr ? spread(record, value->first, length_of(value->second), line)
                   : add(record.paths(), record.cells(), line);
}

void JsonFeed::add(std::span<const std::string_view> paths, std::span<const Cell> cells,
                   std::int64_t line) {
  if (outer.size() > 0) {
    paths_.assign(paths.begin(), paths.end());
    cells_.assign(cells.begin(), cells.end());
    outer.complete(paths_, cells_);
    paths = paths_;
    cells = cells_;
  }
  mapper.set_fields(paths);
  mapper.add(cells, {{line, false}});
}

// Working out a field for every record would be slow.
const Field& ValueArrays::field_at(std::string_view path) {
  path = path.substr(0, limits::field_name_bytes);
  if (const auto known = fields_.find(path); known != fields_.end()) return known->second;
  if (fields_.size() > limits::fields_per_record) fields_.clear();
  return fields_.emplace(path, Field(path)).first->second;
}

// Without --value, an array must have a plain name for a latency, and be the record's only field
// with one.
bool ValueArrays::is_value(const JsonRecord& record, std::size_t index) {
  if (!options_.value.empty())
    return options_.calls(field_at(record.paths()[index]), options_.value);
  const auto is_plain = [&](std::size_t i) {
    const Field& field = field_at(record.paths()[i]);
    return field.role == Role::latency && could_be_latency(field, record.cells()[i]);
  };
  if (!is_plain(index)) return false;
  for (std::size_t i = 0; i < record.paths().size(); ++i) {
    if (i != index && is_plain(i)) return false;
  }
  return true;
}

const std::pair<std::size_t, simdjson::dom::array>* ValueArrays::find_value(
    const JsonRecord& record) {
  for (const auto& array : record.arrays()) {
    if (is_value(record, array.first)) return &array;
  }
  return nullptr;
}

void JsonFeed::spread(const JsonRecord& record, std::size_t value, std::size_t length,
                      std::int64_t line) {
  const std::string name = arrays_.field_at(record.paths()[value]).name;
  JsonColumns columns;
  std::vector<bool> is_array(record.paths().size());
  for (const auto& [index, array] : record.arrays()) {
    is_array[index] = true;
    const Field& field = arrays_.field_at(record.paths()[index]);
    if (const std::size_t own_length = length_of(array); own_length == length) {
      columns.add(record.paths()[index], array, record.cells()[index].text);
    } else if (own_length > 0 && outer.describes_samples(field)) {
      return reading_.reject(
          line, fmt::format("{} has {}, and {} has {}", name,
                            counted(static_cast<std::int64_t>(length), "element"), field.name,
                            own_length));
    } else if (own_length > 0 && reading_.options.keeps(field)) {
      reading_.note_of(field.name,
                       fmt::format("these arrays are not as long as {}, and were not read", name));
    }
  }
  cells_repeated_ += length * record.paths().size();
  if (cells_repeated_ > limits::free_expansion_bytes &&
      cells_repeated_ / limits::extra_ratio > reading_.input.text_bytes()) {
    reading_.input.fail(line, fmt::format("repeated for each element of {}, the other fields pass "
                                          "the limit of {} times the size of the file",
                                          name, limits::extra_ratio));
  }
  for (std::size_t element = 0; element < length; ++element) {
    row_.clear();
    for (std::size_t i = 0; i < is_array.size(); ++i) {
      if (!is_array[i]) row_.append(record.paths()[i], record.cells()[i]);
    }
    columns.append_row(row_);
    add(row_.paths(), row_.cells(), line);
  }
}

}  // namespace latdb
