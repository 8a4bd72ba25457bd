#include "src/read/map/mapper.hpp"

#include <algorithm>

#include "ext/base/limits.hpp"

namespace latdb {
namespace {

void rename_fields(Fields& fields, const ReadOptions& options) {
  for (const auto& [name, written] : options.renamings) {
    auto found = fields.end();
    for (auto other = written.begin(); other != written.end() && found == fields.end(); ++other)
      found = std::ranges::find(fields, *other, &Field::name);
    if (found == fields.end() || std::ranges::count(fields, name, &Field::name) > 0) continue;
    Field renamed(name, found->declared);
    renamed.alias = found->name;
    *found = std::move(renamed);
  }
}

}  // namespace

Mapper::Mapper(Reading& reading, const Dialect& dialect)
    : reading_(reading),
      closed_loop_(std::max(dialect.closed_loop, reading.options.closed_loop)),
      sniffer_(reading, dialect),
      builder_(reading, closed_loop_ != ClosedLoop::no) {
  const Declared declared{dialect.is_tools ? Declared::Kind::detail : Declared::Kind::nothing};
  for (const auto& [key, value] : reading.options.fixed_fields) {
    fixed_fields_.emplace_back(key, declared);
    completed_cells_.push_back(fixed_cell(value));
  }
  for (const std::string_view name : reading.input.envelope_names())
    fixed_fields_.emplace_back(name, declared);
  envelope_.resize(reading.input.envelopes().width());
  if (!reading.options.span_id.empty()) check_spans(reading.options.span_id);
}

void Mapper::set_fields(std::span<const std::string_view> paths,
                        std::span<const Declared> declared) {
  if (shape_ != nullptr && std::ranges::equal(paths, shape_->paths) &&
      (declared.empty() ||
       std::ranges::equal(declared, std::span(*shape_->fields).last(paths.size()), {}, {},
                          &Field::declared))) {
    return;
  }
  // One too many is enough for add(), which knows the line, to refuse the record.
  paths = paths.first(std::min(paths.size(), limits::fields_per_record + 1));
  const auto declaration = [&](std::size_t i) {
    return declared.empty() ? Declared() : declared[i];
  };
  std::string key;
  for (std::size_t i = 0; i < paths.size(); ++i) {
    key.append(std::to_string(paths[i].size())).append(":").append(paths[i]);
    key += static_cast<char>(declaration(i).kind);
    key += declaration(i).unit ? static_cast<char>(*declaration(i).unit) : '-';
  }
  if (shape_bytes_ > 16 * limits::mebibyte) {
    shapes_.clear();
    shape_bytes_ = 0;
  }
  shape_ = &shapes_[key];
  if (shape_->fields) return;
  const auto fields = std::make_shared<Fields>();
  for (std::size_t i = 0; i < paths.size(); ++i) {
    fields->emplace_back(paths[i].substr(0, limits::field_name_bytes + 1), declaration(i));
  }
  for (const Field& field : *fields) shape_->paths.push_back(field.path);
  rename_fields(*fields, reading_.options);
  fields->insert(fields->begin(), fixed_fields_.begin(), fixed_fields_.end());
  for (Field& wrappers : std::span(*fields).first(fixed_fields_.size()).last(envelope_.size())) {
    if (std::ranges::count(*fields, wrappers.name, &Field::name) > 1)
      wrappers = Field("wrapper_" + wrappers.name, wrappers.declared);
  }
  sniffer_.observe(*fields);
  shape_->fields = fields;
  shape_bytes_ += 9 * key.size() + (fields->size() + 2) * (sizeof(Field) + sizeof(Column));
}

void Mapper::check_limits(const Fields& fields, std::int64_t line) const {
  if (fields.size() > limits::fields_per_record) reading_.input.fail_too_many_fields(line);
  for (const Field& field : fields) {
    if (field.path.size() <= limits::field_name_bytes) continue;
    reading_.input.fail(line,
                        fmt::format("the name of the field {} is longer than the limit of {} bytes",
                                    in_quotes(field.name), with_commas(limits::field_name_bytes)));
  }
}

void Mapper::add(std::span<const std::string_view> texts, Position position) {
  cells_.resize(texts.size());
  for (std::size_t i = 0; i < texts.size(); ++i) cells_[i].text = texts[i];
  add(cells_, {position});
}

void Mapper::add(std::span<const Cell> cells, const Origin& origin) {
  if (!shape_->plan) check_limits(*shape_->fields, origin.position.line);
  if (!reading_.options.missing.empty()) cells = without_missing(cells);
  if (!fixed_fields_.empty()) cells = with_fixed(cells, origin.position.line);
  if (sniffer_.has_decided()) return map(*shape_, cells, origin);
  survey_.add(shape_->fields, cells, origin);
  if (survey_.is_full(reading_.options.opening_records)) conclude_survey();
}

std::span<const Cell> Mapper::without_missing(std::span<const Cell> cells) {
  blanked_cells_.assign(cells.begin(), cells.end());
  for (Cell& cell : blanked_cells_) {
    if (reading_.options.stands_for_missing(cell)) cell = {};
  }
  return blanked_cells_;
}

std::span<const Cell> Mapper::with_fixed(std::span<const Cell> cells, std::int64_t line) {
  completed_cells_.resize(fixed_fields_.size() - envelope_.size());
  reading_.input.envelopes().find_line(line, envelope_);
  std::ranges::transform(envelope_, std::back_inserter(completed_cells_), string_cell);
  completed_cells_.insert(completed_cells_.end(), cells.begin(), cells.end());
  return completed_cells_;
}

void Mapper::read_ahead(ScannerMaker make_scanner) {
  // Stalls are looked for, and made up for, one record after another.
  if (closed_loop_ == ClosedLoop::no && !reading_.options.expected_interval_us && !spans_)
    ahead_.emplace(reading_, std::move(make_scanner));
}

std::int64_t Mapper::add_parsed_lines() {
  const Excerpt* const excerpt = reading_.input.excerpt();
  // A guess from so few times is tested against all of them.
  constexpr std::int64_t few_samples = 100;
  if (!ahead_ ||
      (excerpt != nullptr && !excerpt->is_settled_after(reading_.input.wrapped_line(last_line_))) ||
      (stored_ < few_samples && !times_differ_))
    return 0;
  const ReadAhead::Taken taken = ahead_->take(builder_.told);
  stored_ += taken.records;
  return taken.lines;
}

void Mapper::conclude_survey() {
  Sniffer::Plans plans = sniffer_.decide(survey_);
  for (const Survey::Record& record : survey_.records()) {
    if (!sniffer_.has_decided()) {
      reading_.skip(record.origin.position.line);  // Records with a latency may yet follow.
      continue;
    }
    Shape shape{record.fields, plans.at(record.fields.get())};
    map(shape, record.cells, record.origin);
  }
  for (auto& [key, shape] : shapes_) shape.plan = plans[shape.fields.get()];
  survey_.clear();
  const DateGaps& gaps = builder_.dates().gaps();
  const TimeZone& zone = reading_.options.zone;
  if (gaps.lacks_zone && !reading_.options.is_zone_fixed) {
    reading_.note(fmt::format(
        "dates without a zone were taken for {}{}", zone.name(),
        reading_.options.names_given.contains("tz") ? "" : "; --tz ZONE says otherwise"));
  }
  if (gaps.lacks_year)
    reading_.note("dates without a year were put within a year before the file was last written");
}

void Mapper::map(Shape& shape, std::span<const Cell> cells, const Origin& origin) {
  const std::int64_t line = last_line_ = origin.position.line;
  if (!shape.plan || !sniffer_.still_holds(*shape.plan, cells)) {
    if (shape.plan && ahead_) ahead_->forget();
    shape.plan = sniffer_.plan_for(*shape.fields, cells, line);
  }
  const Plan& plan = *shape.plan;

  builder_.use_plan(shape.plan);
  if (plan.rules_out(cells)) return reading_.skip(line);
  const std::optional<BadCell> bad = builder_.read(cells, origin);
  if (origin.position.unterminated && is_cut_short(plan, cells, bad))
    return reading_.skip_cut_short(line);
  const bool is_failed_attempt =
      origin.outcome == Outcome::undone || (!plan.wall_column && builder_.has_failed() &&
                                            sniffer_.takes_for_attempt(plan, builder_.is_named()));
  if (!plan.wall_column && !is_failed_attempt)
    return sniffer_.skip_record(plan, cells, builder_.has_failed(), line);
  if (bad) return refuse(plan.columns[bad->column].field, cells[bad->column], bad->problem, line);
  if (!plan.lacking_field.empty() && !is_failed_attempt)
    return reading_.reject(line, "the record has no " + plan.lacking_field);
  if (spans_ && !spans_->admits(plan, cells, builder_.sample.wall_us, line)) return;

  builder_.store();
  mind_stalls(cells);
  if (stored_++ == 0) first_time_ = builder_.sample.wall_us;
  times_differ_ = times_differ_ || builder_.sample.wall_us != first_time_;
  if (previous_plan_ != shape.plan) previous_plan_ = shape.plan;
  if (ahead_ && &shape == shape_) ahead_->learn(shape.paths, *shape.fields, shape.plan);
  previous_ended_in_value_ = !cells.empty() && !cells.back().text.empty();
}

void Mapper::mind_stalls(std::span<const Cell> cells) {
  if (const std::optional<Number> interval = reading_.options.expected_interval_us) {
    added_ += builder_.store_held_back(*interval, cells);
  } else if (closed_loop_ != ClosedLoop::no) {
    const std::optional<double> moment = builder_.moment_s();
    if (!moment) return;
    const std::optional<Number>& wall_us = builder_.sample.wall_us;
    if (!wall_us) return stalls_.add(*moment, std::nullopt);
    const double latency = wall_us->as_real() / 1e6;
    stalls_.add(*moment - (closed_loop_ == ClosedLoop::end ? latency : 0), latency);
  }
}

bool Mapper::is_cut_short(const Plan& plan, std::span<const Cell> cells,
                          const std::optional<BadCell>& bad) const {
  if (!previous_plan_ || cells.empty()) return false;
  const std::string_view last = cells.back().text;
  const bool ends_in_wall = plan.wall_column == cells.size() - 1;
  const auto is_essential = [](const Column& column) {
    return column.uses.has_any({Use::wall, Use::unit, Use::name, Use::label, Use::seq_len});
  };
  if (last.empty()) {
    if (previous_ended_in_value_ && is_essential(plan.columns.back())) return true;
  } else if (is_digit(last.front()) &&
             ((bad && bad->column + 1 == cells.size()) || (ends_in_wall && last.ends_with('m')))) {
    return true;  // "12.5m" would otherwise be read as minutes.
  }
  const std::vector<Column>& previous = previous_plan_->columns;
  const bool lacks_later_fields =
      cells.size() < previous.size() &&
      std::equal(plan.columns.begin(), plan.columns.end(), previous.begin(),
                 [](const Column& a, const Column& b) { return a.field.path == b.field.path; });
  if (!lacks_later_fields) return false;
  // The line may as well be whole, and is kept if a cut could not have changed its time or series.
  const bool may_end_early = ends_in_wall
                                 ? !last.ends_with('s')
                                 : !last.empty() && plan.columns.back().uses != UseSet{Use::extra};
  return may_end_early ||
         std::any_of(previous.begin() + std::ssize(cells), previous.end(), is_essential);
}

void Mapper::refuse(const Field& field, const Cell& cell, std::string_view problem,
                    std::int64_t line) {
  const std::string cause = explain_problem(field, cell, problem);
  if (problem == NumberStyle::ambiguous) reading_.input.fail(line, cause);
  if (problem == NumberStyle::no_unit && !previous_plan_) sniffer_.ask_for_unit(cause, line);
  reading_.reject(line, cause);
}

void Mapper::finish() {
  if (!sniffer_.has_decided()) conclude_survey();
  sniffer_.confirm(stored_, times_differ_);
  if (spans_) spans_->finish();
  if (reading_.options.expected_interval_us) {
    reading_.receipt.notes.push_back(
        fmt::format("--expected-interval added {}; --where synthetic!=true leaves them out",
                    counted(added_, "sample")));
  }
  if (std::string remark = stalls_.remark(); !remark.empty())
    reading_.receipt.notes.push_back(std::move(remark));
}

}  // namespace latdb
