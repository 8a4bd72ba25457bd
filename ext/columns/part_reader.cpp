#include "ext/columns/part_reader.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "ext/base/error.hpp"
#include "ext/columns/extra.hpp"

namespace latdb {
namespace {

using Record = Tables::Record;

bool needs_extra(const ColumnChoice& choice) { return choice.has_text || choice.fields; }

// The id, and then the chosen columns. The first segment that can hold an id of the portion is the
// last that starts at or before it.
std::string row_query(const ColumnChoice& choice) {
  std::string sql = "SELECT id";
  for (std::size_t column = 0; column < sample_column_names.size(); ++column) {
    if (choice.numbers[column]) (sql += ", ") += sample_column_names[column];
  }
  if (needs_extra(choice)) sql += ", extra";
  return sql +
         " FROM latdb_segment CROSS JOIN latdb_sample ON id BETWEEN max(first_id, ?2) AND "
         "min(last_id, ?3) WHERE part_id = ?1 AND first_id BETWEEN coalesce((SELECT max(first_id) "
         "FROM latdb_segment WHERE part_id = ?1 AND first_id <= ?2), ?2) AND ?3 ORDER BY first_id";
}

void add_row(Columns& samples, const Record& row, const ColumnChoice& choice) {
  int index = 0;
  const std::size_t place = samples.row_count++;
  samples.ids.push_back(row.integer(index));
  const auto refuse = [&](std::string_view column) {
    throw Error("the sample with id {} has an unusable {}; latdb check says more",
                samples.ids.back(), column);
  };
  for (std::size_t column = 0; column < sample_column_names.size(); ++column) {
    if (!choice.numbers[column]) continue;
    ++index;
    const bool is_failed = static_cast<SampleColumn>(column) == SampleColumn::failed;
    const Value::Type type = row.type(index);
    if (type == Value::Type::null && !is_failed) continue;
    const Number value = type == Value::Type::integer ? Number::integer(row.integer(index))
                         : type == Value::Type::real  ? Number::real(row.real(index))
                                                      : Number::real(HUGE_VAL);
    if (is_failed ? !value.is_integer() || (value.bits() & ~1) != 0 : std::isinf(value.as_real())) {
      refuse(sample_column_names[column]);
    }
    if (!is_failed || value.bits() != 0) samples.numbers[column].extend_to(place, value);
  }
  const Value::Type type = needs_extra(choice) ? row.type(++index) : Value::Type::null;
  if (type == Value::Type::null) return;
  const std::string_view extra = row.text(index);
  if (type != Value::Type::text || extra.empty()) refuse("extra");
  samples.extra.pad_to(place);
  samples.extra.push(extra);
}

}  // namespace

PartReader::PartReader(Tables& tables) : tables_(tables) {
  // Formats 2 and 3 brought these tables.
  tables_.for_each(
      "SELECT name = 'latdb_block' FROM sqlite_schema "
      "WHERE name IN ('latdb_block', 'latdb_acceptance') AND type = 'table'",
      {},
      [&](const Record& row) { (row.integer(0) != 0 ? has_blocks_ : has_whole_caches_) = true; });
}

std::vector<Portion> PartReader::every_portion(std::int64_t part) {
  std::vector<Portion> all;
  std::int64_t next_id = INT64_MIN;
  const auto add_block = [&](const Record& row) {
    StoredBlock block{row.integer(1), row.integer(2), row.integer(3),
                      row.integer(4) != 0 ? BlockUse::packed : BlockUse::cache};
    if ((block.n_dated = row.integer(5)) > 0) {
      block.min_ts = row.real(6);
      block.max_ts = row.real(7);
    }
    if (block.first_id > next_id) all.push_back({part, next_id, block.first_id - 1});
    all.push_back({part, block.first_id, block.last_id, row.integer(0), block});
    next_id = std::min(block.last_id, INT64_MAX - 1) + 1;
  };
  if (has_blocks_) {
    static const std::string sql =
        "SELECT id, first_id, last_id, n_samples, packed, n_dated, min_ts, max_ts "
        "FROM latdb_block WHERE part_id = ?1 AND (packed OR ?2) ORDER BY first_id";
    tables_.for_each(sql, {part, has_whole_caches_}, add_block);
  }
  all.push_back({part, next_id, INT64_MAX});
  return all;
}

// Looking between every two blocks would take longer than a narrow selection itself.
std::vector<Portion> PartReader::portions(std::int64_t part) {
  std::vector<Portion> all = every_portion(part);
  std::int64_t in_blocks = 0;
  for (const Portion& portion : all) in_blocks += portion.block.size;
  if (in_blocks == 0) return all;
  static const std::string count =
      "SELECT sum(n_samples) FROM latdb_distribution WHERE part_id = ?1";
  tables_.for_each(count, {part}, [&](const Record& row) {
    if (row.integer(0) == in_blocks) std::erase_if(all, std::not_fn(&Portion::is_block));
  });
  return all;
}

Portion PartReader::opening(std::int64_t part) {
  constexpr std::int64_t enough_rows = 1000;
  const std::vector<Portion> all = portions(part);
  const auto block = std::ranges::find_if(all, &Portion::is_block);
  if (block != all.end()) return *block;
  Portion rows = all.front();
  tables_.for_each("SELECT min(first_id) FROM latdb_segment WHERE part_id = ?1", {part},
                   [&](const Record& row) { rows.last_id = row.integer(0) + enough_rows; });
  return rows;
}

TimeRange PartReader::time_range(std::int64_t part) {
  TimeRange range;
  for (const Portion& portion : portions(part)) {
    range.add(TimeRange{portion.block.min_ts.value_or(HUGE_VAL),
                        portion.block.max_ts.value_or(-HUGE_VAL)});
    if (portion.is_block()) continue;
    read_rows(
        portion, [&](const Columns& samples) { range.add(samples[SampleColumn::ts]); },
        ColumnChoice::of({SampleColumn::ts}));
  }
  return range;
}

StoredBlock PartReader::stored_block(const Portion& portion) {
  StoredBlock block = portion.block;
  static const std::string sql = "SELECT ids, data FROM latdb_block WHERE id = ?1";
  tables_.for_each(sql, {portion.block_id}, [&](const Record& row) {
    block.ids = row.text(0);
    block.data = row.text(1);
  });
  return block;
}

void PartReader::read_rows(const Portion& portion, const std::function<void(Columns)>& use,
                           const ColumnChoice& choice) {
  Columns samples;
  const auto hand_over = [&] {
    samples.pad();
    use(std::exchange(samples, {}));
  };
  tables_.for_each(row_query(choice), {portion.part, portion.first_id, portion.last_id},
                   [&](const Record& row) {
                     add_row(samples, row, choice);
                     if (samples.fills_block()) hand_over();
                   });
  if (samples.size() > 0) hand_over();
}

void PartReader::fetch(const Portion& portion, const ColumnChoice& choice,
                       const std::function<void(Decode, std::int64_t)>& use) {
  if (portion.is_packed() || (portion.is_block() && !choice.has_text)) {
    const auto block = std::make_shared<const StoredBlock>(stored_block(portion));
    return use([block, choice] { return decode_block(*block, choice); }, portion.block.size);
  }
  const auto use_rows = [&](Columns rows) {
    const std::int64_t samples = rows.total();
    use(
        [rows = std::move(rows), is_wanted = choice.fields]() mutable {
          if (is_wanted) cut_stored_extra(rows, is_wanted);
          return std::move(rows);
        },
        samples);
  };
  read_rows(portion, use_rows, choice);
}

void PartReader::read(const Portion& portion, const ColumnChoice& choice,
                      const std::function<void(Columns)>& use) {
  fetch(portion, choice, [&](const Decode& decode, std::int64_t) { use(decode()); });
}

}  // namespace latdb
