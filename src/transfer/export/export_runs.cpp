#include "src/transfer/export/export_runs.hpp"

#include <fmt/format.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>

#include "ext/columns/part_reader.hpp"
#include "src/store/marks.hpp"

namespace latdb {
namespace {

void mark_real_columns(Database& database, const std::string& run, ExportWriter& writer) {
  constexpr std::array columns{exported::ts, exported::wall_us, exported::kernel_us,
                               exported::mem_read, exported::mem_write};
  // Each pass stops at the first row with a real in a column that has shown none so far.
  std::vector<exported::Column> left(columns.begin(), columns.end());
  while (!left.empty()) {
    std::string first_real = "CASE";
    for (std::size_t i = 0; i < left.size(); ++i) {
      first_real += fmt::format(" WHEN {0} NOT NULL AND typeof({0}) = 'real' THEN {1}",
                                exported::column_names[left[i]], i);
    }
    const Value found = database.value(
        fmt::format("SELECT {} END AS i FROM samples WHERE run = ?1 AND i NOT NULL LIMIT 1",
                    first_real),
        {run});
    if (found.is_null()) return;
    writer.show_as_real(left[static_cast<std::size_t>(found.integer())]);
    left.erase(left.begin() + found.integer());
  }
}

struct Choice {
  std::int64_t samples = 0;
  std::uint64_t hash = 0;  // Of which they are.
};

Choice choice_among(const Rows& parts, const ChosenSamples& chosen, std::string_view fingerprint) {
  Choice choice{0, XXH3_64bits(fingerprint.data(), fingerprint.size())};
  for (const Row& part : parts) {
    const auto marks = chosen.find(part["id"].integer());
    std::string bytes;
    if (marks != chosen.end()) bytes.assign(marks->second.begin(), marks->second.end());
    choice.samples += std::ranges::count(bytes, '\1');
    choice.hash = XXH3_64bits_withSeed(bytes.data(), bytes.size(), choice.hash + 1);
  }
  return choice;
}

void set_sample(ExportWriter& writer, const Columns& rows, std::size_t row) {
  constexpr std::array by_sample_column{exported::wall_us,   exported::kernel_us,
                                        exported::sample_id, exported::ts,
                                        exported::mem_read,  exported::mem_write};
  for (std::size_t column = 0; column < by_sample_column.size(); ++column)
    writer.set(by_sample_column[column], rows.numbers[column].find(row));
  writer.set(exported::failed, rows[SampleColumn::failed].has(row));
  writer.set(exported::extra, rows.extra[row].empty() ? Value() : Value(rows.extra[row]));
}

// Returns the number of samples.
std::int64_t export_source(Database& database, const Row& source,
                           const std::optional<ChosenSamples>& chosen, ExportWriter& writer) {
  const Rows parts = parts_of(database, source["id"].integer());
  const std::int64_t all = count_samples(database, source["id"].integer());
  const std::string& fingerprint = source["fingerprint"].text();
  const Choice choice = chosen ? choice_among(parts, *chosen, fingerprint) : Choice{all};
  const std::int64_t samples = choice.samples;
  const bool is_whole = samples == all;

  writer.set(exported::source, source["name"]);
  for (const auto column : {exported::created_at, exported::tags}) {
    writer.set(column, source[exported::column_names[column]]);
  }
  // A part of a file must not pass for the whole, which would then be skipped as already stored.
  writer.set(exported::fingerprint,
             is_whole ? fingerprint
                      : fmt::format("{}-{:016x}", fingerprint.substr(0, fingerprint.find('-')),
                                    choice.hash));
  writer.set(
      exported::origin,
      database.value(
          "SELECT json_patch(json_object('format', format, 'value_field', value_field, "
          "    'context', json(context), 'samples', ?2, 'plan', json(plan), "
          "    'unknown_statuses', json(unknown_statuses)), "
          "  json_object('race', race, 'round', round, 'looks', looks, 'duet', duet, 'log', log, "
          "    'fixed_fields', json(nullif(fixed_fields, '{}')), "
          "    'removed_before', removed_before)) "
          "FROM latdb_source WHERE id = ?1",
          {source["id"], samples}));
  // They are spread over the rows, since many programs refuse a long cell.
  const std::vector<LogMark> log_marks =
      is_whole ? marks_of(database, source["id"].integer()) : std::vector<LogMark>();
  std::span<const LogMark> marks_left = log_marks;
  const auto next_marks = [&](std::int64_t rows_left) {
    std::vector<std::string> words;
    for (std::int64_t count = (std::ssize(marks_left) + rows_left - 1) / rows_left; count > 0;
         --count) {
      words.push_back(encode_mark(marks_left.front()));
      marks_left = marks_left.subspan(1);
    }
    return words.empty() ? Value() : Value(join(words, " "));
  };
  std::int64_t written = 0;
  PartReader reader(database.tables());
  for (const Row& part : parts) {
    const std::vector<bool>* marks = nullptr;
    if (chosen && !is_whole) {
      const auto found = chosen->find(part["id"].integer());
      if (found == chosen->end()) continue;
      marks = &found->second;
    }
    for (const auto column :
         {exported::name, exported::seq_len, exported::labels, exported::jobs}) {
      writer.set(column, part[exported::column_names[column]]);
    }
    writer.set(exported::unordered, part["unordered"].integer() != 0 ? Value(1) : Value());
    if (!is_whole) writer.set(exported::jobs, {});
    std::size_t place = 0;
    const auto write_rows = [&](const Columns& rows) {
      for (std::size_t row = 0; row < rows.size(); ++row) {
        if (marks != nullptr && (place >= marks->size() || !(*marks)[place++])) continue;
        set_sample(writer, rows, row);
        writer.set(exported::marks, next_marks(std::max<std::int64_t>(samples - written, 1)));
        writer.write_row(++written == samples);
        writer.set(exported::jobs, {});
        writer.set(exported::origin, {});
      }
    };
    for (const Portion& portion : reader.every_portion(part["id"].integer())) {
      reader.read(portion, ColumnChoice::whole_rows(),
                  [&](const Columns& batch) { spell_out(batch, write_rows); });
    }
  }
  return samples;
}

}  // namespace

std::vector<std::int64_t> export_runs(Database& database, std::span<const std::string> runs,
                                      const std::optional<ChosenSamples>& chosen,
                                      ExportWriter& writer) {
  for (const std::string& run : runs) mark_real_columns(database, run, writer);
  std::vector<std::int64_t> counts;
  for (const std::string& run : runs) {
    writer.set(exported::run, run);
    counts.push_back(0);
    for (const Row& source :
         database.query("SELECT source.id, source.name, fingerprint, created_at, tags "
                        "FROM latdb_run AS run JOIN latdb_source AS source ON run_id = run.id "
                        "WHERE run.name = ?1 ORDER BY source.id",
                        {run})) {
      counts.back() += export_source(database, source, chosen, writer);
    }
  }
  writer.finish();
  return counts;
}

}  // namespace latdb
