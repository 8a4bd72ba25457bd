#include "src/store/source_facts.hpp"

#include <fmt/format.h>

#include "ext/secrets/masking.hpp"

namespace latdb {
namespace {

constexpr std::string_view fact_columns =
    "fingerprint, format, value_field, ingested_at, context, plan, unknown_statuses, size, race, "
    "round, looks, log, fixed_fields, removed_before, duet, edit";
constexpr std::string_view fact_parameters = "?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?";
constexpr std::size_t fact_count = 16;

}  // namespace

SourceFacts SourceFacts::of_row(Parameters row) {
  row.resize(fact_count);
  SourceFacts facts{row[0].text(), row[1].text(), row[2].text(), row[3].text(),
                    row[4].text(), row[5].text(), row[6].text()};
  if (!row[7].is_null()) facts.size = row[7].integer();
  facts.round = {row[8].text(), row[9].integer(), row[10].integer(), row[14].integer() == 1};
  if (!row[11].is_null()) facts.log = row[11].text();
  if (!row[12].is_null()) facts.fixed_fields = row[12].text();
  if (!row[13].is_null()) facts.removed_before = row[13].real();
  if (!row[15].is_null()) facts.edit = row[15].integer();
  return facts;
}

Parameters SourceFacts::row() const {
  const auto if_raced = [this](const Value& value) { return round.race.empty() ? Value() : value; };
  return {fingerprint,
          format,
          value_field,
          ingested_at,
          context,
          plan,
          unknown_statuses,
          size,
          if_raced(round.race),
          if_raced(round.round),
          if_raced(round.looks),
          log,
          fixed_fields,
          removed_before,
          round.is_duet ? Value(1) : Value(),
          edit};
}

std::string json_counts(const std::map<std::string, std::int64_t>& counts) {
  std::string json = "{";
  for (const auto& [name, count] : counts) {
    if (json.size() > 1) json += ',';
    append_json_string(json, name);
    json += fmt::format(":{}", count);
  }
  return json + '}';
}

SourceFacts facts_of(Database& database, SourceId source) {
  static const std::string sql =
      fmt::format("SELECT {} FROM latdb_source WHERE id = ?1", fact_columns);
  const Rows rows = database.query(sql, {source});
  const std::span<const Value> row = rows.rows.at(0).values();
  return SourceFacts::of_row({row.begin(), row.end()});
}

SourceId add_source(Database& database, RunId run, const std::string& name,
                    const SourceFacts& facts) {
  static const std::string sql =
      fmt::format("INSERT INTO latdb_source ({}, run_id, name) VALUES ({}, ?, ?)", fact_columns,
                  fact_parameters);
  Parameters row = facts.row();
  row.insert(row.end(), {run, first_unused(name, [&](const std::string& wanted) {
                           return has_source_named(database, run, wanted);
                         })});
  return database.insert(sql, row);
}

void describe_source(Database& database, SourceId source, const SourceFacts& facts) {
  static const std::string sql = fmt::format("UPDATE latdb_source SET ({}) = ({}) WHERE id = ?",
                                             fact_columns, fact_parameters);
  Parameters row = facts.row();
  row.emplace_back(source);
  database.execute(sql, row);
}

bool has_source_named(Database& database, RunId run, const std::string& name) {
  return !database.value("SELECT 1 FROM latdb_source WHERE run_id = ?1 AND name = ?2", {run, name})
              .is_null();
}

std::int64_t count_samples(Database& database, SourceId source) {
  return database.value("SELECT sum(n_samples) FROM latdb_piece WHERE source_id = ?1", {source})
      .integer();
}

StringMap as_stored(StringMap pairs, const ReadOptions& options) {
  for (auto& [key, value] : pairs) {
    if (!options.keep_secrets) value = without_credentials(value, secrecy_of(key));
  }
  return pairs;
}

std::string stored_fixed_fields(const ReadOptions& options) {
  return json_object(as_stored(options.fixed_fields, options));
}

}  // namespace latdb
