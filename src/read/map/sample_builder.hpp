#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ext/secrets/masking.hpp"
#include "src/read/map/derived_time.hpp"
#include "src/read/map/extra_writer.hpp"
#include "src/read/map/outcome.hpp"
#include "src/read/reading.hpp"

namespace latdb {

// Whether `text`, of a cell of `column`, is stored as it is without a closer look.
inline bool is_plainly_public(const Column& column, std::string_view text) {
  return !column.secrecy || (column.secrecy == Secrecy::none && !may_hold_credential(text));
}

// Makes a sample and its series of one record's cells, as a plan says. Until store(), a record may
// be dropped and leaves no trace.
class SampleBuilder {
 public:
  // With `needs_moments`, every sample gets its `ts`, whatever the sink wants.
  explicit SampleBuilder(Reading& reading, bool needs_moments = false);

  // For the records that follow.
  void use_plan(const std::shared_ptr<const Plan>& plan);
  // Whether the cells of `column` have any effect.
  bool needs(const Column& column) const;

  // `outcome` is the tool's own verdict on the record.
  void start(std::int64_t line, Outcome outcome = Outcome::success) {
    // A copy compiles to a few moves, where `= {}` becomes a slow string instruction.
    static constinit Sample blank;
    sample = blank;
    key = {};
    line_ = line;
    outcome_ = outcome;
    is_named_ = is_answered_ = is_after_scheme_ = false;
    jobs_.reset();
    count_.reset();
    clock_s_.reset();
    extra_.clear();
    labels_.clear();
    unknown_statuses_.clear();
  }
  // In place of start(), for a record that overwrites all that the last one set.
  void set_line(std::int64_t line) { line_ = line; }
  // Puts `cells[index]` to its uses, and returns what is wrong with it, if anything. The cells must
  // last until store().
  std::string_view read(std::size_t index, std::span<const Cell> cells);
  // After all the cells, where the plan is not cell by cell.
  std::optional<BadCell> read_across(std::span<const Cell> cells);
  void set_name(std::string_view name) {
    key.name = name;
    is_named_ = true;
  }
  bool has_failed() const { return is_failure(outcome_); }
  bool is_named() const { return is_named_; }
  // By the tool's clock, or else the sample's `ts`.
  std::optional<double> moment_s() const { return clock_s_ ? clock_s_ : sample.ts; }
  // Makes it a histogram's bucket.
  void set_count(std::optional<std::int64_t> count) { count_ = count; }
  void store() {
    if (excerpt_ != nullptr && !(is_new_ = excerpt_->note_record(line_))) [[unlikely]]
      return;
    if (has_failed() || !unknown_statuses_.empty() || !extra_.empty()) finish_details();
    const SeriesId id = series();
    if (count_) [[unlikely]] {
      reading_.sink.declare_unordered(id);
      if ((sample.count = *count_) == 0) return;
    }
    reading_.sink.add(id, sample);
    if (jobs_) reading_.sink.declare_jobs(id, *jobs_);
  }
  // After store(): adds what a client that sends every `interval_us` would have seen while it
  // waited for this sample. Returns how many samples that is.
  std::int64_t store_held_back(Number interval_us, std::span<const Cell> cells);

  Sample sample;
  SeriesKey key;

 private:
  // What the rules made of a column's last cell, which the next usually repeats.
  struct Verdict {
    std::optional<std::string> text;
    Number number;
    Outcome outcome = Outcome::success;
    bool is_answer = false;
    std::string status;  // As the receipt lists it, if the outcome is unknown.
  };

  std::string_view read_time(const Column& column, const Cell& cell, std::optional<Unit> unit,
                             std::optional<Number>& time) const;
  bool read_name(const Column& column, const Cell& cell);
  bool mask_cell(const Column& column, std::string_view text);
  std::string_view series_text(const Column& column, std::string_view text);
  std::optional<std::int64_t> read_integer(const Cell& cell) const;
  void read_date(const Column& column, const Cell& cell, std::span<const Cell> cells);
  void judge(const Column& column, const Cell& cell, Verdict& verdict);
  void keep(const Column& column, const Cell& cell);
  void keep_time(const Column& column, const Cell& cell);
  void finish_details();
  SeriesId find_series();

  SeriesId series() {
    // Most large files have a few lengths and no name, and are spared a search for each record.
    const auto length = static_cast<std::size_t>(key.seq_len.value_or(0));
    if (is_named_ || !labels_.empty() || length >= std::size_t{1} << 18) return find_series();
    const std::size_t place = key.seq_len ? length + 1 : 0;
    if (place >= unnamed_series_.size()) unnamed_series_.resize(place + 1);
    std::optional<SeriesId>& known = unnamed_series_[place];
    return known ? *known : *(known = find_series());
  }

  Reading& reading_;
  Excerpt* excerpt_ = reading_.input.excerpt();
  bool is_new_ = true;
  bool wants_details_;
  bool wants_dates_;
  std::shared_ptr<const Plan> plan_;
  std::vector<Verdict> verdicts_;  // For each column.
  std::vector<std::optional<SeriesId>> unnamed_series_;
  std::uint64_t extra_bytes_ = 0;
  std::int64_t added_ = 0;
  std::string last_date_;
  std::optional<double> last_date_ts_;
  bool has_noted_date_ = false;
  bool has_noted_pooling_ = false;
  std::vector<std::pair<std::string, std::string>> previous_labels_;
  std::string labels_json_;
  std::map<std::string, Lookalikes> lookalikes_;  // By the field that names or labels series.

  // Of the record being built.
  std::int64_t line_ = 0;
  Outcome outcome_ = Outcome::success;
  bool is_named_ = false;
  bool is_after_scheme_ = false;  // A credential's field had only such a word as "Bearer".
  bool is_answered_ = false;
  std::vector<const std::string*> unknown_statuses_;
  std::optional<std::int64_t> jobs_;
  std::optional<std::int64_t> count_;
  std::optional<double> clock_s_;
  std::string name_;
  std::vector<std::pair<std::string, std::string>> labels_;
  ExtraWriter extra_;
  std::string buffer_;
  std::string masked_;
};

}  // namespace latdb
