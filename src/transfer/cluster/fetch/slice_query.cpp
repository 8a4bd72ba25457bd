#include "src/transfer/cluster/fetch/slice_query.hpp"

#include "src/transfer/cluster/link/server.hpp"

namespace latdb::cluster {
namespace {

using Expressions = std::vector<std::string>;
using Place = RunField::Place;
using Fields = std::span<const PushedField>;

// All that decides something about a sample.
struct Evidence {
  Expressions texts{};
  Expressions reals{};
  Expressions integers{};
};

// Where `is_sure`, samples with the same `band` are treated alike, whatever their evidence.
struct Banding {
  Evidence evidence;
  std::string is_sure = "0";
  std::string band{};
};

// A measure, as near as SQL can tell.
struct Amount {
  Evidence evidence;
  std::string value{};  // NaN where it cannot. Empty if it never can.
  double error = 1e-9;  // As a share of the value.
};

void add_column(Evidence& evidence, SampleColumn column) {
  const auto index = static_cast<std::size_t>(column);
  if (index >= real_columns) return;  // `failed` always tells samples apart.
  evidence.reals.emplace_back(sample_column_names[index]);
  evidence.integers.push_back(
      fmt::format("reinterpretAsUInt16(substring(exact, {}, 2))", 2 * index + 1));
}

const PushedField* find_field(Fields fields, const std::string& name) {
  const auto found = std::ranges::find(fields, name, &PushedField::name);
  return found == fields.end() ? nullptr : &*found;
}

// A source with very many fields has not noted them all.
bool may_have(Fields fields, const std::string& name) {
  return !name.empty() &&
         (fields.size() >= Flattener::most_fields || find_field(fields, name) != nullptr);
}

void add_cell(Evidence& evidence, Fields fields, const std::string& name) {
  const PushedField* const field = find_field(fields, name);
  if (field != nullptr && field->is_coded()) {
    evidence.integers.push_back(field->code_in_sql());
  } else if (may_have(fields, name)) {
    evidence.texts.push_back(cell_in_sql(name));
  }
}

Evidence spelling_of(const RunField& field, Fields fields) {
  Evidence evidence;
  field.place == Place::member ? add_cell(evidence, fields, field.extra)
                               : add_column(evidence, field.column);
  return evidence;
}

Amount amount_of(const Measure& measure, const RunContents::Source& source, Fields fields) {
  const RunField& field = measure.field();
  if (field.place == Place::column) {
    return {
        spelling_of(field, fields),
        fmt::format("toFloat64({})", sample_column_names[static_cast<std::size_t>(field.column)]),
        field.is(SampleColumn::ts) ? 4e-15 : 1e-9};
  }
  Amount amount;
  Evidence& evidence = amount.evidence;
  if (field.is_list) evidence.texts.emplace_back("extra");
  if (field.place == Place::self_time) evidence.reals.emplace_back("toFloat64(position)");
  for (const FieldEntry& entry : fields) {
    if (entry.name != field.extra && measure.reads(entry.name))
      add_cell(evidence, fields, entry.name);
  }
  if (measure.is_latency_of(source)) {
    add_column(evidence, SampleColumn::wall_us);
    amount.value = "wall_us";
  }
  if (may_have(fields, field.extra)) {
    add_cell(evidence, fields, field.extra);
    const std::optional<Unit> unit = measure.unit_in(source);
    amount.value = fmt::format(
        "if({0} >= '0' AND {0} < ':' AND length({0}) <= 20, toFloat64OrZero({0}) * {1}, nan)",
        cell_in_sql(field.extra), unit ? literal(microseconds_in(*unit)) : "nan");
  }
  // The other times of a request that got no answer may not count.
  const std::string is_unanswered = "(failed AND isNaN(wall_us))";
  evidence.integers.push_back(is_unanswered);
  if (!amount.value.empty())
    amount.value = fmt::format("if({}, nan, {})", is_unanswered, amount.value);
  return amount;
}

// `band_of` gives a step function of an expression.
Banding in_bands(Amount amount, const std::function<std::string(const std::string&)>& band_of) {
  if (amount.value.empty()) return {std::move(amount.evidence)};
  const auto band_at = [&](double factor) {
    return fmt::format("toFloat64({})",
                       band_of(fmt::format("({} * {})", amount.value, literal(factor))));
  };
  const std::string band = band_at(1 - amount.error);
  return {std::move(amount.evidence),
          fmt::format("(isFinite({}) AND {} = {})", amount.value, band, band_at(1 + amount.error)),
          band};
}

// The band is 1 for a match.
Banding by_pattern(const RunField& field, const Condition& condition, Fields fields) {
  if (field.place != Place::member) return {spelling_of(field, fields)};
  const std::string cell = cell_in_sql(field.extra);
  const std::string text = fmt::format("replaceAll({}, '\"', '')", cell);
  const std::string& pattern = condition.value;
  const std::vector<std::string_view> pieces = split(pattern, '*');
  std::string test = fmt::format("{} = {}", text, literal(pattern));
  bool is_enough = true;
  if (!condition.is_exact && pieces.size() > 1) {
    test = fmt::format("length({}) >= {}", text, pattern.size() + 1 - pieces.size());
    for (std::size_t i = 0; i < pieces.size(); ++i) {
      if (pieces[i].empty()) continue;
      const char* const function = i == 0                   ? "startsWith"
                                   : i + 1 == pieces.size() ? "endsWith"
                                                            : "position";
      test += fmt::format(" AND {}({}, {}) > 0", function, text, literal(pieces[i]));
    }
    // Pieces in the middle might overlap others, or be out of order.
    is_enough = pieces.size() == 2 ||
                std::ranges::count_if(pieces, std::not_fn(&std::string_view::empty)) <= 1;
  }
  return {{{cell}},
          fmt::format("(position({0}, '\\\\') = 0 AND {0} NOT IN ('true', 'false'){1})", cell,
                      is_enough ? "" : fmt::format(" AND NOT ({})", test)),
          fmt::format("toFloat64(if({0} = '' OR {0} = 'null', {1:d}, {2}))", cell, pattern.empty(),
                      test)};
}

// The coded field whose value is all that the filter goes by, if there is one.
const PushedField* only_code_for(const Filter& filter, const RunContents::Part& part,
                                 Fields fields) {
  const RunField& wanted = filter.measure().field();
  const PushedField* const field = find_field(fields, wanted.extra);
  const auto is_read = [&](const PushedField& each) { return filter.reads(each.name); };
  // Whether a time counts also depends on whether its request was answered.
  const bool is_alone = wanted.place == Place::member && !filter.measure().is_time() &&
                        !filter.measure().is_latency_of(*part.source) &&
                        std::ranges::count_if(fields, is_read) == 1;
  return is_alone && field != nullptr && field->is_coded() ? field : nullptr;
}

// The filter itself judges each of the field's values. The band is 1 for those that it keeps.
Banding by_codes(const Filter& filter, const RunContents::Part& part, const PushedField& field) {
  Columns sample{1, {0}};
  FieldColumn& column = sample.fields[field.name];
  column.resize(1);
  std::vector<std::size_t> kept;
  std::vector<std::size_t> unusable;
  for (std::size_t code = 0; code <= field.words.size(); ++code) {
    if (code > 0) column.set(0, column.entry_for(field.words[code - 1]));
    SampleView view{part, sample, {0}};
    try {
      filter.remove_rows(view);
      if (!view.rows.empty()) kept.push_back(code);
    } catch (const Error&) {
      unusable.push_back(code);
    }
  }
  const auto is_among = [&](const std::vector<std::size_t>& codes) {
    return codes.empty() ? "0"
                         : fmt::format("({} IN {})", field.code_in_sql(), listed_in_sql(codes));
  };
  return {{.integers = {field.code_in_sql()}},
          "(NOT " + is_among(unusable) + ')',
          "toFloat64(" + is_among(kept) + ')'};
}

Banding by_ranges(const Divider& divider, Amount amount) {
  return in_bands(std::move(amount), [&](const std::string& value) {
    if (divider.edges().empty())
      return fmt::format("floor(log2({} / {}))", value, literal(divider.unit_of_powers()));
    Expressions passed;
    for (const Number edge : divider.edges())
      passed.push_back(fmt::format("{} >= {}", value, literal(edge.as_real())));
    return fmt::format("arraySum([{}])", join(passed, ", "));
  });
}

// The band is where the window would start, had the clocks not changed. Those of the `dated` range
// are spelled out, since the server's zone database may not be this machine's.
Banding by_windows(const Windows& windows, const TimeRange& dated) {
  Amount ts{{}, "ts", 4e-15};
  add_column(ts.evidence, SampleColumn::ts);
  const std::vector<TimeZone::Era> eras = windows.zone().eras(dated.first - 1, dated.last + 1);
  return in_bands(std::move(ts), [&](const std::string& value) {
    Expressions choices;
    for (const TimeZone::Era& era : eras) {
      if (&era != &eras.back()) choices.push_back(fmt::format("{} < {:.0f}", value, era.end));
      choices.push_back(literal(static_cast<double>(windows.phase_us(era))));
    }
    return fmt::format("floor(({0} * 1000000 + 0.5 - {1}) / {2}) * {2} + {1}", value,
                       eras.size() == 1 ? choices.front() : "multiIf(" + join(choices, ", ") + ")",
                       literal(static_cast<double>(windows.length_us())));
  });
}

void add_classes(Expressions& classes, const Banding& banding) {
  const auto add = [&](const std::string& if_sure, const std::string& otherwise) {
    const std::string key =
        banding.band.empty() ? otherwise
                             : fmt::format("if({}, {}, {})", banding.is_sure, if_sure, otherwise);
    if (std::ranges::count(classes, key) == 0) classes.push_back(key);
  };
  if (!banding.band.empty()) add(banding.band, "nan");
  for (const std::string& text : banding.evidence.texts) add("''", text);
  for (const std::string& real : banding.evidence.reals) add("nan", real);
  for (const std::string& integer : banding.evidence.integers) add("0", integer);
}

// The band is the sign of the difference from the bound.
Banding by_bound(Amount amount, Number bound) {
  return in_bands(std::move(amount), [&](const std::string& value) {
    return fmt::format("({0} > {1}) - ({0} < {1})", value, literal(bound.as_real()));
  });
}

std::string is_refused(const Filter& filter, const Banding& banding, bool is_by_bound) {
  // The filter must see what it leaves out, to tell if that is nothing.
  if (filter.condition().test == Condition::Test::unequal) return "0";
  Expressions bands;
  if (!is_by_bound) {
    bands.emplace_back("= 0");
  } else {
    if (!filter.accepts(std::weak_ordering::less)) bands.emplace_back("< 0");
    if (!filter.accepts(std::weak_ordering::greater)) bands.emplace_back("> 0");
  }
  if (bands.empty() || banding.band.empty()) return "0";
  return fmt::format("({} AND {} {})", banding.is_sure, banding.band,
                     bands.size() == 2 ? "!= 0" : bands.front());
}

// Whether the parts that pass its conditions may still differ in what it makes of a sample.
bool tells_parts_apart(const Selector& selector, const RunContents::Part& part) {
  const auto fields = selector.fields();  // Those of the filters come first.
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const RunField& field = *fields[i].second;
    const bool is_of_series =
        field.exists() && field.place != Place::source && field.is_constant_in(part);
    if (field.place == Place::self_time || (is_of_series && i >= selector.filters().size()))
      return true;
  }
  return false;
}

}  // namespace

SliceQuery::SliceQuery(const Selector& selector, const RunContents::Part& part,
                       const ColumnChoice& choice, Fields fields, const TimeRange& dated)
    : cells(choice, fields) {
  for (const auto& [option, field] : selector.fields()) {
    if (may_have(fields, field->extra) && choice.fields(field->extra))
      cells.add_field(field->extra);
  }
  const auto amount = [&](const Measure& measure) {
    return amount_of(measure, *part.source, fields);
  };

  Expressions shared{"failed"};
  if (tells_parts_apart(selector, part)) shared.emplace_back("part");
  Expressions refusals;
  std::string none_can_throw = "1";  // Or else the row must stay, for its error.
  for (const Filter* filter : selector.filters_for(part)) {
    const RunField& field = filter->measure().field();
    const std::optional<Number>& bound = filter->bound();
    const PushedField* const coded = only_code_for(*filter, part, fields);
    const Banding banding = coded != nullptr ? by_codes(*filter, part, *coded)
                            : bound          ? by_bound(amount(filter->measure()), *bound)
                                             : by_pattern(field, filter->condition(), fields);
    add_classes(shared, banding);
    const std::string refusal = is_refused(*filter, banding, bound && coded == nullptr);
    if (refusal != "0") refusals.push_back(fmt::format("({} AND {})", none_can_throw, refusal));
    if (bound && field.place != Place::column) none_can_throw += " AND " + banding.is_sure;
  }
  if (!refusals.empty()) condition = fmt::format("NOT ({})", join(refusals, " OR "));
  for (const Divider& divider : selector.dividers()) {
    if (divider.field().is_constant_in(part)) continue;
    const std::optional<Measure>& ranged = divider.ranged();
    add_classes(shared, ranged ? by_ranges(divider, amount(*ranged))
                               : Banding{spelling_of(divider.field(), fields)});
  }
  if (const std::optional<Windows> windows = selector.selection().windows())
    add_classes(shared, by_windows(*windows, dated));
  for (const Objectives::Bound& bound : selector.objectives().bounds()) {
    if (bound.measure.field().exists() && !bound.measure.field().is_constant_in(part))
      add_classes(shared, by_bound(amount(bound.measure), bound.amount));
  }
  if (const std::optional<Measure>& tokens = selector.objectives().tokens())
    add_classes(shared, {amount(*tokens).evidence});
  for (const Measure& metric : selector.metrics()) {
    Classes& own = classes.emplace_back(Classes{shared});
    if (metric.field().is_constant_in(part)) continue;
    const Evidence evidence = amount(metric).evidence;
    add_classes(own.keys, {evidence});
    for (std::size_t column = 0; column < real_columns; ++column) {
      const std::string_view name = sample_column_names[column];
      if (std::ranges::count(evidence.reals, name) == 0 || std::ranges::count(shared, name) > 0)
        continue;
      std::erase(own.keys, name);
      own.column = column;
    }
  }
}

}  // namespace latdb::cluster
