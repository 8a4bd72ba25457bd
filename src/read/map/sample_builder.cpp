#include "src/read/map/sample_builder.hpp"

#include <algorithm>

#include "ext/base/limits.hpp"
#include "ext/values/exact_time.hpp"
#include "src/read/map/names.hpp"

namespace latdb {
namespace {

// Tools write these for a figure that they could not work out.
bool is_not_finite(std::string_view text) {
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  return is_one_of(text, {"NaN", "nan", "Inf", "inf", "INF", "Infinity"});
}

}  // namespace

Cell fixed_cell(const std::string& value) {
  const std::optional<Number> number = parse_number(value);
  return number && number_text(*number) == value ? number_cell(*number) : string_cell(value);
}

SampleBuilder::SampleBuilder(Reading& reading, bool needs_moments)
    : options_(reading.options),
      is_for_excerpt_(reading.input.excerpt() != nullptr),
      reading_(&reading),
      needs_moments_(needs_moments) {}

void SampleBuilder::use_plan(const std::shared_ptr<const Plan>& plan) {
  if (plan == plan_) return;
  plan_ = plan;
  verdicts_.resize(std::max(verdicts_.size(), plan->columns.size()));
  for (std::size_t i = 0; i < plan->columns.size(); ++i) verdicts_[i].text.reset();
}

void SampleBuilder::start(const Origin& origin) {
  // A copy compiles to a few moves, where `= {}` becomes a slow string instruction.
  static constinit Sample blank;
  sample = blank;
  key = {};
  line_ = origin.position.line;
  // --failed replaces a tool's own verdict, but a record without a real time is never a success.
  const bool is_overruled = plan_->has_failure_rules && origin.outcome == Outcome::failure;
  outcome_ = is_overruled ? Outcome::success : origin.outcome;
  has_news_ = is_named_ = is_answered_ = is_after_scheme_ = false;
  jobs_.reset();
  count_ = origin.count;
  clock_s_.reset();
  extra_.clear();
  labels_.clear();
  unknown_statuses_.clear();
}

std::optional<BadCell> SampleBuilder::read(std::span<const Cell> cells, const Origin& origin) {
  start(origin);
  std::optional<BadCell> bad;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const std::string_view problem = read_cell(i, cells);
    if (!problem.empty() && !bad) bad = BadCell{i, problem};
  }
  if (!bad && plan_->reads_across) bad = read_across(cells);
  if (const std::optional<std::size_t> index = plan_->wrapper_date_column;
      index && !sample.ts && plan_->columns[*index].is_wanted)
    sample.ts = date_in(plan_->columns[*index], cells[*index]);
  if (plan_->name_kind != NameKind::plain) classify_name(cells);
  return bad;
}

void SampleBuilder::classify_name(std::span<const Cell> cells) {
  if (const std::optional<std::size_t> index = plan_->message_column; !is_named_ && index) {
    if (cells[*index].holds_nothing()) return;
    read_name(plan_->columns[*index], cells[*index], NameStyle::message);
  }
  if (!is_named_) return;
  // Any other text is only held to the limit on names.
  const bool is_route =
      plan_->name_kind == NameKind::route && path_start(key.name) != std::string_view::npos;
  const std::optional<std::size_t> status = plan_->status_column;
  const bool is_not_found =
      status && key.name.starts_with('/') && cells[*status].as_number() == Number::integer(404);
  const bool is_tools_own = !is_route && plan_->name_as == NameStyle::plain;
  key.kind = is_tools_own   ? NameKind::plain
             : !is_route    ? NameKind::message
             : is_not_found ? NameKind::not_found
                            : NameKind::route;
}

// Returns what is wrong with the cell, if anything.
std::string_view SampleBuilder::read_cell(std::size_t index, std::span<const Cell> cells) {
  const Column& column = plan_->columns[index];
  const Cell& cell = cells[index];
  const NumberStyle& numbers = plan_->numbers;
  std::string_view problem;
  // A cell that does not fit a use that the sample can do without is kept in `extra`.
  for (UseSet uses = column.uses; !uses.empty() && problem.empty();) {
    switch (const Use use = uses.take()) {
      case Use::wall:
        if (outcome_ == Outcome::undone) {
          uses.add(Use::extra_time);
        } else if (!plan_->start_column) {
          problem = read_time(
              column, cell,
              plan_->unit_column ? parse_unit(cells[*plan_->unit_column].text) : column.unit,
              sample.wall_us);
        }
        break;
      case Use::count:
        count_ = read_integer(cell);
        if (count_.value_or(-1) >= 0) break;
        problem = numbers.number(cell).problem == NumberStyle::ambiguous ? NumberStyle::ambiguous
                                                                         : "is not a count";
        break;
      case Use::clock:
        if (const auto seconds = numbers.number(cell).amount) clock_s_ = seconds->as_real();
        break;
      case Use::kernel:
        problem = read_time(column, cell, column.unit, sample.kernel_us);
        if (problem.empty() || column.field.unit || problem == NumberStyle::ambiguous) break;
        problem = {};
        sample.kernel_us.reset();
        uses.add(Use::extra);
        break;
      case Use::metric:
        if (cell.kind == Cell::Kind::json &&
            (is_one_of(cell.text, {"true", "false"}) || cell.text.starts_with('[')))
          break;
        problem = numbers.time(column.field, cell, column.unit.value_or(Unit::us)).problem;
        break;
      case Use::default_name:
        if (is_named_) break;
        [[fallthrough]];
      case Use::name:
        if (!cell.holds_nothing() && !read_name(column, cell, plan_->name_as) &&
            options_.keeps(column.field))
          uses.add(Use::extra);
        break;
      case Use::seq_len:
        if (const auto length = read_integer(cell);
            length && length == key.seq_len.value_or(*length)) {
          key.seq_len = length;
          uses.remove(Use::label);
        } else if (!uses.has(Use::label) && !cell.is_missing()) {
          problem = numbers.number(cell).problem == NumberStyle::ambiguous
                        ? NumberStyle::ambiguous
                        : "is not a whole number";
        }
        break;
      case Use::label:
        if (cell.holds_nothing()) break;
        labels_.emplace_back(
            column.field.name,
            (column.keeps_spelling ? cell : numbers.kept(cell, buffer_)).as_text());
        if (std::string& label = labels_.back().second; !is_plainly_public(column, label))
          label = series_text(column, label);
        break;
      case Use::sample_id:
        sample.sample_id = read_integer(cell);
        if (!sample.sample_id) uses.add(Use::extra);
        break;
      case Use::timestamp:
        if (column.is_wanted || needs_moments_) read_date(column, cell, cells);
        if (!sample.ts) uses.add(Use::extra);
        break;
      case Use::mem_read:
      case Use::mem_write: {
        const NumberStyle::Measured measured = numbers.number(cell);
        (use == Use::mem_read ? sample.mem_read : sample.mem_write) = measured.amount;
        problem = measured.problem;
        break;
      }
      case Use::jobs:
        jobs_ = parse_digits(cell.text);
        break;
      case Use::outcome:
        judge(column, cell, verdicts_[index]);
        break;
      case Use::extra:
        if (column.is_wanted) extra_.add(column, kept(column, cell));
        break;
      case Use::extra_time:
        if (column.is_wanted) keep_time(column, cell);
        break;
      case Use::start:
      case Use::addend:
      case Use::per:
      case Use::name_part:
      case Use::timestamp_part:
      case Use::unit:
      case Use::default_timestamp:
        break;
    }
  }
  return problem;
}

// Returns whether `text` holds a credential, and then leaves the rest in `masked_`.
bool SampleBuilder::mask_cell(const Column& column, std::string_view text) {
  if (is_plainly_public(column, text)) return false;
  masked_ = without_credentials(text, column.secrecy.value_or(Secrecy::none));
  if (masked_ == text) return false;
  if (!told.masked_fields.contains(column.field.name) && has_reader()) {
    reading_->note_masked(column.field.name);
    constexpr std::size_t most_remembered = 100;
    if (told.masked_fields.size() < most_remembered) told.masked_fields.insert(column.field.name);
  }
  return true;
}

// Benchmarks that differ only in a credential stay apart, and requests to one URL do not. Nor can
// anything in a log that is read in pieces, since each piece would number them anew.
std::string_view SampleBuilder::series_text(const Column& column, std::string_view text) {
  if (!mask_cell(column, text)) return text;
  const bool is_request = !column.field.is_declared() && contains(masked_, "?");
  if (!is_request && !is_for_excerpt_) {
    if (has_reader()) masked_ = lookalikes_[column.field.name].numbered(text, masked_);
  } else if (!told.pooling && has_reader()) {
    told.pooling = true;
    reading_->note("records that differ only in a masked credential share a series");
  }
  return masked_;
}

// Returns whether the name says all that the cell does, and always will.
bool SampleBuilder::read_name(const Column& column, const Cell& cell, NameStyle style) {
  const std::string_view written = cell.kind == Cell::Kind::number   ? buffer_ = cell.as_text()
                                   : cell.kind == Cell::Kind::string ? trim(cell.text)
                                                                     : cell.text;
  if (style == NameStyle::plain) {
    const bool lasts = cell.kind != Cell::Kind::number && is_plainly_public(column, written);
    set_name(lasts ? written : name_ = series_text(column, written));
    return true;
  }
  assign_name(name_, written, style, options_.routes);
  const bool says_all = name_ == written && is_statement(style);
  // A statement's name has no literals left.
  if (!is_statement(style) && !is_plainly_public(column, name_)) name_ = series_text(column, name_);
  if (!name_.empty()) set_name(name_);
  return says_all;
}

std::optional<BadCell> SampleBuilder::read_across(std::span<const Cell> cells) {
  std::string joined;
  for (const std::size_t index : plan_->name_columns) {
    if (!cells[index].holds_nothing())
      (joined += joined.empty() ? "" : "/") +=
          series_text(plan_->columns[index], cells[index].as_text());
  }
  if (!joined.empty()) {
    assign_name(name_, joined, plan_->name_as, options_.routes);
    set_name(name_);
  }
  for (const std::size_t index : plan_->timestamp_part_columns) {
    const Column& column = plan_->columns[index];
    const auto time = plan_->numbers.time(column.field, cells[index], column.unit).amount;
    if (sample.ts && time) *sample.ts += time->as_real() / 1e6;
  }
  if (outcome_ == Outcome::undone) return std::nullopt;
  return derive_time(*plan_, cells, has_failed(), sample.wall_us);
}

std::int64_t SampleBuilder::store_held_back(Number interval_us, std::span<const Cell> cells) {
  if (!is_new_ || !sample.wall_us || *sample.wall_us <= interval_us || sample.count == 0) return 0;
  const Picoseconds interval = to_picoseconds(interval_us).value_or(1);
  const std::optional<Picoseconds> waited = to_picoseconds(*sample.wall_us);
  if (!waited || *waited / interval - 1 > limits::added_samples - added_) {
    reading_->input.fail(
        line_, fmt::format("--expected-interval would add more samples than the limit of {}",
                           with_commas(limits::added_samples)));
  }
  const auto missed = static_cast<std::int64_t>(*waited / interval - 1);
  added_ += missed;

  // They keep what tells where the stall was, but none of its measurements.
  extra_.clear();
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const Column& column = plan_->columns[i];
    if (column.is_wanted && column.uses.has(Use::extra) && !column.unit &&
        column.type != Column::Type::time)
      extra_.add(column, kept(column, cells[i]));
  }
  if (reading_->sink.wants_details()) extra_.add("synthetic", {Cell::Kind::json, "true", {}});
  Sample added;
  added.ts = sample.ts;
  added.is_added = true;
  added.extra = extra_.finish();
  added.count = sample.count;
  const SeriesId id = reading_->sink.series(key);
  for (std::int64_t i = 1; i <= missed; ++i) {
    added.wall_us = in_microseconds(*waited - i * interval);
    reading_->sink.add(id, added);
  }
  return missed * sample.count;
}

std::string_view SampleBuilder::read_time(const Column& column, const Cell& cell,
                                          std::optional<Unit> unit,
                                          std::optional<Number>& time) const {
  const NumberStyle::Measured measured = plan_->numbers.time(column.field, cell, unit);
  time = measured.amount;
  return time && time->as_real() < 0 ? "is negative" : measured.problem;
}

std::optional<std::int64_t> SampleBuilder::read_integer(const Cell& cell) const {
  const std::optional<Number> number = plan_->numbers.number(cell).amount;
  if (!number) return std::nullopt;
  const Number narrow = number->is_integer() ? *number : Number::narrowest(number->as_real());
  return narrow.is_integer() ? std::optional(narrow.as_integer()) : std::nullopt;
}

std::optional<double> SampleBuilder::date_in(const Column& column, const Cell& cell) {
  if (cell.kind != Cell::Kind::number) {
    if (const auto ts = dates_.read(trim(cell.text), plan_->dates)) return ts;
  }
  const std::optional<Number> amount = plan_->numbers.kept(cell, buffer_).as_number();
  return amount ? timestamp_from_number(*amount, column.unit) : std::nullopt;
}

// The receipt tells of the first cell that is meant as a date and cannot be read.
void SampleBuilder::read_date(const Column& column, const Cell& cell, std::span<const Cell> cells) {
  const std::string_view clock = plan_->clock_column ? cells[*plan_->clock_column].text : "";
  if (clock.find(':') != std::string_view::npos) {
    sample.ts = dates_.read(buffer_.assign(cell.text).append(" ").append(clock), plan_->dates);
  }
  if (!sample.ts) sample.ts = date_in(column, cell);
  if (sample.ts || told.unread_date || cell.is_missing()) return;
  const bool may_be_duration = column.field.role == Role::time && options_.time_field.empty();
  if (may_be_duration &&
      (plan_->numbers.kept(cell, buffer_).as_number() || spells_quantity(cell.text)))
    return;
  if (!has_reader()) return;
  told.unread_date = true;
  const std::string_view text = trim(cell.text);
  const bool has_date = whole_date(text, plan_->dates.order).has_value();
  const bool is_ambiguous = !has_date && plan_->dates.order == DateOrder::unknown &&
                            whole_date(text, DateOrder::day_first);
  reading_->note(
      fmt::format("line {}: {} {} {}; such values are kept in extra and not in ts",
                  reading_->input.line_in_file(line_), column.field.name, in_quotes(cell.as_text()),
                  is_ambiguous ? "could have the day or the month first, which --date-order says"
                  : has_date   ? "has a zone with several meanings, and --tz says which"
                               : "is not a date that latdb reads"));
}

void SampleBuilder::judge(const Column& column, const Cell& cell, Verdict& verdict) {
  if (verdict.text != cell.text || verdict.number != cell.number) {
    verdict.text = cell.text;
    verdict.number = cell.number;
    verdict.is_answer = column.field.role == Role::status && is_http_answer(cell);
    if (plan_->has_failure_rules) {
      const auto matches = [&](const FieldRule& rule) { return rule.matches(cell); };
      verdict.outcome =
          std::ranges::any_of(column.failed_if, matches) ? Outcome::unanswered : Outcome::success;
    } else {
      verdict.outcome = column.has_http_codes ? outcome_among_http_codes(cell)
                                              : outcome_of(column.field.role, cell);
    }
    if (verdict.outcome == Outcome::unknown)
      verdict.status = column.field.name + ' ' + in_quotes(cell.as_text());
  }
  is_answered_ = is_answered_ || verdict.is_answer;
  if (verdict.outcome == Outcome::unknown) unknown_statuses_.push_back(&verdict.status);
  outcome_ = std::max(outcome_, verdict.outcome);
}

// The cell as it goes to `extra`, where an empty one is left out.
Cell SampleBuilder::kept(const Column& column, const Cell& cell) {
  if (column.field.is_declared() && (cell.holds_nothing() || is_not_finite(cell.text))) return {};
  // An access log parts an unquoted "auth=Bearer abc" into two fields, the second without a name.
  if (std::exchange(is_after_scheme_, false) && column.field.name.starts_with("field"))
    return string_cell(mask);
  if (column.secrecy > Secrecy::none) is_after_scheme_ = is_scheme(cell.text);
  const bool is_number = cell.kind == Cell::Kind::number;
  if (is_number ? column.secrecy == Secrecy::always && mask_cell(column, cell.as_text())
                : !is_plainly_public(column, cell.text) && mask_cell(column, cell.text)) {
    const bool stays_json = cell.kind == Cell::Kind::json && masked_ != mask;
    return {stays_json ? cell.kind : Cell::Kind::string, masked_, {}};
  }
  return column.keeps_spelling ? cell : plan_->numbers.kept(cell, buffer_);
}

std::optional<std::string_view> SampleBuilder::leaf_for(const Column& column, const Cell& cell) {
  has_news_ = is_after_scheme_ = false;
  extra_.clear();
  const std::string_view leaf = extra_.value_of(kept(column, cell));
  if (has_news_ || is_after_scheme_ || leaf.starts_with('[') || leaf.starts_with('{'))
    return std::nullopt;
  return leaf;
}

void SampleBuilder::keep_time(const Column& column, const Cell& cell) {
  const NumberStyle& numbers = plan_->numbers;
  if (const auto amount = column.is_in_named_unit ? numbers.number(cell).amount : std::nullopt) {
    extra_.add(column, number_cell(*amount));
  } else if (const auto time = numbers.time(column.field, cell, column.unit).amount) {
    extra_.add(buffer_.assign(column.key).append("_us"), number_cell(*time));
  }
}

void SampleBuilder::complete() {
  if ((sample.failed = has_failed())) unknown_statuses_.clear();
  if (outcome_ == Outcome::unanswered && !is_answered_ && sample.wall_us == Number::integer(0))
    sample.wall_us.reset();
  sample.extra = extra_.finish();
  if (!labels_.empty()) {
    if (labels_ != previous_labels_) {
      labels_json_ = json_object(StringMap(labels_.begin(), labels_.end()));
      previous_labels_ = labels_;
    }
    key.labels = labels_json_;
  }
  if (!options_.name.empty()) key.name = options_.name;
}

void SampleBuilder::check_extra_size() {
  // The rows of a histogram have a limit of their own, so each may have a few bytes.
  constexpr std::size_t bytes_uncounted = 100;
  if (sample.extra.size() <= bytes_uncounted) return;
  extra_bytes_ +=
      (sample.extra.size() - bytes_uncounted) *
      static_cast<std::uint64_t>(
          reading_->sink.wants_rows() ? std::min(count_.value_or(1), limits::rows_from_counts) : 1);
  if (extra_bytes_ > limits::free_expansion_bytes &&
      extra_bytes_ / limits::extra_ratio > reading_->input.text_bytes()) {
    reading_->input.fail(line_, fmt::format("with their names, the samples' other fields pass the "
                                            "limit of {} times the size of the file",
                                            limits::extra_ratio));
  }
}

void SampleBuilder::store() {
  Excerpt* const excerpt = reading_->input.excerpt();
  if (excerpt != nullptr && !(is_new_ = excerpt->note_record(reading_->input.wrapped_line(line_))))
    return;
  complete();
  for (const std::string* const status : unknown_statuses_) {
    reading_->receipt.count_unknown_status(*status,
                                           std::min(count_.value_or(1), limits::counted_samples));
  }
  check_extra_size();
  Sink& sink = reading_->sink;
  const SeriesId id = sink.series(key);
  if (count_) {
    sink.declare_unordered(id);
    if ((sample.count = *count_) == 0) return;
  }
  sink.add(id, sample);
  if (jobs_) sink.declare_jobs(id, *jobs_);
}

}  // namespace latdb
