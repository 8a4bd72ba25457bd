#include "src/store/marks.hpp"

namespace latdb {
namespace {

constexpr const char* mark_columns =
    "end_offset, n_lines, head_offset, head, records_offset, records, tail_offset, tail, "
    "opening_start, opening_end, lines_before_opening, archive_bytes";

const std::string& insert_mark() {
  static const std::string sql = fmt::format(
      "REPLACE INTO latdb_mark (id, source_id, {}) "
      "VALUES (nullif(?, 0), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
      mark_columns);
  return sql;
}

Value hashes_as_blob(const Landmark& landmark) {
  std::string bytes;
  for (const std::uint32_t hash : landmark.lines) {
    for (int shift = 0; shift < 32; shift += 8) bytes += static_cast<char>(hash >> shift);
  }
  return Value::blob(std::move(bytes));
}

SourceMark mark_of(const Row& row) {
  const auto offset = [&](const std::string& column) {
    return static_cast<std::uint64_t>(row[column].integer());
  };
  const auto landmark = [&](const std::string& column) {
    const std::string& bytes = row[column].text();
    Landmark read{offset(column + "_offset"),
                  std::vector<std::uint32_t>(std::min(bytes.size() / 4, Landmark::most_lines))};
    for (std::size_t i = 0; i < read.lines.size() * 4; ++i)
      read.lines[i / 4] |= std::uint32_t{static_cast<unsigned char>(bytes[i])} << i % 4 * 8;
    return read;
  };
  return {row["source_id"].integer(),
          {row["id"].integer(), offset("end_offset"), row["n_lines"].integer(), landmark("head"),
           landmark("records"), landmark("tail"), offset("opening_start"), offset("opening_end"),
           row["lines_before_opening"].integer(),
           row["archive_bytes"].is_null() ? std::nullopt : std::optional(offset("archive_bytes"))}};
}

// Up to `most` of the run's, from the id `last` down.
Rows marks_from(Database& database, RunId run, std::int64_t last, int most) {
  return database.query(
      "SELECT mark.* FROM latdb_mark AS mark CROSS JOIN latdb_source AS source "
      "ON source.id = source_id WHERE mark.id <= ?2 AND run_id = ?1 ORDER BY mark.id DESC LIMIT ?3",
      {run, last, most});
}

}  // namespace

void for_each_mark(Database& database, RunId run, const std::function<bool(SourceMark&)>& use) {
  for (std::int64_t last = INT64_MAX;;) {
    const Rows rows = marks_from(database, run, last, 8);
    if (rows.empty()) return;
    for (const Row& row : rows) {
      SourceMark found = mark_of(row);
      last = found.mark.id - 1;
      if (!use(found)) return;
    }
  }
}

std::optional<SourceMark> find_mark(Database& database, RunId run, std::int64_t id) {
  for (const Row& row : marks_from(database, run, id, 1)) {
    if (row["id"].integer() == id) return mark_of(row);
  }
  return std::nullopt;
}

void store_mark(Database& database, SourceId source, LogMark& mark) {
  mark.id = database.insert(
      insert_mark(), {mark.id, source, mark.offset, mark.lines, mark.head.offset,
                      hashes_as_blob(mark.head), mark.records.offset, hashes_as_blob(mark.records),
                      mark.tail.offset, hashes_as_blob(mark.tail), mark.opening_start,
                      mark.opening_end, mark.lines_before_opening, mark.archive_bytes});
}

std::vector<Parameters> mark_rows(Database& database, SourceId source) {
  static const std::string sql =
      fmt::format("SELECT {} FROM latdb_mark WHERE source_id = ?1 ORDER BY id", mark_columns);
  std::vector<Parameters> rows;
  database.for_each(sql, {source},
                    [&](std::span<const Value> row) { rows.emplace_back(row.begin(), row.end()); });
  return rows;
}

void store_mark_rows(Database& database, SourceId source, std::span<const Parameters> rows) {
  for (Parameters row : rows) {
    row.insert(row.begin(), {0, source});
    database.execute(insert_mark(), row);
  }
}

SourceState SourceState::of(Database& database, SourceId source) {
  const Row row =
      database.query("SELECT fingerprint, size FROM latdb_source WHERE id = ?1", {source})
          .rows.at(0);
  return {row["fingerprint"].text(), row["size"], mark_rows(database, source)};
}

std::uint64_t SourceState::progress() const {
  std::int64_t bytes = marks.empty() ? size.integer() : 0;
  for (const Parameters& mark : marks) bytes += mark.at(0).integer();
  return static_cast<std::uint64_t>(bytes);
}

std::set<std::string> SourceState::first_records() const {
  constexpr std::size_t lines = 8;
  constexpr std::size_t width = sizeof(std::uint32_t);
  std::set<std::string> openings;
  for (const Parameters& mark : marks) {
    const std::string hashes = mark.at(5).text().substr(0, lines * width);
    std::set<std::string> distinct;
    for (std::size_t i = 0; i < hashes.size(); i += width) distinct.insert(hashes.substr(i, width));
    if (distinct.size() == lines) openings.insert(hashes);
  }
  return openings;
}

SourceState::Relation SourceState::relation_to(const SourceState& other) const {
  if (fingerprint == other.fingerprint) return Relation::same;
  // An export of some samples shares the start of the fingerprint too.
  const auto may_grow = [](const SourceState& state) {
    return !state.marks.empty() || state.fingerprint == state.kin();
  };
  // Two logs may have had the same first line when each was first read.
  const auto first_lines = [](const SourceState& state) {
    return state.marks.empty() ? "" : state.marks[0].at(3).text() + state.marks[0].at(5).text();
  };
  const std::string mine = first_lines(*this);
  const std::string theirs = first_lines(other);
  if (kin() != other.kin() || !may_grow(*this) || !may_grow(other) ||
      !(mine.starts_with(theirs) || theirs.starts_with(mine)))
    return Relation::unrelated;
  return progress() == other.progress()  ? Relation::same
         : progress() < other.progress() ? Relation::earlier
                                         : Relation::later;
}

KnownFiles whole_files_of(Database& database, RunId run) {
  KnownFiles files;
  database.for_each(
      "SELECT id, fingerprint, size FROM latdb_source WHERE run_id = ?1 AND race IS NULL", {run},
      [&](std::span<const Value> row) {
        files.add(row[0].integer(), row[1].text(),
                  row[2].is_null() ? std::nullopt
                                   : std::optional(static_cast<std::uint64_t>(row[2].integer())));
      });
  return files;
}

}  // namespace latdb
