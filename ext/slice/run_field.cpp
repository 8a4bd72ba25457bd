#include "ext/slice/run_field.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "ext/slice/span_links.hpp"

namespace latdb {
namespace {

using Place = RunField::Place;
using Extent = RunContents::Extent;

std::string best_match(const std::vector<std::string>& names, const std::string& typed) {
  if (std::ranges::count(names, typed) > 0) return typed;
  for (const auto test : {&Field::is_called, &Field::is_called_with_any_unit}) {
    for (const std::string& name : names) {
      if ((Field(name).*test)(typed)) return name;
    }
  }
  return {};
}

// Of `names`, a time that differs from the one typed only in its unit.
std::string in_another_unit(const std::vector<std::string>& names, const std::string& typed,
                            const RunContents& run) {
  const Field wanted(typed);
  for (const std::string& name : names) {
    const Field other(name);
    const auto holds_times = [&](const RunContents::Source& source) {
      return source.unit_of(other) || source.planned(name, "type") == "time";
    };
    if (wanted.unit && differ_only_in_unit(other, wanted) &&
        std::ranges::any_of(run.sources(), holds_times))
      return name;
  }
  return {};
}

std::vector<std::string> lists_among(const std::vector<std::string>& names) {
  std::vector<std::string> lists;
  for (const std::string& name : names) {
    if (name.ends_with("[0]")) lists.push_back(name.substr(0, name.rfind('[')));
  }
  return lists;
}

bool take_column(RunField& field, std::string_view name) {
  constexpr std::pair<std::string_view, Place> of_series[] = {{"name", Place::name},
                                                              {"seq_len", Place::seq_len},
                                                              {"labels", Place::labels},
                                                              {"source", Place::source}};
  for (const auto& [column, place] : of_series) {
    if (name == column) field.place = place;
  }
  const auto* const column = std::ranges::find(sample_column_names, name);
  if (column != sample_column_names.end()) {
    field.place = Place::column;
    field.column = static_cast<SampleColumn>(column - sample_column_names.begin());
  }
  return field.exists();
}

// The file's own name for a field that became a column, such as `route` or `kernel_time_us`.
bool take_former_name(RunField& field, const RunContents& run, RunField::Read read) {
  for (const RunContents::Source& source : run.sources()) {
    const Field latency(source.value_field);
    const bool in_other_unit = read != RunField::Read::as_text && Field(field.typed).unit &&
                               differ_only_in_unit(latency, Field(field.typed));
    if (!latency.name.empty() && (latency.is_called_with_any_unit(field.typed) || in_other_unit)) {
      field.place = Place::latency;
      return true;
    }
    for (const std::string_view use : split(source.planned(field.typed, "uses"), ' ')) {
      if (use != "labels" && use != "failed" && take_column(field, use)) return true;
    }
  }
  return false;
}

// A caveat for a field of `extra` that some source has read into a column instead.
std::string where_it_became_a_column(const std::string& name, const RunContents& run,
                                     RunField::Read read) {
  const auto names_by_it = [&](const RunContents::Source& source) {
    return source.planned(name, "uses") == "name";
  };
  // Then it is a path or a message, which stays in `extra` as it was written.
  if (std::ranges::all_of(run.sources(), names_by_it)) return {};
  for (const RunContents::Source& source : run.sources()) {
    const std::string_view use = source.planned(name, "uses");
    if (is_one_of(use, {"name", "seq_len"}) ||
        (use == "wall_us" && read == RunField::Read::as_text && run.sources().size() > 1)) {
      return fmt::format("is missing in source {}, which read it as {}", in_quotes(source.name),
                         use);
    }
  }
  return {};
}

// The same as take_former_name() without a plan, by the name alone.
bool take_role(RunField& field) {
  const Role role = Field(field.typed).role;
  return take_column(field, role == Role::kernel      ? "kernel_us"
                            : role == Role::name      ? "name"
                            : role == Role::seq_len   ? "seq_len"
                            : role == Role::timestamp ? "ts"
                                                      : "");
}

}  // namespace

RunField::RunField(RunContents& run, std::string typed_name, Read read)
    : typed(std::move(typed_name)) {
  if (take_column(*this, typed)) {
    const auto has_its_own = [&](const RunContents::Source& source) {
      return source.planned(typed, "uses") == "extra";
    };
    if (std::ranges::any_of(run.sources(), has_its_own)) {
      caveat = "is latdb's own column; the file's field of that name is extra." + typed;
    }
    return;
  }

  std::set<std::string> label_set;
  for (const RunContents::Part& part : run.parts()) {
    for (const auto& [key, value] : part.labels) label_set.insert(key);
  }
  const std::vector<std::string> labels(label_set.begin(), label_set.end());
  label = best_match(labels, typed);
  place = label.empty() ? Place::nowhere : Place::member;
  const auto is_constant = [&](const RunContents::Part& part) {
    return part.labels.contains(label);
  };
  if (exists() && std::ranges::all_of(run.parts(), is_constant)) return;

  const std::string& sought = exists() ? label : typed;
  const auto find_name = [&](const std::vector<std::string>& names) {
    std::string found = best_match(names, sought);
    if (found.empty() && typed.starts_with("extra."))
      found = best_match(names, typed.substr(typed.find('.') + 1));
    return found.empty() && read != Read::as_text ? in_another_unit(names, sought, run) : found;
  };
  const auto find_among = [&](const std::vector<std::string>& names) {
    std::string found = find_name(names);
    if (!found.empty() || read != Read::as_metric) return found;
    is_list = !(found = find_name(lists_among(names))).empty();
    return found;
  };
  // Sorted, so that the choice among near matches does not depend on how the run is stored.
  const auto names_in = [&](Extent extent) {
    std::vector<std::string> names =
        run.extra_names(extent, [&](const std::string& name) { return name == sought; });
    std::ranges::sort(names);
    return names;
  };
  extra = find_among(names_in(Extent::openings));
  if (extra.empty() && !exists() && take_former_name(*this, run, read)) return;
  if (extra.empty()) {
    known = names_in(Extent::all);
    extra = find_among(known);
  }
  if (!extra.empty()) {
    place = Place::member;
    caveat = where_it_became_a_column(extra, run, read);
  }
  const bool has_spans = read != Read::as_text && std::ranges::any_of(run.sources(), holds_spans);
  if (!exists() && has_spans && Field(typed).stem == "selftime") place = Place::self_time;
  if (exists() || take_role(*this)) return;
  std::erase_if(
      known, [](const std::string& name) { return name.ends_with(']') && !name.ends_with("[0]"); });
  // A file that stands for a run is read only for the fields that were named.
  for (const RunContents::Source& source : run.sources()) {
    for (std::string& name : source.planned_extra()) {
      const auto is_it = [&](const std::string& other) { return other.starts_with(name); };
      if (std::ranges::none_of(known, is_it))
        known.insert(std::ranges::lower_bound(known, name), std::move(name));
    }
  }
  known.insert(known.begin(), labels.begin(), labels.end());
  if (has_spans) known.insert(known.begin(), "self_time");
  known.insert(known.begin(),
               {"name", "seq_len", "source", "failed", "kernel_us", "mem_read", "mem_write"});
}

bool RunField::is_constant_in(const RunContents::Part& part) const {
  if (place == Place::member)
    return extra.empty() || (!label.empty() && part.labels.contains(label));
  return place != Place::column && place != Place::latency && place != Place::self_time;
}

bool differ_only_in_unit(const Field& one, const Field& other) {
  return one.name == other.name || (!one.stem.empty() && one.stem == other.stem);
}

bool is_series_column(std::string_view name) {
  return is_one_of(name, {"name", "seq_len", "labels", "source"});
}

}  // namespace latdb
