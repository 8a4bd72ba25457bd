#include "src/transfer/export/export_runs.hpp"

#include <fmt/format.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>

#include "ext/slice/distant_runs.hpp"
#include "src/store/marks.hpp"

namespace latdb {
namespace {

constexpr std::array by_sample_column{exported::wall_us, exported::kernel_us, exported::sample_id,
                                      exported::ts,      exported::mem_read,  exported::mem_write};

void mark_distant_real_columns(const RunContents& run, ExportWriter& writer) {
  for (const RunContents::Source& source : run.sources()) {
    const ColumnChoice::NumberSet has_real = run.distant()->columns_with_reals(source.id);
    for (std::size_t column = 0; column < by_sample_column.size(); ++column) {
      if (has_real[column]) writer.show_as_real(by_sample_column[column]);
    }
  }
}

void mark_real_columns(Database& database, const std::string& run, ExportWriter& writer) {
  if (distant_holder(database.tables(), run) != nullptr)
    return mark_distant_real_columns(RunContents(database.tables(), run), writer);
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
    bytes.erase(bytes.find_last_not_of('\0') + 1);  // Or it would depend on where blocks end.
    choice.samples += std::ranges::count(bytes, '\1');
    choice.hash = XXH3_64bits_withSeed(bytes.data(), bytes.size(), choice.hash + 1);
  }
  return choice;
}

void set_sample(ExportWriter& writer, const Columns& rows, std::size_t row) {
  for (std::size_t column = 0; column < by_sample_column.size(); ++column)
    writer.set(by_sample_column[column], rows.numbers[column].find(row));
  writer.set(exported::failed, rows[SampleColumn::failed].has(row));
  writer.set(exported::extra, rows.extra[row].empty() ? Value() : Value(rows.extra[row]));
}

void set_part(ExportWriter& writer, const Row& part, bool is_whole) {
  for (const auto column : {exported::name, exported::seq_len, exported::labels})
    writer.set(column, part[exported::column_names[column]]);
  writer.set(exported::jobs, is_whole ? part["jobs"] : Value());
  writer.set(exported::unordered, part["unordered"].integer() != 0 ? Value(1) : Value());
}

// A cluster is not asked for portions without a `wanted` sample.
std::vector<Portion> portions_to_write(RunContents& run, const Rows& parts,
                                       const ChosenSamples* wanted) {
  std::vector<Portion> portions;
  for (const Row& part : parts) {
    const std::int64_t id = part["id"].integer();
    if (wanted != nullptr && !wanted->contains(id)) continue;
    const auto is_needed = [&](const Portion& portion) {
      if (wanted == nullptr || run.distant() == nullptr) return true;
      const std::vector<bool>& marks = wanted->at(id);
      const auto mark_of = [&](std::int64_t sample) {
        return marks.begin() +
               std::min(sample - run.distant()->counts(id).first_id, std::ssize(marks));
      };
      return std::any_of(mark_of(portion.first_id), mark_of(portion.last_id + 1), std::identity());
    };
    std::ranges::copy_if(run.portions(id), std::back_inserter(portions), is_needed);
  }
  return portions;
}

// Returns the number of samples.
std::int64_t export_source(Database& database, RunContents& run, const Row& source,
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
  const ChosenSamples* const wanted = is_whole || !chosen ? nullptr : &*chosen;
  auto part = parts.begin();
  bool has_begun = false;  // With that part.
  std::size_t place = 0;   // In it.
  std::int64_t written = 0;
  const auto write_rows = [&](const Columns& rows) {
    const std::int64_t id = (*part)["id"].integer();
    const std::vector<bool>* const marks = wanted != nullptr ? &wanted->at(id) : nullptr;
    const std::int64_t first_id = run.distant() != nullptr ? run.distant()->counts(id).first_id : 0;
    for (std::size_t row = 0; row < rows.size(); ++row) {
      if (run.distant() != nullptr) place = static_cast<std::size_t>(rows.ids[row] - first_id);
      if (marks != nullptr && (place >= marks->size() || !(*marks)[place++])) continue;
      set_sample(writer, rows, row);
      writer.set(exported::marks, next_marks(std::max<std::int64_t>(samples - written, 1)));
      writer.write_row(++written == samples);
      writer.set(exported::jobs, {});
      writer.set(exported::origin, {});
    }
  };
  run.read(portions_to_write(run, parts, wanted), ColumnChoice::whole_rows(),
           [&](std::int64_t id, const Columns& batch) {
             for (; (*part)["id"].integer() != id; ++part) has_begun = false;
             if (!std::exchange(has_begun, true)) {
               set_part(writer, *part, is_whole);
               place = 0;
             }
             spell_out(batch, write_rows);
           });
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
    RunContents contents(database.tables(), run);
    for (const Row& source :
         database.query("SELECT source.id, source.name, fingerprint, created_at, tags "
                        "FROM latdb_run AS run JOIN latdb_source AS source ON run_id = run.id "
                        "WHERE run.name = ?1 ORDER BY source.id",
                        {run})) {
      counts.back() += export_source(database, contents, source, chosen, writer);
    }
  }
  writer.finish();
  return counts;
}

}  // namespace latdb
