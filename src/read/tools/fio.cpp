// fio's --write_lat_log: time (ms), latency (ns), direction, block size, and then perhaps offset,
// priority and issue time.
//
//   12, 104355, 1, 4096, 0
//
// Bandwidth and IOPS logs look the same. Only the name, PREFIX_clat.2.log, says what the second
// column is and which job wrote it.

#include <algorithm>
#include <array>

#include "src/read/format.hpp"
#include "src/read/tools/tool_record.hpp"
#include "src/read/tools/tool_table.hpp"

namespace latdb {
namespace {

using FioRow = std::span<const std::string_view>;

constexpr std::array<std::string_view, 4> fio_directions{"read", "write", "trim", "sync"};

struct FioLogName {
  std::string_view prefix;
  std::string_view kind;  // Empty if the name is not one of fio's.
  std::string_view job;
};

FioLogName parse_log_name(std::string_view path) {
  const std::string_view name = path.substr(path.rfind('/') + 1);
  for (const std::string_view kind : {"clat_hist", "clat", "slat", "lat", "bw", "iops"}) {
    const std::size_t at = name.rfind(fmt::format("_{}.", kind));
    if (at == std::string_view::npos) continue;
    const std::string_view rest = name.substr(at + kind.size() + 2);
    const std::string_view job = rest.substr(0, rest.find('.'));
    if (!is_digits(job) && job != "log") continue;
    return {name.substr(0, at), kind, is_digits(job) ? job : std::string_view()};
  }
  return {};
}

bool is_direction(std::string_view cell) {
  return cell.size() == 1 && cell[0] >= '0' && cell[0] <= '3';
}

bool is_fio_row(FioRow cells) {
  return cells.size() >= 4 && cells.size() <= 8 && is_digits(cells[0]) && is_digits(cells[3]) &&
         (is_direction(cells[2]) || (cells.size() > 5 && is_direction(cells[3])));
}

// With log_window_value=both, a window's maximum, or 0, stands before the direction. Without it,
// the fourth column is a block size, which looks like a direction only as the 0 of a window or a
// sync, and a window has no offset.
bool has_maximum_column(const Input& input, char delimiter) {
  RowSplitter splitter(delimiter);
  bool is_shifted = false;
  for (const std::string_view line : opening_lines(input, 1000)) {
    splitter.split(line);
    const FioRow cells = splitter.cells();
    if (!is_fio_row(cells)) continue;
    if (cells.size() <= 5 || !is_direction(cells[3])) return false;
    is_shifted = is_shifted || !is_direction(cells[2]) || cells[3] != "0" ||
                 (cells[4] != "0" && cells[2] != "3");
  }
  return is_shifted;
}

// Under another name it takes fio's very spacing, a rising clock and whole sectors.
bool has_fio_content(const Input& input) {
  const std::vector<std::string_view> lines = opening_lines(input, 200);
  RowSplitter splitter(',');
  const bool has_maximum = has_maximum_column(input, ',');
  std::int64_t clock = 0;
  const auto rows = std::count_if(lines.begin(), lines.end(), [&](std::string_view line) {
    splitter.split(line);
    const FioRow cells = splitter.cells();
    if (!is_fio_row(cells) || line.find(", ") != cells[0].size()) return false;
    const std::int64_t time = parse_digits(cells[0]).value_or(0);
    return std::exchange(clock, time) <= time &&
           parse_digits(cells[has_maximum ? 4 : 3]).value_or(1) % 512 == 0;
  });
  return rows > 0 && rows * 10 >= std::ssize(lines) * 8;
}

// fio writes none, so it makes the file a table of the user's own.
bool is_fio_sized_header(FioRow cells) {
  return std::count_if(cells.begin(), cells.end(), [](std::string_view cell) {
           return !cell.empty() && is_letter(cell[0]);
         }) >= 4;
}

bool is_fio(const Input& input, const ReadOptions&) {
  const std::string_view kind = parse_log_name(input.name()).kind;
  const bool fits = kind.empty() ? has_fio_content(input)
                                 : kind == "clat_hist" || find_headerless_rows(input, is_fio_row);
  return fits && !find_headerless_rows(input, is_fio_sized_header);
}

class FioReader {
 public:
  explicit FioReader(Reading& reading)
      : reading_(reading),
        name_(parse_log_name(reading.input.name())),
        kind_(name_.kind.empty() ? "lat" : name_.kind),
        delimiter_(find_headerless_rows(reading.input, is_fio_row)
                       .value_or(TableHeader{',', {}})
                       .delimiter),
        has_maximum_(has_maximum_column(reading.input, delimiter_)),
        record_(reading, std::string(kind_), delimiter_) {}

  void read() {
    if (is_one_of(kind_, {"bw", "iops", "clat_hist"})) {
      throw Error(
          "{}: no samples: by its name this is fio's {} log. Latencies are in the _lat, _clat and "
          "_slat logs of --write_lat_log=PREFIX",
          reading_.input.name(),
          kind_ == "bw"     ? "bandwidth"
          : kind_ == "iops" ? "IOPS"
                            : "histogram");
    }
    RowReader rows(reading_.input, delimiter_);
    std::size_t width = 0;
    while (rows.next()) {
      FioRow cells = rows.cells();
      while (!cells.empty() && cells.back().empty()) cells = cells.first(cells.size() - 1);
      const Position position = rows.position();
      if (cells.empty()) continue;
      if (position.unterminated && cells.size() < width) {
        reading_.skip_cut_short(position.line);
      } else if (is_fio_row(cells) && (has_maximum_ ? cells.size() > 5 && is_direction(cells[3])
                                                    : is_direction(cells[2]))) {
        width = cells.size();
        add(cells, position.line);
      } else if (is_digits(cells[0])) {
        reading_.reject(position.line, "expected a time, a latency, a direction and a block size");
      } else {
        reading_.skip(position.line);
      }
    }
    describe_series();
    record_.finish();
  }

 private:
  void add(FioRow cells, std::int64_t line) {
    const FioRow rest = cells.subspan(has_maximum_ ? 3 : 2);
    const Unit unit = reading_.options.unit.value_or(Unit::ns);  // Before fio 3 it was us.
    check_values(cells[1], rest[1] == "0" && rest[0] != "3");
    record_.start(line);
    record_.name("direction", fio_directions[static_cast<std::size_t>(rest[0][0] - '0')]);
    record_.label("log", string_cell(kind_));
    record_.label("job", string_cell(name_.job));
    record_.offer("prefix", name_.prefix);
    record_.time(kind_, text_cell(cells[1]), unit);
    if (has_maximum_ && cells[2] != "0") record_.time("max", text_cell(cells[2]), unit);
    // With log_unix_epoch the clock starts in 1970, and otherwise with the job.
    if (parse_digits(cells[0]) > 1'000'000'000'000) {
      record_.date("time_ms", text_cell(cells[0]), Unit::ms);
    } else {
      record_.detail("time_ms", text_cell(cells[0]));
    }
    record_.detail("block_size", text_cell(rest[1]));
    // A fifth column alone is the priority, or in older versions the offset.
    if (rest.size() == 3 && rest[2] != "0") record_.detail("column5", text_cell(rest[2]));
    if (rest.size() > 3) {
      record_.detail("offset", text_cell(rest[2]));
      record_.detail("priority", text_cell(rest[3]));
    }
    record_.add();
  }

  // Logs of rates have the value 1 for each I/O, or else are mostly written by the window.
  void check_values(std::string_view value, bool is_window) {
    if (name_.kind.empty() && reading_.options.from.empty() && (is_window || value == "1")) {
      throw Error(
          "{}: this is one of fio's logs, but its name does not say whether it holds latencies, "
          "bandwidth or IOPS. If it holds latencies, pass --from fio",
          reading_.input.name());
    }
    if (is_window && !std::exchange(has_windows_, true)) {
      reading_.note_means("a log_avg_msec window (or its maximum, with log_max_value)");
    }
  }

  void describe_series() {
    if (name_.kind.empty()) {
      return reading_.note(
          "the name is not PREFIX_lat.N.log, so this is taken for total latency, of no known job; "
          "a clat, slat or bandwidth log would look the same");
    }
    reading_.receipt.context["prefix"] = name_.prefix;
    const ReadOptions& options = reading_.options;
    if (is_one_of(name_.job, {"", "1"}) && options.name.empty() && options.name_field.empty() &&
        options.labels.empty()) {
      reading_.note(
          "jobs are told apart by number; to keep separate fio commands apart in one run, pass "
          "--name or --label prefix");
    }
  }

  Reading& reading_;
  FioLogName name_;
  std::string_view kind_;
  char delimiter_;
  bool has_maximum_;
  ToolRecord record_;
  bool has_windows_ = false;
};

}  // namespace

extern const Format fio_format{"fio", "fio's latency logs", is_fio,
                               [](Reading& reading) { FioReader(reading).read(); }};

}  // namespace latdb
