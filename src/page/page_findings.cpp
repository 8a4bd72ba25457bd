#include "src/page/page_findings.hpp"

#include "ext/base/error.hpp"
#include "ext/slice/distant_runs.hpp"
#include "src/page/page_names.hpp"
#include "src/render/explanation_text.hpp"
#include "src/render/extra_time_text.hpp"
#include "src/system/stop_signal.hpp"

namespace latdb {
namespace {

constexpr std::int64_t most_samples_fetched = 1'000'000;

JsonText members_of_row(const Row& row, const ColumnNames& columns) {
  std::vector<std::pair<std::string_view, JsonText>> members;
  for (const std::string& column : columns) {
    const Value& value = row[column];
    members.emplace_back(column,
                         value.is_null() || value.is_number() ? value : page_name(value.text()));
  }
  return JsonText::object(members);
}

JsonItems sentences(const auto& texts) {
  JsonItems items;
  for (const std::string& text : texts)
    items.emplace_back(Value(shortened(printable(masked_sentence(text)), 1000)));
  return items;
}

JsonText explanation_data(const explain::Question& question, const explain::Explanation& answer) {
  JsonItems findings;
  for (const Row& row : answer.findings) {
    JsonItems curves;
    for (const auto& [with, without] : answer.curves[findings.size()]) {
      curves.push_back(JsonText::object({{"with", JsonItems(with.begin(), with.end())},
                                         {"without", JsonItems(without.begin(), without.end())}}));
    }
    findings.push_back(JsonText::object(
        {{"row", members_of_row(row, answer.findings.columns)}, {"curves", curves}}));
  }
  JsonItems times;
  for (const Row& row : answer.times) times.push_back(members_of_row(row, answer.times.columns));
  ExplanationWords words = explanation_words(question, answer);
  if (!words.nothing_found.empty()) words.opening.push_back(words.nothing_found);
  words.opening.insert(words.opening.end(), words.failures.begin(), words.failures.end());
  return JsonText::object(
      {{"metric", Value(answer.metric)},
       {"kind", Value(answer.kind.text())},
       {"opening", sentences(words.opening)},
       {"child_span", sentences(std::array{span_conclusion(answer, question.runs.size() == 2)})[0]},
       {"notes", sentences(words.notes)},
       {"findings", findings},
       {"times", times}});
}

std::int64_t samples_on_cluster(Database& whole, const std::set<std::string>& runs) {
  std::int64_t samples = 0;
  for (const std::string& run : runs) {
    if (distant_holder(whole.tables(), run) != nullptr)
      samples += whole.value("SELECT samples FROM runs WHERE name = ?1", {run}).integer();
  }
  return samples;
}

JsonText without_findings(const std::string& reason) {
  return JsonText::object({{"metrics", JsonItems()}, {"warnings", sentences(std::array{reason})}});
}

}  // namespace

JsonText page_findings(Database& whole, const explain::Question& question) {
  // `explain` has every selected sample sent several times, which a page should not wait for.
  if (samples_on_cluster(whole, {question.runs.begin(), question.runs.end()}) >
      most_samples_fetched) {
    return without_findings(fmt::format(
        "over {} samples of a cluster are not searched for a page; latdb explain does that",
        with_commas(most_samples_fetched)));
  }
  std::set<std::string> warnings;
  JsonItems metrics;
  try {
    for (const auto& answer : explain::answer(whole.tables(), question, warnings))
      metrics.push_back(explanation_data(question, answer));
  } catch (const Error& error) {
    stop_if_asked();
    return without_findings(error.what());
  }
  return JsonText::object({{"metrics", metrics}, {"warnings", sentences(warnings)}});
}

}  // namespace latdb
