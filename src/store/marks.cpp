#include "src/store/marks.hpp"

#include <unistd.h>

#include <charconv>

namespace latdb {
namespace {

constexpr const char* mark_columns =
    "end_offset, n_lines, head_offset, head, records_offset, records, tail_offset, tail, "
    "opening_start, opening_end, lines_before_opening, archive_bytes, mark.log, n_samples, spread, "
    "state";
constexpr std::size_t mark_width = 16;

Value hashes_as_blob(LineHashes hashes) {
  std::string bytes;
  for (const std::uint32_t hash : hashes) {
    for (int shift = 0; shift < 32; shift += 8) bytes += static_cast<char>(hash >> shift);
  }
  return Value::blob(std::move(bytes));
}

std::vector<std::uint32_t> hashes_in_blob(const std::string& bytes) {
  std::vector<std::uint32_t> hashes(std::min(bytes.size() / 4, Landmark::most_lines));
  for (std::size_t i = 0; i < hashes.size() * 4; ++i)
    hashes[i / 4] |= std::uint32_t{static_cast<unsigned char>(bytes[i])} << i % 4 * 8;
  return hashes;
}

// Whatever uses a mark counts on this much.
bool is_usable(const LogMark& mark) {
  return !mark.is_new() && !mark.records.lines.empty() && !mark.tail.lines.empty() &&
         mark.lines >= std::ssize(mark.tail.lines) && mark.state <= LogMark::State::lost;
}

// `condition` may end in an order and a limit.
std::vector<SourceMark> select_marks(Database& database, std::string_view condition,
                                     const Parameters& parameters) {
  std::vector<SourceMark> marks;
  database.for_each(
      fmt::format("SELECT source_id, mark.id, {} FROM latdb_mark AS mark "
                  "CROSS JOIN latdb_source AS source ON source.id = source_id WHERE {}",
                  mark_columns, condition),
      parameters, [&](std::span<const Value> row) {
        LogMark mark = mark_of_row({row.begin() + 2, row.end()});
        mark.id = row[1].integer();
        if (is_usable(mark)) marks.push_back({row[0].integer(), std::move(mark)});
      });
  return marks;
}

}  // namespace

std::string origin_of(Database& database) {
  std::array<char, 256> machine{};
  gethostname(machine.data(), machine.size() - 1);
  database.execute(
      "UPDATE latdb_format SET origin = replace(?1, ':', '') || '/' || lower(hex(randomblob(6))) "
      "WHERE origin IS NULL",
      {machine.data()});
  return database.value("SELECT origin FROM latdb_format").text();
}

bool are_on_one_machine(const std::string& log, const std::string& other) {
  return !log.empty() && other.starts_with(log.substr(0, log.find('/') + 1));
}

std::optional<SourceMark> find_mark(Database& database, RunId run, std::int64_t id) {
  std::vector<SourceMark> found = select_marks(database, "mark.id = ?2 AND run_id = ?1", {run, id});
  return found.empty() ? std::nullopt : std::optional(std::move(found.front()));
}

std::vector<SourceMark> latest_marks(Database& database, RunId run, int most) {
  return select_marks(database, "run_id = ?1 ORDER BY mark.id DESC LIMIT ?2", {run, most});
}

std::vector<LogMark> marks_of(Database& database, SourceId source) {
  std::vector<LogMark> marks;
  for (SourceMark& each : select_marks(database, "source_id = ?1 ORDER BY mark.id", {source}))
    marks.push_back(std::move(each.mark));
  return marks;
}

void store_mark(Database& database, SourceId source, LogMark& mark) {
  Parameters row = row_of_mark(mark);
  row.insert(row.begin(), {mark.id, source});
  mark.id = database.insert(
      "REPLACE INTO latdb_mark VALUES (nullif(?, 0), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, "
      "?, ?)",
      row);
}

void replace_marks(Database& database, SourceId source, std::span<const LogMark> marks) {
  database.execute("DELETE FROM latdb_mark WHERE source_id = ?1", {source});
  for (LogMark mark : marks) {
    mark.id = 0;
    store_mark(database, source, mark);
  }
}

std::vector<Opening> possible_openings(Database& database, LogFile& file) {
  std::vector<Opening> openings;
  for (Value offset = -1;;) {
    offset = database.value(
        "SELECT min(records_offset) FROM latdb_mark WHERE head_offset = ?1 AND records_offset > ?2",
        {file.start(), offset});
    if (offset.is_null()) return openings;
    const auto place = static_cast<std::uint64_t>(offset.integer());
    file.seek(place);
    std::optional<std::string_view> line = file.next_line();
    if (!line && !(line = file.take_half_line())) return openings;
    openings.push_back({file.start(), place, hash_of_line(*line)});
  }
}

Rows marks_with_opening(Database& database, RunId run, const Opening& opening,
                        const std::optional<std::string>& log) {
  return database.query(
      fmt::format("SELECT mark.id, mark.log, source_id FROM latdb_mark AS mark "
                  "CROSS JOIN latdb_source AS source ON source.id = source_id WHERE run_id = ?1 "
                  "AND head_offset = ?2 AND records_offset = ?3 AND substr(records, 1, 4) = ?4 {}",
                  log ? "AND mark.log = ?5" : ""),
      {run, opening.head_offset, opening.records_offset, hashes_as_blob({&opening.line, 1}), log});
}

Parameters row_of_mark(const LogMark& mark) {
  Parameters row{mark.offset, mark.lines};
  for (const Landmark* landmark : {&mark.head, &mark.records, &mark.tail})
    row.insert(row.end(), {landmark->offset, hashes_as_blob(landmark->lines)});
  row.insert(row.end(),
             {mark.opening_start, mark.opening_end, mark.lines_before_opening, mark.archive_bytes,
              mark.log, mark.samples, hashes_as_blob(mark.spread), static_cast<int>(mark.state)});
  return row;
}

LogMark mark_of_row(Parameters row) {
  row.resize(mark_width);
  const auto offset = [&](std::size_t i) { return static_cast<std::uint64_t>(row[i].integer()); };
  const auto landmark = [&](std::size_t i) {
    return Landmark{offset(i), hashes_in_blob(row[i + 1].text())};
  };
  return {0,
          offset(0),
          row[1].integer(),
          landmark(2),
          landmark(4),
          landmark(6),
          offset(8),
          offset(9),
          row[10].integer(),
          row[11].is_null() ? std::nullopt : std::optional(offset(11)),
          row[12].text(),
          row[13].is_null() ? std::nullopt : std::optional(row[13].integer()),
          hashes_in_blob(row[14].text()),
          static_cast<LogMark::State>(row[15].integer())};
}

// Each value follows a colon: nothing for NULL, an integer's digits, or x and bytes in hexadecimal.
std::string encode_mark(const LogMark& mark) {
  std::string text = "mark";
  for (const Value& value : row_of_mark(mark)) {
    text += value.is_null() || value.is_number() ? ':' + value.to_string() : ":x";
    for (const char byte : value.text())
      text += fmt::format("{:02x}", static_cast<unsigned char>(byte));
  }
  return text;
}

std::optional<LogMark> decode_mark(std::string_view text) {
  const std::vector<std::string_view> words = split(text, ':');
  bool is_sound = words.size() == mark_width + 1;
  const auto number = [&](std::string_view digits, int base) {
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, base);
    is_sound = is_sound && end == digits.end() && error == std::errc() && value >= 0;
    return value;
  };
  Parameters row;
  for (std::size_t i = 1; is_sound && i < words.size(); ++i) {
    const bool has_bytes = words[i].starts_with('x');
    std::string bytes;
    for (std::size_t at = 1; has_bytes && at < words[i].size(); at += 2)
      bytes += static_cast<char>(number(words[i].substr(at, 2), 16));
    row.push_back(has_bytes ? Value(bytes) : words[i].empty() ? Value() : number(words[i], 10));
  }
  const LogMark mark = mark_of_row(std::move(row));
  return is_sound && is_usable(mark) ? std::optional(mark) : std::nullopt;
}

}  // namespace latdb
