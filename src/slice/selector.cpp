#include "src/slice/selector.hpp"

#include <algorithm>
#include <numeric>

#include "src/slice/pair_numbering.hpp"

namespace latdb {
namespace {

using Place = RunField::Place;

// For fields that are the same throughout a part, any one sample will do.
Block one_blank_sample() { return Block(Samples{{0}, {}, {}}); }

// A code for each combination that occurs, below `count`.
struct Combinations {
  std::vector<std::uint32_t> codes;
  std::size_t count = 1;
};

Combinations combine(const std::vector<Spellings>& fields, std::size_t samples) {
  Combinations all{std::vector<std::uint32_t>(samples)};
  for (const Spellings& field : fields) {
    const std::size_t values = field.distinct.size();
    if (values == 1) continue;
    if (all.count * values <= Samples::full_size) {
      for (std::size_t i = 0; i < samples; ++i)
        all.codes[i] = all.codes[i] * static_cast<std::uint32_t>(values) + field.codes[i];
      all.count *= values;
    } else {
      PairNumbering pairs;
      for (std::size_t i = 0; i < samples; ++i)
        all.codes[i] = pairs.number_of(all.codes[i], field.codes[i]);
      all.count = samples;
    }
  }
  return all;
}

// A counting sort of the view's rows, which keeps their order within each group.
std::vector<Selected::Group> sort_into_groups(SampleView& view,
                                              const std::vector<Spellings>& fields) {
  const Combinations all = combine(fields, view.rows.size());
  std::vector<std::uint32_t> sorted(view.rows.size());  // Places among the view's rows.
  std::vector<std::uint32_t> next(all.count + 1);
  if (all.count == 1) {
    std::iota(sorted.begin(), sorted.end(), 0U);
    next.front() = static_cast<std::uint32_t>(sorted.size());
  } else {
    for (const std::uint32_t code : all.codes) ++next[code + 1];
    std::partial_sum(next.begin(), next.end(), next.begin());
    for (std::uint32_t i = 0; i < sorted.size(); ++i) sorted[next[all.codes[i]]++] = i;
  }
  std::vector<Selected::Group> groups;
  for (std::size_t code = 0, start = 0; code < all.count; start = next[code++]) {
    if (next[code] == start) continue;
    Selected::Group& group = groups.emplace_back();
    group.end = next[code];
    for (const Spellings& field : fields) group.key.add(field.distinct[field.codes[sorted[start]]]);
  }
  for (std::uint32_t& place : sorted) place = view.rows[place];
  view.rows = std::move(sorted);
  return groups;
}

}  // namespace

void GroupKey::add(const Spelling& spelling) {
  kinds_ += spelling.kind;
  // No UTF-8 has these bytes.
  (identity_ += spelling.written) += spelling.kind == Spelling::missing ? '\xfe' : '\xff';
}

std::vector<Spelling> GroupKey::spellings() const {
  std::vector<Spelling> all;
  std::size_t start = 0;
  for (const char kind : kinds_) {
    const std::size_t end = identity_.find_first_of("\xfe\xff", start);
    all.push_back({static_cast<Spelling::Kind>(kind), identity_.substr(start, end - start)});
    start = end + 1;
  }
  return all;
}

Selector::Selector(RunContents& run, Selection selection) : selection_(std::move(selection)) {
  for (const Condition& condition : selection_.where) filters_.emplace_back(run, condition);
  for (const Grouping& grouping : selection_.groupings()) dividers_.emplace_back(run, grouping);
  for (const std::string& name : selection_.metrics)
    metrics_.emplace_back(run, RunField(run, name), "--metric");
  if (metrics_.empty()) metrics_.emplace_back(run, RunField(run, "wall_us"), "--metric");
  if (!selection_.by.empty()) return;
  for (const std::string& name : selection_.compared) compared_.emplace_back(run, name);
}

std::vector<std::pair<std::string, const RunField*>> Selector::fields() const {
  std::vector<std::pair<std::string, const RunField*>> all;
  for (std::size_t i = 0; i < filters_.size(); ++i) {
    all.emplace_back(selection_.where[i].option, &filters_[i].measure().field());
  }
  for (const Divider& divider : dividers_) all.emplace_back("--by", &divider.field());
  for (const Measure& metric : metrics_) all.emplace_back("--metric", &metric.field());
  return all;
}

bool Selector::has_time_limit() const { return std::ranges::any_of(filters_, &Filter::needs_ts); }

bool Selector::may_match(const Part& part) const {
  const std::vector<std::string>& names = selection_.names;
  const auto is_named = [&](const std::string& name) { return matches_pattern(part.name, name); };
  if (!names.empty() && std::ranges::none_of(names, is_named)) return false;
  Block blank = one_blank_sample();
  SampleView view{part, blank, {}, {0}};
  for (const Filter& filter : filters_) {
    if (!view.rows.empty() && filter.measure().field().is_constant_in(part)) filter.apply(view);
  }
  return !view.rows.empty();
}

bool Selector::may_match(const StoredBlock& block) const {
  return std::ranges::all_of(filters_,
                             [&](const Filter& filter) { return filter.may_match(block); });
}

std::optional<GroupKey> Selector::whole_group(const Part& part) const {
  const auto varies = [&](const RunField& field) { return !field.is_constant_in(part); };
  if (selection_.every_s || metrics_.size() > 1 ||
      !metrics_.front().field().is(SampleColumn::wall_us) ||
      std::ranges::any_of(dividers_, varies, &Divider::field) ||
      std::ranges::any_of(filters_,
                          [&](const Filter& filter) { return varies(filter.measure().field()); })) {
    return std::nullopt;
  }
  Block blank = one_blank_sample();
  SampleView view{part, blank, {}, {0}};
  GroupKey key;
  for (const Spellings& field : divide(view)) key.add(field.distinct[field.codes.front()]);
  return key;
}

FieldFilter Selector::fields_needed(const Part& part) const {
  return [this, &part](const std::string& name) {
    const auto needs = [&](const auto& user, const RunField& field) {
      return !field.is_constant_in(part) && user.reads(name);
    };
    return std::ranges::any_of(
               filters_, [&](const Filter& one) { return needs(one, one.measure().field()); }) ||
           std::ranges::any_of(dividers_,
                               [&](const Divider& one) { return needs(one, one.field()); }) ||
           std::ranges::any_of(metrics_,
                               [&](const Measure& one) { return needs(one, one.field()); });
  };
}

// `series` are the name, the seq_len and the labels.
void Selector::leave_out_compared(const Part& part, std::vector<Spellings>& series) const {
  StringMap labels = part.labels;
  for (const RunField& field : compared_) {
    if (field.place == Place::name) series[0].distinct = {{}};
    if (field.place == Place::seq_len) series[1].distinct = {{}};
    if (field.place == Place::labels) labels.clear();
    if (!field.label.empty()) labels.erase(field.label);
  }
  series[2].distinct = {{Spelling::text, json_object(labels)}};
}

std::vector<Spellings> Selector::divide(SampleView& view) const {
  std::vector<Spellings> fields;
  fields.reserve(dividers_.size() + 1);
  for (const Divider& divider : dividers_) fields.push_back(divider.divide(view));
  if (!compared_.empty()) leave_out_compared(view.part, fields);
  if (selection_.every_s) fields.push_back(windows_of(view, *selection_.every_s));
  return fields;
}

Selected Selector::select(const Part& part, Block& block, std::size_t first, std::size_t end,
                          bool with_ts) const {
  SampleView view{part, block, block.fields(fields_needed(part)),
                  std::vector<std::uint32_t>(end - first)};
  std::iota(view.rows.begin(), view.rows.end(), static_cast<std::uint32_t>(first));
  // Those on text go first, so that one can keep an unusable cell from one on numbers.
  for (const bool on_numbers : {false, true}) {
    for (const Filter& filter : filters_) {
      if (filter.compares_numbers() == on_numbers && !filter.measure().field().is_constant_in(part))
        filter.apply(view);
    }
  }
  Selected selected{&part};
  if (!view.rows.empty()) {
    selected.groups = sort_into_groups(view, divide(view));
    for (const Measure& metric : metrics_) selected.metrics.push_back(metric.amounts(view));
    const Numbers& failed = block.numbers(SampleColumn::failed);
    std::size_t i = 0;
    for (Selected::Group& group : selected.groups) {
      for (; i < group.end && !failed.empty(); ++i)
        group.n_failed += failed.has(view.rows[i]) ? 1 : 0;
    }
    if (with_ts) selected.ts = block.numbers(SampleColumn::ts).at_rows(view.rows);
  }
  selected.rows = std::move(view.rows);
  selected.warnings = std::move(view.warnings);
  return selected;
}

}  // namespace latdb
