#include "src/read/map/tool_mapper.hpp"

#include <algorithm>

#include "src/limits.hpp"
#include "src/read/tools/names.hpp"

namespace latdb {
namespace {

bool holds_nothing(const Cell& cell) {
  if (cell.kind == Cell::Kind::number) return false;
  return cell.text.empty() || (cell.kind == Cell::Kind::json && cell.text == "null");
}

bool is_not_finite(const Cell& cell) {
  std::string_view text = cell.text;
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  return is_one_of(text, {"NaN", "nan", "Inf", "inf", "INF", "Infinity"});
}

}  // namespace

ToolMapper::ToolMapper(Reading& reading, const std::string& default_value)
    : reading_(reading),
      value_(reading.options.value.empty() ? default_value : reading.options.value),
      unseen_labels_(reading.options.labels) {
  if (!reading.options.columns.empty() || !reading.options.regex.empty()) {
    throw Error("{}: the {} format has fixed fields, so --columns and --regex do not apply",
                reading.input.name(), reading.receipt.format);
  }
  if (!reading.options.event.empty()) {
    throw Error("{}: --event is for profiles, and this is {} output", reading.input.name(),
                reading.receipt.format);
  }
}

bool ToolMapper::is_value(std::string_view field) const {
  return field == value_ || (!reading_.options.value.empty() && Field(field).is_called(value_));
}

ToolMapper::Slot ToolMapper::describe(std::string_view path) {
  const Field field(path);
  const ReadOptions& options = reading_.options;
  const auto is_meant = [&](const std::string& typed) { return field.is_called(typed); };
  Slot slot;
  slot.named_unit = unit_in_name(field.name);
  slot.time_key = slot.named_unit ? field.path : field.path + "_us";
  slot.label_key = field.name;
  slot.is_value = is_value(path);
  slot.is_name = !options.name_field.empty() && is_meant(options.name_field);
  slot.is_seq_len = field.role == Role::seq_len;
  slot.is_label =
      slot.is_seq_len || std::any_of(options.labels.begin(), options.labels.end(), is_meant);
  has_seen_name_field_ |= slot.is_name;
  std::erase_if(unseen_labels_, is_meant);
  return slot;
}

const ToolMapper::Slot& ToolMapper::slot_of(std::string_view field) {
  if (field_count_ == limits::fields_per_record) {
    reading_.input.fail(line_, fmt::format("a record has more fields than the limit of {}",
                                           with_commas(limits::fields_per_record)));
  }
  if (field_count_ == previous_slots_.size()) previous_slots_.push_back(nullptr);
  const Slot*& slot = previous_slots_[field_count_++];
  if (slot != nullptr && slot->field == field) return *slot;
  auto found = slots_.find(field);
  if (found == slots_.end()) {
    found = slots_.emplace(field, describe(field)).first;
    found->second.field = found->first;
  }
  return *(slot = &found->second);
}

void ToolMapper::start(std::int64_t line) {
  if (slots_.size() > limits::fields_per_record) {
    slots_.clear();
    previous_slots_.clear();
  }
  line_ = line;
  field_count_ = 0;
  sample_ = {};
  has_value_ = is_untimed_ = false;
  problem_.clear();
  name_.clear();
  seq_len_.reset();
  labels_.clear();
  extra_.clear();
}

void ToolMapper::set_label(const Slot& slot, const Cell& cell) {
  std::string text(trim(cell.as_text()));
  if (const auto length = slot.is_seq_len ? parse_integer(text) : std::nullopt) {
    if (!seq_len_) seq_len_ = length;
    if (seq_len_ == length) return;
  }
  labels_.emplace_back(slot.label_key, std::move(text));
}

bool ToolMapper::take_for_series(const Slot& slot, const Cell& cell) {
  if (!slot.is_name && !slot.is_label) return false;
  if (holds_nothing(cell)) return true;
  if (slot.is_name) name_ = cell.as_text();
  if (slot.is_label) set_label(slot, cell);
  return true;
}

void ToolMapper::refuse_as_value(const Slot& slot) const {
  if (!slot.is_value || has_value_ || reading_.options.value.empty()) return;
  throw Error(
      "{0}: --value {1} is not a time, so it cannot be the latency. Leave out --value, and see it "
      "with: latdb report --metric {1}",
      reading_.input.name(), in_quotes(value_));
}

void ToolMapper::name(std::string_view field, std::string_view text) {
  const Slot& slot = slot_of(field);
  refuse_as_value(slot);
  const bool is_taken = take_for_series(slot, string_cell(text));
  // It stands in where a record lacks the field that --name-field gives.
  if (name_.empty()) name_ = trim(text);
  const ReadOptions& options = reading_.options;
  if (!is_taken && !(options.name_field.empty() && options.name.empty())) {
    keep(field, string_cell(text));
  }
}

void ToolMapper::label(std::string_view field, const Cell& cell) {
  const Slot& slot = slot_of(field);
  if (!take_for_series(slot, cell) && !holds_nothing(cell)) set_label(slot, cell);
}

void ToolMapper::offer(std::string_view field, std::string_view text) {
  take_for_series(slot_of(field), string_cell(text));
}

void ToolMapper::keep(std::string_view field, const Cell& cell) {
  if (!holds_nothing(cell)) extra_.add(field, cell);
}

void ToolMapper::detail(std::string_view field, const Cell& cell) {
  const Slot& slot = slot_of(field);
  refuse_as_value(slot);
  if (!take_for_series(slot, cell) && !is_not_finite(cell)) keep(field, cell);
}

void ToolMapper::time(std::string_view field, const Cell& cell, Unit unit) {
  const Slot& slot = slot_of(field);
  const bool is_taken = take_for_series(slot, cell);
  if (slot.is_value && !has_value_) return read_value(slot, cell, unit);
  if (!is_taken) keep_time(slot, cell, unit);
}

void ToolMapper::counter(std::string_view field, const Cell& cell) {
  const Slot& slot = slot_of(field);
  std::optional<Unit> unit = slot.named_unit;
  if (slot.is_value && !unit && !has_value_ && !reading_.options.value.empty()) {
    if (is_rate_name(field)) refuse_as_value(slot);
    unit = reading_.options.unit;
    if (!unit) {
      throw Error(
          "{0}: --value {1} has no unit. If it is a time, pass --unit ns, us, ms or s; anything "
          "else cannot be the latency",
          reading_.input.name(), in_quotes(value_));
    }
  }
  --field_count_;
  unit ? time(field, cell, *unit) : detail(field, cell);
}

void ToolMapper::keep_time(const Slot& slot, const Cell& cell, Unit unit) {
  const std::optional<Number> time = cell.as_duration(unit);
  if (!time) return;
  const std::optional<Number> amount = slot.named_unit == unit ? cell.as_number() : std::nullopt;
  if (amount || !slot.named_unit)
    return extra_.add(slot.time_key, number_cell(amount.value_or(*time)));
  extra_.add(slot.time_key + "_us", number_cell(*time));
}

void ToolMapper::read_value(const Slot& slot, const Cell& cell, Unit unit) {
  has_value_ = has_seen_value_ = true;
  if (unit != value_unit_) {
    if (const std::optional<Unit> given = reading_.options.unit; given && given != unit) {
      throw Error("{}: --unit {} contradicts the {} format, which has {} in {}",
                  reading_.input.name(), unit_name(*given), reading_.receipt.format, slot.label_key,
                  unit_name(unit));
    }
    reading_.receipt.value_field = slot.label_key;
    reading_.receipt.unit = value_unit_ ? "" : unit_name(unit);
    value_unit_ = unit;
  }
  if (is_untimed_) return keep_time(slot, cell, unit);
  sample_.wall_us = cell.as_duration(unit);
  if (sample_.wall_us ? sample_.wall_us->as_real() < 0 : !cell.is_missing()) {
    problem_ = fmt::format("{} {} is {}", slot.label_key, in_quotes(cell.as_text()),
                           sample_.wall_us ? "negative" : "not a number");
  }
}

std::string_view ToolMapper::labels_json() {
  if (labels_ != previous_labels_) {
    labels_json_ = json_object(StringMap(labels_.begin(), labels_.end()));
    previous_labels_ = labels_;
  }
  return labels_json_;
}

void ToolMapper::add(std::int64_t count) {
  has_records_ |= has_value_ || !is_untimed_;
  if (!has_value_ && !is_untimed_) return reading_.skip(line_);
  if (!problem_.empty()) return reading_.reject(line_, problem_);
  const SeriesId series =
      reading_.sink.series({name_.empty() ? default_series_name : name_, seq_len_, labels_json()});
  sample_.extra = extra_.finish();
  for (; count > 0; --count) reading_.sink.add(series, sample_);
}

void ToolMapper::note_means(std::string_view what) {
  reading_.note(
      fmt::format("each value is a mean over {}, so their p99 is not one operation's p99", what));
}

void ToolMapper::finish() {
  if (slots_.empty()) return;
  const auto refuse = [this](std::string_view option, const std::string& typed,
                             std::string_view what) {
    std::vector<std::string> fields;
    fields.reserve(slots_.size());
    for (const auto& [path, slot] : slots_) fields.push_back(slot.label_key);
    throw Error("{}: {} {} is not a {} in this {} file, whose fields are {}", reading_.input.name(),
                option, in_quotes(typed), what, reading_.receipt.format, listed(fields));
  };
  const ReadOptions& options = reading_.options;
  if (!has_seen_value_ && has_records_) {
    refuse(options.value.empty() ? "choose the latency with --value, since" : "--value", value_,
           "time");
  }
  if (!has_seen_name_field_ && !options.name_field.empty()) {
    refuse("--name-field", options.name_field, "field");
  }
  if (!unseen_labels_.empty()) refuse("--label", unseen_labels_.front(), "field");
}

}  // namespace latdb
