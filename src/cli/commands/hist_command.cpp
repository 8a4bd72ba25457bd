#include <algorithm>

#include "ext/stats/numbers/fraction.hpp"
#include "src/cli/reading_files.hpp"
#include "src/cli/workspace.hpp"
#include "src/query/bucketing.hpp"
#include "src/query/fields.hpp"
#include "src/query/report.hpp"
#include "src/query/series_choice.hpp"
#include "src/render/readable.hpp"

namespace latdb {
namespace {

class HistCommand final : public ReadingCommand {
 public:
  Help help() const override {
    return {"hist", "Histograms in the terminal, of one run or of two side by side",
            "latdb hist\n"
            "latdb hist base head --name decode\n"
            "latdb hist run.log --by gpu --linear 2ms"};
  }

  void declare(Arguments& arguments) override {
    arguments.texts("RUNS", "RUN | BASE HEAD", inputs_,
                    "RUN, or BASE and HEAD: runs, KEY=VALUE tags or files; else the latest run");
    arguments.series_names(choice_.names);
    arguments.list("--by", "FIELD", by_,
                   "Group by name, seq_len, source, a label or an extra field; repeatable");
    arguments.add(
        "--linear", "WIDTH", Arguments::Count::optional,
        [this](const std::string& text) { take_width(text); },
        "Equal buckets, such as 500us; they double until 100 reach the longest time");
    arguments.add(
        "--steps", "N", Arguments::Count::optional,
        [this](const std::string& text) { take_steps(text); },
        "Logarithmic buckets to a power of ten; else as many as fit the data");
    arguments.output_format(format_);
    declare_read_options(arguments, options_, /*with_name=*/false);
  }

  int run_on_inputs(const Session& session) override {
    if (width_us_ && scale_) throw Error("--steps is for logarithmic buckets, not --linear");
    const bool needs_samples = !std::all_of(by_.begin(), by_.end(), is_series_column);
    Workspace workspace(session, inputs_, one_or_two_runs(inputs_), options_,
                        needs_samples ? Detail::samples : Detail::distributions);
    inputs_ = workspace.runs();
    choice_.check(workspace.database(), inputs_);
    workspace.warn_of_unlike_readings();
    keys_ = by_.empty() ? ColumnNames{"name", "seq_len", "labels"} : distinct_fields(by_);
    if (!is_for_people(format_)) {
      ColumnNames columns{"run", "lower_us", "upper_us", "n", "cumulative_pct"};
      const ColumnNames keys = field_columns(keys_, columns);
      columns.insert(columns.begin() + 1, keys.begin(), keys.end());
      writer_ = make_row_writer(session.out, format_, std::move(columns));
    }
    for_each_group(workspace.database(), inputs_, keys_, choice_.condition(),
                   [&](std::span<const Value> row) { write(session.out, row); });
    if (writer_) writer_->finish();
    if (groups_ == 0) tell(fmt::format("there are no samples in {}", join(inputs_, " or ")));
    return exit_success;
  }

 private:
  void take_width(const std::string& text) {
    width_us_ = parse_duration(text, Unit::us);
    if (!width_us_ || width_us_->as_real() <= 0 || width_us_->as_real() > 1e15) {
      throw Error("--linear takes a duration above zero, such as 500us, not {}", in_quotes(text));
    }
  }

  void take_steps(const std::string& text) {
    const std::int64_t steps = parse_digits(text).value_or(0);
    if (!stats::DecadeScale::allows(steps)) {
      throw Error("--steps takes 1, 2, 5, 10, 20, 40, 80, 160, 400 or 800, not {}",
                  in_quotes(text));
    }
    scale_.emplace(static_cast<int>(steps));
  }

  void write(Output& out, std::span<const Value> row) {
    const std::span<const Value> keys = row.first(keys_.size());
    const Bars bars = bars_of(row.subspan(keys_.size()));
    if (groups_++ > 0 && !writer_) out.write("\n");
    writer_ ? write_buckets(keys, bars) : write_bars(out, format_, title_of(keys), bars);
  }

  Bars bars_of(std::span<const Value> distributions) const {
    constexpr int most_lines = 28;
    Bars bars;
    std::vector<stats::Pool> sides(inputs_.size());
    for (std::size_t i = 0; i < sides.size(); ++i) {
      Bars::Side& side = bars.sides.emplace_back();
      side.run = inputs_[i];
      if (distributions[i].is_null()) continue;
      side.count = sides[i].add_distribution(distributions[i].text()).count();
      side.p50_us = nearest_percentile(sides[i], stats::Fraction(0.5)).as_real();
      side.p99_us = nearest_percentile(sides[i], stats::Fraction(0.99)).as_real();
    }
    if (width_us_) {
      bars.buckets = linear_buckets(sides, *width_us_);
    } else if (scale_ || writer_) {
      // Programs get latency_histogram's buckets, which do not depend on the data.
      bars.buckets = decade_buckets(sides, scale_.value_or(stats::DecadeScale()));
    } else {
      bars.buckets = decade_buckets(sides, fitting_scale(sides, most_lines));
    }
    return bars;
  }

  std::string title_of(std::span<const Value> keys) const {
    if (by_.empty()) {
      return series_title(Row(std::make_shared<ColumnNames>(keys_), {keys.begin(), keys.end()}));
    }
    std::vector<std::string> pairs;
    for (std::size_t i = 0; i < keys.size(); ++i) {
      pairs.push_back(keys_[i] + '=' + (keys[i].is_null() ? "-" : keys[i].to_string()));
    }
    return join(pairs, " ");
  }

  void write_buckets(std::span<const Value> keys, const Bars& bars) const {
    for (std::size_t side = 0; side < bars.sides.size(); ++side) {
      std::uint64_t seen = 0;
      for (const Bars::Bucket& bucket : bars.buckets) {
        if (bucket.counts[side] == 0) continue;
        seen += bucket.counts[side];
        std::vector<Value> row{inputs_[side]};
        row.insert(row.end(), keys.begin(), keys.end());
        for (const Number bound : {bucket.lower_us, bucket.upper_us}) {
          row.push_back(bound.is_integer() ? Value(bound.as_integer()) : Value(bound.as_real()));
        }
        row.emplace_back(bucket.counts[side]);
        row.emplace_back(100 * static_cast<double>(seen) /
                         static_cast<double>(bars.sides[side].count));
        writer_->add(row);
      }
    }
  }

  SeriesChoice choice_;
  std::vector<std::string> by_;
  std::optional<Number> width_us_;
  std::optional<stats::DecadeScale> scale_;
  OutputFormat format_ = OutputFormat::table;
  ColumnNames keys_;
  std::unique_ptr<RowWriter> writer_;  // For the formats for programs.
  std::size_t groups_ = 0;
};

}  // namespace

std::unique_ptr<Command> make_hist_command() { return std::make_unique<HistCommand>(); }

}  // namespace latdb
