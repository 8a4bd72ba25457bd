#include "src/render/gate_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include "ext/base/text.hpp"
#include "ext/stats/gate/budget.hpp"
#include "src/render/rates_table.hpp"
#include "src/render/readable.hpp"

namespace latdb {
namespace {

using stats::Verdict;

bool is_one_sided(Verdict verdict) {
  return verdict == Verdict::added || verdict == Verdict::removed;
}

Style verdict_style(Verdict verdict) {
  if (stats::fails_gate(verdict, false)) return Style::bad;
  if (verdict == Verdict::improved) return Style::good;
  if (verdict == Verdict::too_few_samples) return Style::faint;
  return verdict <= Verdict::faster ? Style::plain : Style::caution;
}

int prominence(const JudgedSeries& series) {
  if (series.worst >= Verdict::slower) return static_cast<int>(series.worst);
  if (series.is_suspect) return 4;
  if (is_one_sided(series.worst)) return series.worst == Verdict::removed ? 3 : 2;
  return series.worst == Verdict::inconclusive ? 1 : 0;
}

// The change for the worse, or for a limit that is broken, by how much.
double excess_pct(const Row& row) {
  const stats::Metric metric = metric_of(row);
  if (row["over_budget"].integer() != 1) return metric.sign() * row["delta_pct"].real();
  if (const std::optional<stats::Budget> budget = limit_of(row)) {
    const double limit = budget->amount_in(metric);
    return limit > 0 ? metric.sign() * (row["head_us"].real() / limit - 1) * 100 : HUGE_VAL;
  }
  return row["delta_pct"].is_null() ? HUGE_VAL : metric.sign() * row["delta_pct"].real();
}

// A table of series, with the notes that its rows refer to.
class VerdictTable {
 public:
  explicit VerdictTable(std::span<const JudgedSeries> all)
      : has_suspect_(std::ranges::any_of(all, &JudgedSeries::is_suspect)) {
    using Align = TextTable::Align;
    table_.add_column("series", Align::left);
    table_.add_column("stat", Align::left);
    table_.add_column("base", Align::right);
    table_.add_column("head", Align::right);
    table_.add_column(has_suspect_ ? "change " : "change", Align::right);
    table_.add_optional_column("interval", Align::right);
    table_.add_column("budget", Align::right);
    table_.add_optional_column("rounds", Align::right);
    table_.add_column("verdict", Align::left);
    for (const JudgedSeries& series : all) {
      for (const Row& row : series.stats) add(row, &row == series.stats.data());
    }
  }

  void write(Output& out, OutputFormat format) const {
    write_table(out, format, table_);
    if (has_suspect_ || !notes_.empty()) out.write("\n");
    const auto write_note = [&](const std::string& text, Style style) {
      if (format == OutputFormat::markdown) out.write("- ");
      write_line(out, format, text, style);
    };
    if (has_suspect_) write_note("!   over budget, but not proven", Style::caution);
    for (std::size_t i = 0; i < notes_.size(); ++i) {
      write_note(fmt::format("({}) {}", i + 1, notes_[i].text()), Style::plain);
    }
  }

 private:
  // Notes that differ only in how many samples a series has are given as one.
  struct Note {
    std::string text() const {
      if (counts.empty()) return start;
      return fmt::format("{}{}{}{}", start, has, *counts.begin(),
                         counts.size() > 1 ? " to " + *counts.rbegin() : "");
    }

    static constexpr std::string_view has = ", has ";
    static constexpr auto is_less = [](const std::string& one, const std::string& other) {
      return one.size() != other.size() ? one.size() < other.size() : one < other;
    };
    std::string start;
    std::set<std::string, decltype(is_less)> counts{};
  };

  std::size_t number_of(const std::string& note) {
    const std::size_t end = note.find(Note::has);
    const auto [place, is_new] = numbers_.try_emplace(note.substr(0, end), notes_.size() + 1);
    if (is_new) notes_.push_back({place->first});
    if (end != std::string::npos)
      notes_[place->second - 1].counts.insert(note.substr(end + Note::has.size()));
    return place->second;
  }

  void add(const Row& row, bool is_first) {
    std::string label = row["verdict"].text();
    const Verdict verdict = verdict_of(row);
    if (const Value& note = row["note"]; !note.is_null())
      label += fmt::format(" ({})", number_of(note.text()));
    const bool is_from_zero = row["delta_pct"].is_null() && !row["evidence"].is_null();
    std::string change = is_from_zero ? "from 0" : readable_change(row["delta_pct"]);
    if (has_suspect_) change += is_suspect(row) ? '!' : ' ';
    table_.add_row({is_first ? series_cell(row) : "",
                    row["stat"].text(),
                    side_figure(row, "base"),
                    side_figure(row, "head"),
                    {std::move(change), is_suspect(row) ? Style::caution : Style::plain},
                    interval_text(row),
                    row["budget"].text(),
                    row["rounds"].is_null() ? "" : readable_number(row["rounds"]),
                    {std::move(label), verdict_style(verdict)}});
  }

  bool has_suspect_;
  TextTable table_;
  std::map<std::string, std::size_t> numbers_;
  std::vector<Note> notes_;
};

// For each statistic, of the series on both sides: "p50: geometric mean +4.3%; 1 regressed, 2 ok."
std::vector<std::string> stat_summaries(std::span<const JudgedSeries> all) {
  struct Total {
    VerdictCounts verdicts;
    double logarithms = 0;
    double changes = 0;
  };
  std::map<std::pair<std::string, std::string>, Total> totals;
  // A mean over different metrics would mean nothing.
  const bool has_mean =
      std::ranges::all_of(all, [](const JudgedSeries& series) { return series.metric == 0; });
  for (const JudgedSeries& series : all) {
    if (is_one_sided(series.worst)) continue;
    for (const Row& row : series.stats) {
      if (row["verdict"].is_null()) continue;
      Total& total = totals[{std::string(resource_of(row)), std::string(figure_of(row))}];
      total.verdicts.add(verdict_of(row));
      const Value& delta = row["delta_pct"];
      if (!has_mean || series.worst == Verdict::now_failing || delta.is_null() ||
          delta.real() <= -100)
        continue;
      total.logarithms += std::log1p(delta.real() / 100);
      ++total.changes;
    }
  }
  std::vector<std::string> lines;
  if (all.size() == 1) return lines;  // Its rows have said it all.
  lines.reserve(totals.size());
  for (const auto& [stat, total] : totals) {
    std::string line = stat.first + (stat.first.empty() ? "" : " ") + stat.second + ": ";
    if (total.changes > 0) {
      const double mean = std::expm1(total.logarithms / total.changes) * 100;
      line += fmt::format("geometric mean {}; ", readable_change(mean));
    }
    lines.push_back(line + total.verdicts.text() + '.');
  }
  return lines;
}

void write_causes(Output& out, OutputFormat format, std::span<const GateReport::Cause> causes) {
  const bool is_markdown = format == OutputFormat::markdown;
  for (const auto& [title, details] : causes) {
    out.write(is_markdown ? "- " : "\n");
    write_line(out, format, title, Style::strong);
    for (const std::string& detail : details) {
      out.write(is_markdown ? "  - " : "  ");
      write_line(out, format, detail);
    }
  }
}

// A comment on a pull request should be short, and may not be long.
void write_folded_tables(Output& out, std::span<const JudgedSeries> all) {
  constexpr std::size_t most_unfolded = 10;
  constexpr std::size_t most_folded = 150;
  const auto notable = static_cast<std::size_t>(std::count_if(
      all.begin(), all.end(), [](const JudgedSeries& series) { return prominence(series) > 1; }));
  const std::size_t shown = all.size() <= most_unfolded ? all.size() : notable;
  if (shown > 0) VerdictTable(all.first(shown)).write(out, OutputFormat::markdown);
  const std::span<const JudgedSeries> rest = all.subspan(shown);
  if (rest.empty()) return;
  out.write(fmt::format("{}<details><summary>{}{} series</summary>\n\n", shown > 0 ? "\n" : "",
                        with_commas(std::ssize(rest)), shown > 0 ? " other" : ""));
  VerdictTable(rest.first(std::min(rest.size(), most_folded))).write(out, OutputFormat::markdown);
  if (rest.size() > most_folded) {
    out.write(fmt::format("\nAnd {} more series.\n",
                          with_commas(static_cast<std::int64_t>(rest.size() - most_folded))));
  }
  out.write("\n</details>\n");
}

}  // namespace

std::string interval_text(const Row& row) {
  if (row["evidence"].text() == "exact" && row["low_pct"] == row["high_pct"]) return "exact";
  const Value& low = row["low_pct"];
  const Value& high = row["high_pct"];
  if (low.is_null() && high.is_null()) return "";
  if (low.is_null()) return "at most " + readable_change(high);
  if (high.is_null()) return "at least " + readable_change(low);
  return readable_change(low) + " to " + readable_change(high);
}

std::string side_figure(const Row& row, const std::string& side) {
  if (const Value& failed = row[side + "_failed_pct"]; !failed.is_null())
    return readable_number(failed) + '%';
  const Value& slow = row[side + "_slow"];
  return slow.is_null() ? readable_figure(row, side + "_us") : readable_number(slow);
}

void sort_worst_first(std::vector<JudgedSeries>& all) {
  struct Ranked {
    std::tuple<int, Verdict, double> rank;
    JudgedSeries series;
  };
  std::vector<Ranked> ranked;
  ranked.reserve(all.size());
  for (const JudgedSeries& series : all) {
    double largest = -HUGE_VAL;
    const bool is_proven = series.worst == Verdict::regressed || series.worst == Verdict::slower;
    for (const Row& row : series.stats) {
      // A proven change counts before a larger one that is not.
      if (row["verdict"].is_null() || (is_proven && verdict_of(row) != series.worst)) continue;
      largest = std::max(largest, excess_pct(row));
    }
    const bool is_unjudged = !series.is_suspect && series.worst == Verdict::too_few_samples;
    ranked.push_back(
        {{prominence(series), is_unjudged ? series.worst : Verdict::ok, largest}, series});
  }
  std::stable_sort(ranked.begin(), ranked.end(),
                   [](const Ranked& a, const Ranked& b) { return a.rank > b.rank; });
  for (std::size_t i = 0; i < all.size(); ++i) all[i] = ranked[i].series;
}

std::vector<std::string> gate_legend(std::span<const JudgedSeries> all) {
  std::vector<std::string> lines;
  if (any_row(all, [](const Row& row) { return row["evidence"].text() == "sources"; })) {
    lines.emplace_back(
        "Base and head are those of a typical execution. The true change lies in the interval.");
  }
  if (any_row(all, [](const Row& row) { return !row["rounds"].is_null(); })) {
    lines.emplace_back("Rounds is how many the verdict took.");
    if (any_row(all, [](const Row& row) { return row["stat"].text() == stats::slow_name; }))
      lines.back() += " Slow counts an execution's samples over 1.5 times its median.";
    if (any_row(all, is_of_duets))
      lines.emplace_back(
          "CPU time is from the duets, and wall time from the rounds that ran in turns.");
  }
  return lines;
}

std::string single_execution_remark(std::span<const JudgedSeries> all,
                                    std::optional<double> noise_pct) {
  std::int64_t compared = 0;
  std::int64_t unrepeated = 0;
  std::int64_t most_sources = 0;
  for (const JudgedSeries& series : all) {
    const Row& row = series.stats.front();
    compared += row["evidence"].is_null() ? 0 : 1;
    if (row["evidence"].text() != "samples") continue;
    ++unrepeated;
    most_sources =
        std::max({most_sources, row["sources_base"].integer(), row["sources_head"].integer()});
  }
  if (unrepeated == 0) return "";
  return fmt::format(
      "Only one execution {}{}: noise between executions is {}.",
      most_sources == 1 ? "a side" : "against two",
      unrepeated < compared ? fmt::format(" in {} series", with_commas(unrepeated)) : "",
      noise_pct ? fmt::format("taken to be {}%", *noise_pct) : "unmeasured");
}

void write_gate_report(Output& out, OutputFormat format, const GateReport& report) {
  const std::vector<std::string> summaries = stat_summaries(report.series);
  const std::vector<std::string> legend = gate_legend(report.series);
  if (format == OutputFormat::markdown) {
    write_markdown_headline(out, report.headline.text, report.reason);
    write_causes(out, format, report.causes);
    if (!report.causes.empty()) out.write("\n");
    std::vector<std::string> sentences{report.heading};
    std::ranges::copy(report.remarks, std::back_inserter(sentences));
    write_line(out, format, join(sentences, " "));
    out.write("\n");
    for (const std::string& line : summaries) out.write("- " + markdown_text(line) + '\n');
    if (!summaries.empty()) out.write("\n");
    write_folded_tables(out, report.series);
    if (!report.rates.empty()) out.write("\n");
    if (!report.rates.empty()) write_rates(out, format, report.rates);
    if (!legend.empty()) out.write('\n' + markdown_text(join(legend, " ")) + '\n');
    return;
  }
  write_line(out, format, report.heading);
  for (const std::string& remark : report.remarks) write_line(out, format, remark, Style::caution);
  out.write("\n");
  VerdictTable(report.series).write(out, format);
  out.write("\n");
  for (const std::string& line : legend) write_line(out, format, line, Style::faint);
  if (!legend.empty()) out.write("\n");
  if (!report.rates.empty()) write_rates(out, format, report.rates);
  if (!report.rates.empty()) out.write("\n");
  write_line(out, format, report.headline.text, report.headline.style);
  for (const std::string& line : summaries) write_line(out, format, line);
  write_causes(out, format, report.causes);
}

}  // namespace latdb
