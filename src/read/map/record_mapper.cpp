#include "src/read/map/record_mapper.hpp"

#include <algorithm>

#include "src/limits.hpp"

namespace latdb {
namespace {

using Use = Layout::Use;

}  // namespace

RecordMapper::RecordMapper(Reading& reading, const std::string& default_value, char delimiter)
    : reading_(reading),
      wanted_value_(reading.options.value.empty() ? default_value : reading.options.value),
      reader_(reading, delimiter) {}

void RecordMapper::set_fields(std::span<const std::string_view> paths) {
  if (shape_ != nullptr &&
      std::equal(paths.begin(), paths.end(), shape_->fields->begin(), shape_->fields->end(),
                 [](std::string_view path, const Field& field) { return path == field.path; })) {
    return;
  }
  // One too many is enough for add(), which knows the line, to refuse the record.
  paths = paths.first(std::min(paths.size(), limits::fields_per_record + 1));
  std::string key;
  for (const std::string_view path : paths)
    key.append(std::to_string(path.size())).append(":").append(path);
  if (shape_bytes_ > 16 * limits::mebibyte) {
    shapes_.clear();
    shape_bytes_ = 0;
  }
  shape_ = &shapes_[key];
  if (shape_->fields) return;
  shape_->fields = std::make_shared<Fields>(paths.begin(), paths.end());
  shape_bytes_ += 4 * key.size() + (paths.size() + 2) * sizeof(Field) + sizeof(Shape);
}

void RecordMapper::require_few_fields(Position position) const {
  if (shape_->fields->size() <= limits::fields_per_record) return;
  reading_.input.fail(position.line, fmt::format("a record has more fields than the limit of {}",
                                                 with_commas(limits::fields_per_record)));
}

std::int64_t RecordMapper::take_plain_lines(std::string_view line, const Locator& locate) {
  // Only a record that was stored shows what lines like it mean.
  if (!shape_->layout || !was_stored_) return 0;
  const auto take = [this] {
    if (!plain_lines_ || plain_fields_ != shape_->fields) return std::int64_t{0};
    const PlainLines::Taken taken =
        plain_lines_->add(reading_.input.window(), reader_.points_are_decimal(), reading_.sink);
    reading_.input.consume(taken.bytes);
    previous_ended_in_value_ |= taken.lines > 0;
    return taken.lines;
  };
  // Learning from every line would slow a file in which no two lines are alike.
  if (const std::int64_t lines = take(); lines > 0 || records_until_lesson_-- > 0) return lines;
  records_until_lesson_ = 256;
  if (auto learned = PlainLines::learn(*shape_->layout, reading_.options, line, locate())) {
    plain_lines_ = std::move(learned);
    plain_fields_ = shape_->fields;
  }
  return take();
}

void RecordMapper::add(std::span<const std::string_view> texts, Position position) {
  cells_.resize(texts.size());
  for (std::size_t i = 0; i < texts.size(); ++i) cells_[i].text = texts[i];
  add(cells_, position);
}

void RecordMapper::add(std::span<const Cell> cells, Position position) {
  if (!value_) {
    require_few_fields(position);
    survey_.add(shape_->fields, cells, position);
    if (survey_.is_full()) conclude_survey();
    return;
  }
  if (!shape_->layout) {
    require_few_fields(position);
    shape_->layout = lay_out(shape_->fields);
    shape_->may_be_plain = PlainLines::suit(*shape_->layout, reading_.options);
  }
  map(*shape_->layout, cells, position);
}

void RecordMapper::finish() {
  if (!value_) conclude_survey();
  if (value_) return;
  const std::string& file = reading_.input.name();
  if (names_seen_.empty()) throw Error("{}: no samples: the file has no records", file);
  if (!wanted_value_.empty()) {
    throw Error("{}: there is no field {}; the fields are {}", file, in_quotes(wanted_value_),
                listed(names_seen_));
  }
  throw Error(
      "{}: no samples: no field looks like a latency. The fields are {}; choose one with "
      "--value FIELD, and its unit with --unit",
      file, listed(names_seen_));
}

void RecordMapper::conclude_survey() {
  const ReadOptions& options = reading_.options;
  value_ = wanted_value_.empty()
               ? survey_.choose_latency(reading_.input.name(), reading_.receipt.skipped_lines > 0)
               : survey_.find(wanted_value_);
  if (!value_ && wanted_value_.empty()) value_ = survey_.find("value");
  if (value_ || names_seen_.empty()) names_seen_ = survey_.names();
  if (value_) {
    if (!options.name_field.empty()) require_field("--name-field", options.name_field);
    for (const std::string& label : options.labels) require_field("--label", label);
    describe_value();
    reader_.observe_styles(survey_, *value_);
    observe_names();
  }
  std::optional<Layout> layout;
  for (const Survey::Record& record : survey_.records()) {
    if (!value_) {
      reading_.skip(record.position.line);
      continue;
    }
    if (!layout || layout->fields != record.fields) layout = lay_out(record.fields);
    map(*layout, record.cells, record.position);
  }
  survey_.clear();
}

void RecordMapper::require_field(std::string_view option, const std::string& typed) const {
  if (survey_.find(typed)) return;
  throw Error("{}: {} {} is not a field; the fields are {}", reading_.input.name(), option,
              in_quotes(typed), listed(names_seen_));
}

void RecordMapper::describe_value() {
  const std::optional<Unit> given = reading_.options.unit;
  const std::optional<Unit> unit = given ? given : value_->unit;
  reading_.receipt.value_field = value_->name;
  reading_.receipt.unit = unit ? unit_name(*unit) : "";
}

void RecordMapper::observe_names() {
  const ReadOptions& options = reading_.options;
  std::set<const Fields*> seen;
  const Field* name = nullptr;
  for (const Survey::Record& record : survey_.records()) {
    if (!seen.insert(record.fields.get()).second) continue;
    const Layout layout(record.fields, *value_, options);
    if (!layout.wall_column) continue;
    const auto use = std::find(layout.uses.begin(), layout.uses.end(), Use::name);
    if (use == layout.uses.end()) {
      for (const Field& field : *record.fields) fields_of_unnamed_.insert(field.name);
    } else if (name == nullptr) {
      name = &(*record.fields)[static_cast<std::size_t>(use - layout.uses.begin())];
    }
  }
  if (name == nullptr || !options.name_field.empty() || !options.labels.empty()) return;
  if (const std::optional<std::string> finer = survey_.find_finer_name(*name)) {
    reading_.note(
        fmt::format("series go by {0}, which pools records of different {1}; "
                    "--name-field {1} goes by that",
                    name->name, *finer));
  }
}

Layout RecordMapper::lay_out(std::shared_ptr<const Fields> fields) {
  Layout layout(std::move(fields), *value_, reading_.options);
  if (!layout.wall_column) return layout;
  const Field& wall = (*layout.fields)[*layout.wall_column];
  if (const std::optional<Unit> given = reading_.options.unit;
      given && wall.unit && given != wall.unit) {
    reading_.note(fmt::format("--unit {} overrides the {} in the name {}", unit_name(*given),
                              unit_name(*wall.unit), in_quotes(wall.name)));
  }
  return layout;
}

// Whether the record being mapped, which has no latency field, is a sample all the same. A log's
// other errors differ from those by having no name, or where samples have none, fields of their
// own.
bool RecordMapper::is_failed_attempt(const Layout& layout) const {
  if (!reader_.sample().failed) return false;
  if (reader_.key().name != default_series_name) return true;
  return !fields_of_unnamed_.empty() &&
         std::all_of(layout.fields->begin(), layout.fields->end(), [this](const Field& field) {
           return field.role >= Role::failed || fields_of_unnamed_.contains(field.name);
         });
}

void RecordMapper::map(const Layout& layout, std::span<const Cell> cells, Position position) {
  was_stored_ = false;
  const std::optional<BadCell> bad = reader_.read(layout, cells, position.line);
  if (position.unterminated && is_cut_short(layout, cells, bad)) {
    return reading_.skip_cut_short(position.line);
  }
  if (!layout.wall_column && !is_failed_attempt(layout))
    return skip_record(layout, cells, position);
  if (bad) return refuse(layout, cells, position, *bad);

  const SeriesId series = reading_.sink.series(reader_.key());
  reading_.sink.add(series, reader_.sample());
  for (std::size_t i = 0; !jobs_field_.empty() && i < cells.size(); ++i) {
    if ((*layout.fields)[i].name != jobs_field_) continue;
    if (const auto jobs = whole_number(cells[i])) reading_.sink.declare_jobs(series, *jobs);
  }
  if (previous_fields_ != layout.fields) previous_fields_ = layout.fields;
  was_stored_ = true;
  previous_ended_in_value_ = !cells.back().text.empty();
}

bool RecordMapper::is_cut_short(const Layout& layout, std::span<const Cell> cells,
                                const std::optional<BadCell>& bad) const {
  if (!previous_fields_ || cells.empty()) return false;
  const std::string_view last = cells.back().text;
  const bool ends_in_wall = layout.wall_column == cells.size() - 1;
  const auto is_essential = [](Use use) {
    return use == Use::wall || use == Use::unit || use == Use::name || use == Use::label ||
           use == Use::seq_len;
  };
  if (last.empty()) {
    if (previous_ended_in_value_ && is_essential(layout.uses.back())) return true;
  } else if (is_digit(last.front()) &&
             ((bad && bad->column + 1 == cells.size()) || (ends_in_wall && last.ends_with('m')))) {
    return true;  // "12.5m" would otherwise be read as minutes.
  }
  const bool lacks_later_fields =
      cells.size() < previous_fields_->size() &&
      std::equal(layout.fields->begin(), layout.fields->end(), previous_fields_->begin(),
                 [](const Field& a, const Field& b) { return a.path == b.path; });
  if (!lacks_later_fields) return false;
  // The line may as well be whole, and is kept if a cut could not have changed its time or series.
  const bool may_end_early =
      ends_in_wall ? !last.ends_with('s') : !last.empty() && layout.uses.back() != Use::extra;
  const Layout previous(previous_fields_, *value_, reading_.options);
  return may_end_early ||
         std::any_of(previous.uses.begin() + std::ssize(cells), previous.uses.end(), is_essential);
}

void RecordMapper::refuse(const Layout& layout, std::span<const Cell> cells, Position position,
                          BadCell bad) {
  const std::string cause = fmt::format("{} {} {}", (*layout.fields)[bad.column].name,
                                        in_quotes(cells[bad.column].as_text()), bad.problem);
  if (bad.problem == CellReader::no_unit && !previous_fields_) {
    reading_.input.fail(position.line, cause + "; pass --unit ns, us, ms or s");
  }
  reading_.reject(position.line, cause);
}

void RecordMapper::skip_record(const Layout& layout, std::span<const Cell> cells,
                               Position position) {
  reading_.skip(position.line);
  if (reader_.sample().failed) {
    reading_.note(
        fmt::format("lines with a failure but no {} and no name were skipped", value_->name));
  }
  if (!wanted_value_.empty()) return;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const Field& field = (*layout.fields)[i];
    if (could_be_latency(field, cells[i])) {
      reading_.note(fmt::format("lines with {0} but no {1} were skipped; --value {0} reads them",
                                field.name, value_->name));
    }
  }
}

}  // namespace latdb
