#pragma once

#include <map>
#include <string>
#include <vector>

#include "src/read/map/extra_writer.hpp"
#include "src/read/reading.hpp"

namespace latdb {

inline Cell text_cell(std::string_view text) { return {Cell::Kind::text, text, {}}; }
inline Cell string_cell(std::string_view text) { return {Cell::Kind::string, text, {}}; }
inline Cell number_cell(Number number) { return {Cell::Kind::number, {}, number}; }

// Turns a tool's records into samples. The reader says what each field is; this applies --value,
// --unit, --name-field, --label and --skip-bad to them, or says why it cannot.
//
//   mapper.start(line);
//   mapper.name("command", "gzip -9");
//   mapper.time("times", cell, Unit::s);
//   mapper.add();
//
// A field called seq_len fills that column. Every text is copied. Times other than the value go to
// `extra` with their unit in their name.
class ToolMapper {
 public:
  // `default_value` names the field that is the latency.
  ToolMapper(Reading& reading, const std::string& default_value);

  // The field that is read as the latency, as the user or the reader spelled it.
  const std::string& value() const { return value_; }
  bool is_value(std::string_view field) const;

  void start(std::int64_t line);
  void name(std::string_view field, std::string_view text);
  // A dimension of the series.
  void label(std::string_view field, const Cell& cell);
  void time(std::string_view field, const Cell& cell, Unit unit);
  // Something that the tool's user measured: a time only if its name or --unit gives a unit.
  void counter(std::string_view field, const Cell& cell);
  // Anything that is no time.
  void detail(std::string_view field, const Cell& cell);
  // As detail(), but only for --name-field and --label: it is not kept in `extra`.
  void offer(std::string_view field, std::string_view text);
  void set_timestamp(std::optional<double> seconds) { sample_.ts = seconds; }
  void set_failed() { sample_.failed = true; }
  // The work was not done, so the time that follows is no latency and goes to `extra`.
  void set_failed_without_time() { sample_.failed = is_untimed_ = true; }
  // Ends the record, which stands for `count` equal samples.
  void add(std::int64_t count = 1);

  // Tells the user that each value is a mean over `what`.
  void note_means(std::string_view what);
  // Must follow the last record.
  void finish();

 private:
  // What the options make of one field.
  struct Slot {
    std::string_view field;
    std::string time_key;
    std::optional<Unit> named_unit;
    std::string label_key;
    bool is_value = false;
    bool is_name = false;
    bool is_label = false;
    bool is_seq_len = false;
  };

  const Slot& slot_of(std::string_view field);
  Slot describe(std::string_view field);
  // Returns whether the options made the field part of the series.
  bool take_for_series(const Slot& slot, const Cell& cell);
  void set_label(const Slot& slot, const Cell& cell);
  void read_value(const Slot& slot, const Cell& cell, Unit unit);
  void keep_time(const Slot& slot, const Cell& cell, Unit unit);
  void keep(std::string_view field, const Cell& cell);
  void refuse_as_value(const Slot& slot) const;
  std::string_view labels_json();

  Reading& reading_;
  std::string value_;
  std::map<std::string, Slot, std::less<>> slots_;
  std::vector<const Slot*> previous_slots_;  // Records mostly repeat the order of their fields.
  std::vector<std::string> unseen_labels_;
  bool has_seen_name_field_ = false;
  bool has_seen_value_ = false;
  bool has_records_ = false;
  std::optional<Unit> value_unit_;

  // The record being mapped.
  std::int64_t line_ = 0;
  std::size_t field_count_ = 0;
  Sample sample_;
  bool has_value_ = false;
  bool is_untimed_ = false;
  std::string problem_;
  std::string name_;
  std::optional<std::int64_t> seq_len_;
  std::vector<std::pair<std::string, std::string>> labels_;
  std::vector<std::pair<std::string, std::string>> previous_labels_;
  std::string labels_json_ = "{}";
  ExtraWriter extra_;
};

}  // namespace latdb
