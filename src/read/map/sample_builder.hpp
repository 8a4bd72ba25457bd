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
#include "src/read/sniff/survey.hpp"

namespace latdb {

// Whether `text`, of a cell of `column`, is stored as it is without a closer look.
inline bool is_plainly_public(const Column& column, std::string_view text) {
  return !column.secrecy || (column.secrecy == Secrecy::none && !may_hold_credential(text));
}

// A value of --set means the same whatever the file's decimal mark, and keeps its spelling.
Cell fixed_cell(const std::string& value);

// Makes a sample and its series of one record's cells, as a plan says. Until store(), a record may
// be dropped and leaves no trace but notes.
class SampleBuilder {
 public:
  // The notes that a receipt has got, each of which is given once.
  struct Told {
    std::set<std::string, std::less<>> masked_fields;
    bool unread_date = false;
    bool pooling = false;
  };

  // With `needs_moments`, every sample gets its `ts`, whatever the sink wants.
  SampleBuilder(Reading& reading, bool needs_moments);
  // For a thread that runs ahead of the reader. It can neither store nor tell.
  SampleBuilder(const ReadOptions& options, bool is_for_excerpt)
      : options_(options), is_for_excerpt_(is_for_excerpt) {}

  // For the records that follow.
  void use_plan(const std::shared_ptr<const Plan>& plan);
  // Puts a record's cells to their uses, and returns the first that cannot be used. The cells must
  // last until the sample has been stored.
  std::optional<BadCell> read(std::span<const Cell> cells, const Origin& origin);
  bool has_failed() const { return is_failure(outcome_); }
  bool is_named() const { return is_named_; }
  // Ahead of the reader: whether that must read the record itself, for the sake of a note or of
  // what it knows from earlier records.
  bool has_news() const { return has_news_; }
  // By the tool's clock, or else the sample's `ts`.
  std::optional<double> moment_s() const { return clock_s_ ? clock_s_ : sample.ts; }

  // Gives `sample`, `key` and unknown_statuses() their final values. store() does that too.
  void complete();
  std::span<const std::string* const> unknown_statuses() const { return unknown_statuses_; }
  void store();
  // After store(): adds what a client that sends every `interval_us` would have seen while it
  // waited for this sample. Returns how many samples that is.
  std::int64_t store_held_back(Number interval_us, std::span<const Cell> cells);

  const DateReader& dates() const { return dates_; }
  // These two give what read() would make of one cell. The second spoils the record being built.
  std::optional<double> date_in(const Column& column, const Cell& cell);
  // Its value in `extra`, which is empty if it is left out. Nothing if that depends on other cells,
  // or is news, or is no single leaf.
  std::optional<std::string_view> leaf_for(const Column& column, const Cell& cell);

  Sample sample;
  SeriesKey key;
  Told told;

 private:
  // What the rules made of a column's last cell, which the next usually repeats.
  struct Verdict {
    std::optional<std::string> text;
    Number number;
    Outcome outcome = Outcome::success;
    bool is_answer = false;
    std::string status;  // As the receipt lists it, if the outcome is unknown.
  };

  void start(const Origin& origin);
  std::string_view read_cell(std::size_t index, std::span<const Cell> cells);
  std::optional<BadCell> read_across(std::span<const Cell> cells);
  // Notes that the record has news, if not.
  bool has_reader() { return has_news_ |= reading_ == nullptr, reading_ != nullptr; }
  void set_name(std::string_view name) {
    key.name = name;
    is_named_ = true;
  }
  std::string_view read_time(const Column& column, const Cell& cell, std::optional<Unit> unit,
                             std::optional<Number>& time) const;
  bool read_name(const Column& column, const Cell& cell, NameStyle style);
  void classify_name(std::span<const Cell> cells);
  bool mask_cell(const Column& column, std::string_view text);
  std::string_view series_text(const Column& column, std::string_view text);
  std::optional<std::int64_t> read_integer(const Cell& cell) const;
  void read_date(const Column& column, const Cell& cell, std::span<const Cell> cells);
  void judge(const Column& column, const Cell& cell, Verdict& verdict);
  Cell kept(const Column& column, const Cell& cell);
  void keep_time(const Column& column, const Cell& cell);
  void check_extra_size();

  const ReadOptions& options_;
  bool is_for_excerpt_;
  Reading* reading_ = nullptr;
  bool needs_moments_ = false;
  bool is_new_ = true;
  std::shared_ptr<const Plan> plan_;
  std::vector<Verdict> verdicts_;  // For each column.
  std::uint64_t extra_bytes_ = 0;
  std::int64_t added_ = 0;
  DateReader dates_;
  std::vector<std::pair<std::string, std::string>> previous_labels_;
  std::string labels_json_;
  std::map<std::string, Lookalikes> lookalikes_;  // By the field that names or labels series.

  // Of the record being built.
  std::int64_t line_ = 0;
  Outcome outcome_ = Outcome::success;
  bool has_news_ = false;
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
