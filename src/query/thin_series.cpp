#include "src/query/thin_series.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <set>

#include "src/blocks/json_leaves.hpp"

namespace latdb {
namespace {

// Below this a p99 is only the maximum.
constexpr std::int64_t enough_samples = 100;
// A field with more values than this was hardly set by hand, as a benchmark's parameters are.
constexpr std::size_t most_settings = 32;

struct CountedSeries {
  std::string name;
  std::optional<std::int64_t> seq_len;
  StringMap labels;
  std::int64_t n;
};

enum class SeqLen : std::uint8_t { each, powers_of_two, pooled };

// Whether most samples would lie in groups of enough.
bool would_serve(const std::vector<CountedSeries>& all, SeqLen seq_len,
                 const std::vector<std::string>& labels) {
  std::map<std::tuple<std::string_view, std::optional<std::int64_t>, std::string>, std::int64_t>
      sizes;
  for (const CountedSeries& series : all) {
    std::optional<std::int64_t> range = seq_len == SeqLen::pooled ? std::nullopt : series.seq_len;
    if (range && seq_len == SeqLen::powers_of_two)
      range = std::bit_width(static_cast<std::uint64_t>(*range));
    StringMap kept = series.labels;
    std::erase_if(kept,
                  [&](const auto& label) { return std::ranges::count(labels, label.first) == 0; });
    sizes[{series.name, range, json_object(kept)}] += series.n;
  }
  std::int64_t balance = 0;
  for (const auto& [group, n] : sizes) balance += n >= enough_samples ? n : -n;
  return balance > 0;
}

// Empty if there is none.
std::string serving_fields(const std::vector<CountedSeries>& all) {
  std::set<std::int64_t> lengths;
  std::map<std::string, std::set<std::string_view>> label_values;
  for (const CountedSeries& series : all) {
    if (series.seq_len) lengths.insert(*series.seq_len);
    for (const auto& [key, value] : series.labels) label_values[key].insert(value);
  }
  std::vector<std::string> labels;
  for (const auto& [key, values] : label_values) {
    if (values.size() <= most_settings) labels.push_back(key);
  }
  const std::vector<SeqLen> choices = lengths.empty() ? std::vector{SeqLen::pooled}
                                      : lengths.size() <= most_settings
                                          ? std::vector{SeqLen::each}
                                          : std::vector{SeqLen::powers_of_two, SeqLen::pooled};
  for (const SeqLen choice : choices) {
    if (!would_serve(all, choice, labels)) continue;
    if (choice != SeqLen::pooled)
      labels.insert(labels.begin(), choice == SeqLen::each ? "seq_len" : "seq_len:pow2");
    labels.insert(labels.begin(), "name");
    return as_shell_word(join(labels, ","));
  }
  return {};
}

}  // namespace

std::string thin_series_advice(Database& database, const std::string& run) {
  std::vector<CountedSeries> all;
  std::int64_t thin = 0;
  std::int64_t balance = 0;
  database.tables().for_each(
      "SELECT name, seq_len, labels, (SELECT sum(n) FROM latdb_piece WHERE series_id = series.id) "
      "FROM latdb_series AS series WHERE run_id = (SELECT id FROM latdb_run WHERE name = ?1)",
      {run}, [&](const Tables::Record& row) {
        const std::int64_t n = row.integer(3);
        all.push_back({std::string(row.text(0)),
                       row.is_null(1) ? std::nullopt : std::optional(row.integer(1)),
                       flat_members(row.text(2)), n});
        thin += n < enough_samples ? 1 : 0;
        balance += n >= enough_samples ? n : -n;
      });
  const std::string fields = balance < 0 ? serving_fields(all) : "";
  if (fields.empty()) return {};
  return fmt::format(
      "{} of the {} series of run {} have fewer than {} samples, too few to judge; report and diff "
      "pool them with --by {}",
      with_commas(thin), with_commas(std::ssize(all)), in_quotes(run), enough_samples, fields);
}

}  // namespace latdb
