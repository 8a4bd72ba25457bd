// Labeled tab-separated values, as ltsv.org defines them:
//
//   time:[01/Mar/2026:09:30:00 +0900]<tab>uri:/a<tab>reqtime:0.012

#include <algorithm>

#include "src/read/format.hpp"
#include "src/read/map/mapper.hpp"

namespace latdb {
namespace {

bool is_ltsv_label(std::string_view label) {
  return !label.empty() && !is_digit(label.front()) && std::ranges::all_of(label, [](char c) {
    return is_letter(c) || is_digit(c) || c == '_' || c == '.' || c == '-';
  });
}

// Returns whether `line` is two or more labeled values and nothing else.
bool split_ltsv(std::string_view line, ScannedRecord& record) {
  record.paths.clear();
  record.cells.clear();
  for (line = trim(line); !line.empty();) {
    const std::string_view item = line.substr(0, line.find('\t'));
    line.remove_prefix(std::min(item.size() + 1, line.size()));
    if (item.empty()) continue;
    const std::string_view label = item.substr(0, item.find(':'));
    if (label.size() == item.size() || !is_ltsv_label(label)) return false;
    std::string_view value = trim(item.substr(label.size() + 1));
    if (label == "time" && value.starts_with('[') && value.ends_with(']'))
      value = value.substr(1, value.size() - 2);
    record.paths.push_back(label);
    record.cells.push_back(text_cell(value));
  }
  return record.paths.size() > 1;
}

class LtsvScanner final : public RecordScanner {
 public:
  bool scan(std::string_view& text, ScannedRecord& record) override {
    return split_ltsv(take_line(text), record);
  }
};

bool is_ltsv(const Input& input, const ReadOptions&) {
  const std::vector<std::string_view> lines = opening_lines(input, 200);
  ScannedRecord record;
  const auto records =
      std::ranges::count_if(lines, [&](std::string_view line) { return split_ltsv(line, record); });
  return records > 0 && records * 2 >= std::ssize(lines);
}

void read_ltsv(Reading& reading) {
  LineReader lines(reading.input);
  Mapper mapper(reading);
  mapper.read_ahead([] { return std::make_unique<LtsvScanner>(); });
  ScannedRecord record;
  for (; const std::optional<std::string_view> line = lines.next();
       lines.count_lines(mapper.add_parsed_lines())) {
    const Position position = lines.position();
    if (trim(*line).empty()) continue;
    if (split_ltsv(*line, record)) {
      mapper.set_fields(record.paths);
      mapper.add(record.cells, {position});
    } else if (record.paths.size() < 2) {
      reading.skip(position.line);
    } else if (position.unterminated) {
      reading.skip_cut_short(position.line);
    } else {
      reading.reject(position.line, fmt::format("the value after {} has no label",
                                                in_quotes(record.paths.back())));
    }
  }
  mapper.finish();
}

}  // namespace

extern const Format ltsv_format{"ltsv", "Lines of label:value between tabs", is_ltsv, read_ltsv};

}  // namespace latdb
