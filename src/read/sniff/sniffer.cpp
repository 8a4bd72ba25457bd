#include "src/read/sniff/sniffer.hpp"

#include <algorithm>

#include "src/read/sniff/latency_choice.hpp"
#include "src/read/sniff/planner.hpp"
#include "src/read/sniff/spelling.hpp"

namespace latdb {

Sniffer::Sniffer(Reading& reading, Dialect dialect)
    : reading_(reading),
      dialect_(std::move(dialect)),
      wanted_value_(reading.options.value.empty() ? dialect_.value : reading.options.value) {
  const ReadOptions& options = reading.options;
  const bool is_fixed = dialect_.is_tools && dialect_.delimiter == no_delimiter;
  file_plan_.numbers = {dialect_.delimiter, is_fixed ? DecimalMark::point : options.decimal_mark,
                        DecimalMark::unknown, is_fixed};
  file_plan_.dates = {options.date_order, options.zone, reading.input.written_at()};
  file_plan_.totals = options.totals;
  file_plan_.fixed_columns = options.fixed_fields.size() + reading.input.envelope_names().size();
  if (std::ranges::count(reading.input.envelope_names(), Message::field_names[Message::time]) > 0)
    file_plan_.wrapper_date_column = options.fixed_fields.size();
  file_plan_.has_failure_rules = !options.failed.empty();
  const auto expect = [&](const char* option, const std::string& typed) {
    if (!typed.empty() && !options.optional_fields.contains(typed))
      unseen_fields_.emplace_back(option, typed);
  };
  expect("--name-field", options.name_field);
  for (const std::string& label : options.labels) expect("--label", label);
  expect("--time-field", options.time_field);
  expect("--per", options.per);
  expect("--count", options.count);
  expect("--start", options.start);
  for (const FieldRule& rule : options.failed) expect("--failed", rule.field);
}

void Sniffer::observe(const Fields& fields) {
  constexpr std::size_t most_names = 1000;
  for (const Field& field : fields) {
    std::erase_if(unseen_fields_, [&](const auto& named) { return field.is_called(named.second); });
    if (names_seen_.size() < most_names && names_known_.insert(field.name).second)
      names_seen_.push_back(field.name);
  }
}

Sniffer::Plans Sniffer::decide(const Survey& survey) {
  value_ = dialect_.is_tools       ? Field(wanted_value_)
           : wanted_value_.empty() ? choose_latency(survey, reading_, dialect_.log)
                                   : survey.find(wanted_value_);
  if (!value_) {
    if (refusal_.empty()) refusal_ = why_no_latency(survey);
    if (dialect_.log != nullptr) dialect_.log->start_again();
    return {};
  }
  if (dialect_.log != nullptr) dialect_.log->settle(survey, *value_);
  // A failure's field may be on the failures alone, and a tool's records differ among themselves.
  const auto is_failure_rule = [](const auto& named) { return named.first == "--failed"; };
  if (!dialect_.is_tools && !std::ranges::all_of(unseen_fields_, is_failure_rule))
    require_named_fields();
  decide_spelling(file_plan_, survey, *value_, reading_.options.time_field);
  kinds_.observe(survey, file_plan_.numbers);

  Plans plans;
  for (const Survey::Record& record : survey.records()) {
    std::shared_ptr<Plan>& plan = plans[record.fields.get()];
    if (!plan) plan = plan_for(*record.fields, record.cells, record.origin.position.line);
    observe_types(*plan, record.cells);
  }
  if (!dialect_.is_tools) observe_names(survey);
  return plans;
}

void Sniffer::observe_names(const Survey& survey) {
  const Field* name = nullptr;
  for (const std::shared_ptr<const Plan>& plan : reading_.receipt.plans) {
    const auto named = std::ranges::find_if(
        plan->columns, [](const Column& column) { return column.uses.has(Use::name); });
    if (named == plan->columns.end()) {
      for (const Column& column : plan->columns) fields_of_unnamed_.insert(column.field.name);
    } else if (name == nullptr) {
      name = &named->field;
    }
  }
  const ReadOptions& options = reading_.options;
  if (name == nullptr || !options.name_field.empty() || !options.labels.empty()) return;
  if (const std::optional<std::string> finer = survey.find_finer_name(*name)) {
    reading_.note(fmt::format(
        "series go by {0}, which pools records of different {1}; --name-field {1} goes by that",
        name->name, *finer));
  }
}

std::shared_ptr<Plan> Sniffer::plan_for(const Fields& fields, std::span<const Cell> cells,
                                        std::int64_t line) {
  auto plan = std::make_shared<Plan>(plan_columns(file_plan_, fields, *value_, reading_));
  plan->first_line = line;
  kinds_.mark(*plan, fields);
  for (Column& column : plan->columns) {
    if (!dialect_.jobs_field.empty() && column.field.name == dialect_.jobs_field)
      column.uses.add(Use::jobs);
    if (!dialect_.clock_field.empty() && column.field.name == dialect_.clock_field)
      column.uses.add(Use::clock);
  }
  if (!plan->wall_column) return plan;
  refuse_fixed_twins(fields, line);
  observe_types(*plan, cells);

  Receipt& receipt = reading_.receipt;
  const Column& wall = plan->columns[*plan->wall_column];
  const std::string_view unit = wall.unit ? unit_name(*wall.unit) : "";
  if (receipt.plans.empty()) {
    receipt.value_field = wall.field.name;
    receipt.unit = unit;
    if (plan->start_column)
      receipt.value_field += " - " + plan->columns[*plan->start_column].field.name;
    for (const std::size_t addend : plan->addend_columns)
      receipt.value_field += " + " + plan->columns[addend].field.name;
    if (plan->per_column) reading_.note_means(plan->columns[*plan->per_column].field.name);
    if (!dialect_.is_tools) note_statistics(fields, wall.field);
    if (!dialect_.is_tools) note_counts(*plan);
  } else if (receipt.value_field == wall.field.name && receipt.unit != unit) {
    receipt.unit.clear();
  }
  constexpr std::size_t most_plans_kept = 100;
  if (receipt.plans.size() < most_plans_kept) receipt.plans.push_back(plan);
  return plan;
}

// Either value could be the one that a later --where means.
void Sniffer::refuse_fixed_twins(const Fields& fields, std::int64_t line) const {
  for (const auto& [key, value] : reading_.options.fixed_fields) {
    for (const Field& own : std::span(fields).subspan(file_plan_.fixed_columns)) {
      if (!own.is_called(key) && !own.name.starts_with(key + '.') &&
          !key.starts_with(own.name + '.'))
        continue;
      throw Error("{}:{}: the record has a field {} of its own; give --set another key than {}",
                  reading_.input.name(), reading_.input.line_in_file(line), in_quotes(own.name),
                  in_quotes(key));
    }
  }
}

void Sniffer::note_statistics(const Fields& fields, const Field& value) {
  const bool has_percentiles = std::ranges::count(fields, "percentile", &Field::stem) > 0;
  if (!value.is_statistic && !has_percentiles) return;
  reading_.note(
      fmt::format("{} is a statistic by {}, so the p99 of its values is not one operation's p99",
                  value.name, value.is_statistic ? "its name" : "the percentile beside it"));
}

// A table of nothing but values and counts is a histogram.
void Sniffer::note_counts(const Plan& plan) {
  const auto count = std::ranges::find_if(plan.columns, [](const Column& column) {
    return column.field.stem == "count" && column.uses == UseSet{Use::extra};
  });
  const auto others = std::ranges::count_if(plan.columns, [](const Column& column) {
    return column.uses.has_any({Use::extra, Use::timestamp, Use::count});
  });
  if (count == plan.columns.end() || others > 1) return;
  reading_.note(
      fmt::format("each record is one sample; if it stands for {0} of them, pass --count {0}",
                  count->field.name));
}

bool Sniffer::still_holds(const Plan& plan, std::span<const Cell> cells) {
  NumberStyle& numbers = file_plan_.numbers;
  if (plan.wall_column && numbers.is_decided_by(cells[*plan.wall_column])) {
    numbers.mark = decimal_mark_shown_by(trim(cells[*plan.wall_column].text));
  }
  return plan.numbers.mark == numbers.mark;
}

bool Sniffer::takes_for_attempt(const Plan& plan, bool is_named) const {
  const auto is_usual = [this](const Column& column) {
    return column.uses.has(Use::outcome) || fields_of_unnamed_.contains(column.field.name);
  };
  return !dialect_.is_tools &&
         (is_named || (!fields_of_unnamed_.empty() && std::ranges::all_of(plan.columns, is_usual)));
}

void Sniffer::skip_record(const Plan& plan, std::span<const Cell> cells, bool has_failed,
                          std::int64_t line) {
  reading_.skip(line);
  has_skipped_records_ = true;
  const std::string& value = value_.value().name;
  if (dialect_.is_tools)
    return reading_.note(fmt::format("records without {} were skipped", value));
  if (has_failed)
    reading_.note(fmt::format("lines with a failure but no {} and no name were skipped", value));
  for (std::size_t i = plan.fixed_columns; i < cells.size() && wanted_value_.empty(); ++i) {
    const Field& field = plan.columns[i].field;
    if (!field.is_statistic && could_be_latency(field, cells[i])) {
      reading_.note(fmt::format("lines with {0} but no {1} were skipped; --value {0} reads them",
                                field.name, value));
    }
  }
}

void Sniffer::ask_for_unit(const std::string& cause, std::int64_t line) const {
  const bool is_doubtful = wanted_value_.empty() && value_.value().role != Role::latency;
  if (dialect_.log != nullptr && is_doubtful) dialect_.log->offer_regex("");
  reading_.input.fail(line, fmt::format("{}; {}pass --unit ns, us, ms or s", cause,
                                        is_doubtful ? "if it is one operation's time, " : ""));
}

void Sniffer::confirm(std::int64_t samples, bool times_differ) const {
  if (dialect_.is_tools && names_seen_.empty()) return;
  const std::string& file = reading_.input.name();
  if (!value_ && dialect_.log != nullptr) dialect_.log->offer_regex("");
  if (!value_ && (wanted_value_.empty() || names_seen_.empty()))
    throw Error("{}: {}", file, refusal_);
  if (!value_ || (reading_.receipt.plans.empty() && has_skipped_records_)) {
    throw Error("{}: there is no field {}; the fields are {}{}", file, in_quotes(wanted_value_),
                listed(names_seen_),
                reading_.options.value.empty() ? ". Choose the latency with --value" : "");
  }
  require_named_fields();
  // An opening that is read again has borne out the guess before.
  if (wanted_value_.empty() && dialect_.delimiter == no_delimiter && !reading_.is_known(1))
    refuse_lone_match(samples, times_differ);
}

void Sniffer::require_named_fields() const {
  for (const auto& [option, typed] : unseen_fields_) {
    const std::string cause = fmt::format("{} {} is not a field; the fields are {}", option,
                                          in_quotes(typed), listed(names_seen_));
    // Where only failures have the field, a log may well lack it.
    if (option != "--failed" || dialect_.delimiter != no_delimiter)
      throw Error("{}: {}", reading_.input.name(), cause);
    reading_.note(cause);
  }
}

// One time on a page of text, or the same one again and again, is more likely a setting or a total.
void Sniffer::refuse_lone_match(std::int64_t samples, bool times_differ) const {
  const Field& value = value_.value();
  const bool is_plain = value.role == Role::latency;
  const std::int64_t skipped = reading_.receipt.skipped_lines;
  const bool is_lone = samples == 1 || (samples > 1 && samples < 100 && !is_plain && !times_differ);
  if (!is_lone || reading_.receipt.plans.empty() || skipped < samples * (is_plain ? 50 : 5)) return;
  const std::string cause = fmt::format(
      "{} is the only field with a time among {}, and may be a setting or a total{}", value.name,
      counted(skipped, "other line"),
      is_plain ? ". If this is the one result, pass --value " + as_shell_word(value.name) : "");
  if (dialect_.log != nullptr) dialect_.log->offer_regex(cause);
  throw Error("{}:{}: no samples: {}", reading_.input.name(),
              reading_.receipt.plans.front()->first_line, cause);
}

}  // namespace latdb
