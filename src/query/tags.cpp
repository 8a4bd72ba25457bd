#include "src/query/tags.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "ext/values/field.hpp"
#include "src/store/runs.hpp"

namespace latdb {
namespace {

constexpr std::string_view no_tag = "(none)";

std::string value_of_tag(const StringMap& tags, const std::string& key) {
  const auto found = tags.find(key);
  return std::string(found == tags.end() ? no_tag : found->second);
}

// The whole hash of a commit is cut to twelve digits.
std::string with_short_hash(std::string value) {
  const std::size_t digits = std::min(value.find_first_not_of("0123456789abcdef"), value.size());
  return digits == 40 || digits == 64 ? value.erase(12, digits - 12) : value;
}

std::set<std::string> keys_of(std::span<const StringMap> all) {
  std::set<std::string> keys;
  for (const StringMap& tags : all) {
    for (const auto& [key, value] : tags) keys.insert(key);
  }
  return keys;
}

// `values` are those of a history's runs, in order. A commit or a build may be run several times,
// and base even comes back, but a history is there to compare them.
bool is_a_kind_of_run(const std::string& key, const std::vector<std::string>& values) {
  const auto is_hash = [](const std::string& value) {
    return value.size() >= 7 && value.find_first_not_of("0123456789abcdef") == std::string::npos;
  };
  const auto names_code = [](const std::string& word) {
    return is_one_of(word, {"commit", "sha", "hash", "rev", "revision"});
  };
  if (std::ranges::any_of(words_of(key), names_code) || std::ranges::all_of(values, is_hash))
    return false;
  const std::size_t distinct = std::set(values.begin(), values.end()).size();
  std::size_t spells = 0;
  for (std::size_t i = 0; i < values.size(); ++i)
    spells += i == 0 || values[i] != values[i - 1] ? 1U : 0U;
  // Values that only follow one another are a sequence, unless there was a single move.
  return spells > distinct ? distinct * 2 <= values.size() : distinct == 2 && values.size() >= 6;
}

}  // namespace

std::string differing_tags(Database& database, const std::string& base, const std::string& head) {
  const std::array tags{tags_of(database, find_run(database, base).value_or(0)),
                        tags_of(database, find_run(database, head).value_or(0))};
  std::vector<std::string> changes;
  for (const std::string& key : keys_of(tags)) {
    const std::string before = value_of_tag(tags[0], key);
    const std::string after = value_of_tag(tags[1], key);
    if (before != after)
      changes.push_back(
          fmt::format("{} {} -> {}", key, with_short_hash(before), with_short_hash(after)));
  }
  return join(changes, ", ");
}

StringMap mixed_tag_warnings(Database& database, const std::vector<std::string>& runs,
                             const SqlCondition& condition,
                             const std::vector<std::string>& parted) {
  std::vector<RunId> ids;
  std::vector<StringMap> tags;
  tags.reserve(runs.size());
  for (const std::string& run : runs)
    tags.push_back(tags_of(database, ids.emplace_back(find_run(database, run).value_or(0))));

  StringMap warnings;
  for (const std::string& key : keys_of(tags)) {
    std::vector<std::string> values;
    values.reserve(tags.size());
    for (const StringMap& of_run : tags) values.push_back(value_of_tag(of_run, key));
    if (std::ranges::count(parted, key) > 0 || !is_a_kind_of_run(key, values)) continue;
    // Each history, with the first value seen in it.
    std::map<std::string, std::string> histories;
    bool is_mixed = false;
    for (std::size_t i = 0; i < ids.size() && !is_mixed; ++i) {
      std::string part;
      for (const std::string& other : parted) (part += value_of_tag(tags[i], other)) += '\n';
      for (const std::string& series : database.texts(
               "SELECT json_array(name, seq_len, labels) FROM latdb_series WHERE run_id = ?1 AND " +
                   condition.sql,
               condition.after({ids[i]}))) {
        is_mixed |= histories.try_emplace(part + series, values[i]).first->second != values[i];
      }
    }
    if (!is_mixed) continue;
    std::map<std::string, std::int64_t> counts;
    for (const std::string& value : values) ++counts[value];
    warnings.emplace(
        key,
        fmt::format(
            "the history mixes runs with different values of the tag {0}: {1}. That can hide a "
            "step or fake one; --by-tag {0} parts them",
            key, listed_with_counts(counts)));
  }
  return warnings;
}

}  // namespace latdb
