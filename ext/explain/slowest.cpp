#include "ext/explain/slowest.hpp"

#include <fmt/format.h>

#include "ext/columns/json_leaves.hpp"
#include "ext/explain/answer_rows.hpp"
#include "ext/secrets/masking.hpp"
#include "ext/slice/group_order.hpp"
#include "ext/stats/pool.hpp"

namespace latdb::explain {
namespace {

struct Contender {
  Number value;
  const RunContents::Part* part;
  std::int64_t id;
};

// Keeps the worst so many of what it is offered, in at most twice the room.
class Shortlist {
 public:
  Shortlist(std::size_t limit, bool wants_lowest) : limit_(limit), wants_lowest_(wants_lowest) {}

  bool is_worse(Number one, Number other) const {
    return wants_lowest_ ? one < other : one > other;
  }

  // Returns false if it is ruled out at once.
  bool offer(const Contender& contender) {
    if (last_ && !comes_before(contender, *last_)) return false;
    kept_.push_back(contender);
    if (kept_.size() / 2 >= limit_) last_ = sorted().back();
    return true;
  }

  const std::vector<Contender>& sorted() {
    std::ranges::sort(kept_, [this](const Contender& one, const Contender& other) {
      return comes_before(one, other);
    });
    kept_.resize(std::min(kept_.size(), limit_));
    return kept_;
  }

 private:
  bool comes_before(const Contender& one, const Contender& other) const {
    if (one.value != other.value) return is_worse(one.value, other.value);
    return std::tie(one.part, one.id) < std::tie(other.part, other.id);
  }

  std::size_t limit_;
  bool wants_lowest_;
  std::vector<Contender> kept_;
  std::optional<Contender> last_;  // What comes after this cannot be kept.
};

// The shortlists of some samples.
struct Shortlists {
  Shortlist& of(const GroupKey& key) {
    return groups.try_emplace(std::string(key.identity()), key, blank).first->second.second;
  }

  Shortlist blank;
  std::map<std::string, std::pair<GroupKey, Shortlist>> groups{};  // By identity.
  std::int64_t n_samples = 0;
  std::int64_t failed_without_value = 0;
};

// `lists` are empty at first.
void sift_block(const Selected& selected, const Columns& samples, const Measure& metric,
                bool is_grouped, const SlowSamples* slow, Shortlists& lists) {
  SampleView view{*selected.part, samples, selected.rows};
  std::vector<std::optional<Number>> worst(view.rows.size());  // A list has several values.
  const auto note = [&](Number value, std::uint32_t place) {
    std::optional<Number>& known = worst[place];
    if (!known || lists.blank.is_worse(value, *known)) known = value;
  };
  if (slow != nullptr) {
    slow->for_each(selected, view, [&](const SlowSamples::Reading& reading) {
      if (reading.is_slow) note(reading.value, reading.place);
    });
  } else {
    for_each_value(metric, selected, view,
                   [&](Number value, std::uint32_t place, const auto&) { note(value, place); });
  }
  std::size_t place = 0;
  for (const Selected::Group& group : selected.groups) {
    Shortlist& list = lists.of(is_grouped ? group.key : GroupKey());
    lists.n_samples += group.n_samples;
    for (; place < group.end; ++place) {
      const std::uint32_t row = view.rows[place];
      const std::optional<Number>& value = worst[place];
      if (!value) {
        if (samples[SampleColumn::failed].has(row))
          lists.failed_without_value += samples.count(row);
        continue;
      }
      for (std::int64_t copy = 0; copy < samples.count(row); ++copy) {
        if (!list.offer({*value, selected.part, samples.ids[row] + copy})) break;
      }
    }
    list.sorted();
  }
}

Value masked_leaf(std::string_view leaf, const std::string& field) {
  if (leaf == "null") return {};
  const std::string text = leaf_text(leaf);
  std::string masked = masked_value(text, field);
  if (leaf.starts_with('"') || masked != text) return masked;
  return Spelling{Spelling::number, text}.shown();
}

std::vector<std::pair<std::string, Value>> masked_fields_of(std::string_view extra) {
  std::vector<std::pair<std::string, Value>> fields;
  std::vector<std::string_view> leaves;
  std::string layout;
  const std::optional<std::vector<std::string>> names = leaf_names(extra);
  if (!names || !cut_out_leaves(extra, leaves, layout)) return fields;
  for (std::size_t i = 0; i < names->size();) {
    const std::string& name = (*names)[i];
    if (!name.ends_with("[0]")) {
      fields.emplace_back(name, masked_leaf(leaves.at(i++), name));
      continue;
    }
    const std::string list = name.substr(0, name.rfind('['));
    std::string json;
    for (std::size_t k = 0; i < names->size() && (*names)[i] == fmt::format("{}[{}]", list, k);
         ++k, ++i) {
      json += k == 0 ? '[' : ',';
      const std::string text = leaf_text(leaves.at(i));
      const std::string masked = masked_value(text, list);
      masked == text ? void(json += leaves[i]) : append_json_string(json, masked);
    }
    fields.emplace_back(list, json + ']');
  }
  return fields;
}

// Reads the rest of each sample, with one look at each portion that has any.
void complete(RunContents& run, std::vector<SlowSample*> samples) {
  std::ranges::sort(samples, {},
                    [](const SlowSample* one) { return std::pair(one->part, one->id); });
  auto next = samples.begin();
  const auto end_at = [&](std::int64_t part, std::int64_t last_id) {
    return std::find_if(next, samples.end(), [&](const SlowSample* one) {
      return one->part->id != part || one->id > last_id;
    });
  };
  std::vector<Portion> portions;
  while (next != samples.end()) {
    const std::int64_t part = (*next)->part->id;
    for (const Portion& portion : run.portions(part)) {
      const auto end = end_at(part, portion.last_id);
      if (next == end) continue;
      portions.push_back(portion.is_packed() ? portion : Portion{part, (*next)->id, end[-1]->id});
      next = end;
    }
    next = end_at(part, INT64_MAX);
  }
  next = samples.begin();
  run.read(portions, ColumnChoice::whole_rows(), [&](std::int64_t part, const Columns& rows) {
    if (rows.size() == 0) return;
    for (const auto end = end_at(part, rows.ids.back() + rows.count(rows.size() - 1) - 1);
         next != end; ++next) {
      SlowSample& sample = **next;
      const auto row = static_cast<std::size_t>(std::ranges::upper_bound(rows.ids, sample.id) -
                                                rows.ids.begin() - 1);
      for (std::size_t i = 0; i < sample.numbers.size(); ++i)
        sample.numbers[i] = rows.numbers[i].find(row);
      sample.fields = masked_fields_of(rows.extra[row]);
    }
  });
}

// A wall_us that none of the slowest `limit` of any group is below, from the counts of the values.
double least_of_slowest(Slicer& slicer, std::size_t limit,
                        const std::function<GroupKey(const GroupKey&)>& group_of) {
  std::map<std::string, stats::Pool> groups;
  slicer.slice(SliceDepth::distributions, [&](SlicePiece& piece) {
    if (piece.n > 0)
      groups[std::string(group_of(piece.key).identity())].add_distribution(piece.distribution);
  });
  double least = HUGE_VAL;
  for (auto& [identity, values] : groups) {
    values.seal();
    least = std::min(
        least, values.at_rank(values.count() - std::min<std::uint64_t>(values.count(), limit) + 1)
                   .as_real());
  }
  return least;
}

// Windows come first, and then the other values in a report's order.
std::string order_of_group(const SlowestOfGroup& group, bool has_window) {
  std::string order;
  if (has_window) append_sort_key(order, group.key.back());
  for (const Spelling& spelling : group.key) append_sort_key(order, spelling);
  return order;
}

}  // namespace

Slowest find_slowest(Slicer& slicer, std::size_t limit, const SlowSamples* slow) {
  const Selection& selection = slicer.selector().selection();
  const Measure& metric = slicer.selector().metrics().front();
  const bool is_grouped = slow == nullptr && (!selection.by.empty() || selection.every_s);
  // Without --by, a key has the series before the window.
  const auto key_of = [&](const GroupKey& whole) {
    if (!is_grouped || !selection.by.empty()) return whole;
    GroupKey window;
    window.add(whole.spellings().back());
    return window;
  };
  const Shortlist blank(limit, slow == nullptr && slicer.selector().kind_of(0).prefers_higher());
  Shortlists all{blank};
  const auto needs = [&](const std::string& name) { return metric.reads(name); };
  // A cluster then sends a few samples, and not all.
  double least_wall_us = 0;
  if (slicer.run().distant() != nullptr && slow == nullptr &&
      metric.field().is(SampleColumn::wall_us)) {
    least_wall_us = least_of_slowest(
        slicer, limit, [&](const GroupKey& key) { return is_grouped ? key_of(key) : GroupKey(); });
  }
  const auto sift = [&](const Selected& selected, const Columns& samples, BlockPlace) {
    Shortlists own{blank};
    sift_block(selected, samples, metric, is_grouped, slow, own);
    return [&, own = std::move(own)]() mutable {
      all.n_samples += own.n_samples;
      all.failed_without_value += own.failed_without_value;
      for (auto& [identity, group] : own.groups) {
        Shortlist& list = all.of(key_of(group.first));
        for (const Contender& contender : group.second.sorted()) list.offer(contender);
      }
    };
  };
  slicer.visit(needs, sift, least_wall_us);

  Slowest slowest{{}, all.n_samples, all.failed_without_value};
  for (auto& [identity, group] : all.groups) {
    if (group.second.sorted().empty()) continue;
    auto& samples = slowest.groups.emplace_back(SlowestOfGroup{group.first.spellings()}).samples;
    for (const auto& [value, part, id] : group.second.sorted()) {
      samples.push_back({value, part, id, masked_value(part->name)});
      for (const auto& [label, text] : part->labels)
        samples.back().labels[label] = masked_value(text, label);
    }
  }
  std::ranges::sort(slowest.groups, {}, [&](const SlowestOfGroup& group) {
    return order_of_group(group, is_grouped && selection.every_s);
  });
  std::vector<SlowSample*> samples;
  for (SlowestOfGroup& group : slowest.groups) {
    for (SlowSample& sample : group.samples) samples.push_back(&sample);
  }
  complete(slicer.run(), std::move(samples));
  return slowest;
}

Rows slowest_rows(const SlowSamples& slow, const FieldSurvey& survey) {
  constexpr std::size_t shown = 5;
  std::vector<std::vector<Value>> rows;
  for (SlowestOfGroup& group : find_slowest(slow.slicer, shown, &slow).groups) {
    for (SlowSample& sample : group.samples) {
      std::ranges::stable_sort(sample.fields, {},
                               [](const auto& field) { return id_kind_of(field.first); });
      std::string ids = "{";
      for (const auto& [name, value] : sample.fields) {
        if (id_kind_of(name) > IdKind::span && std::ranges::count(survey.ids, name) == 0) continue;
        if (ids.size() > 1) ids += ',';
        append_json_string(ids, name);
        append_json_string(ids += ':', value.to_string());
      }
      rows.push_back({sample.id, sample.value, sample[SampleColumn::ts], sample.name,
                      sample.part->seq_len, json_object(sample.labels), sample.part->source->name,
                      sample[SampleColumn::sample_id], ids + '}', slow.metric().field().typed});
    }
  }
  return rows_of({"id", "value_us", "ts", "name", "seq_len", "labels", "source", "sample_id",
                  "extra", "metric"},
                 std::move(rows));
}

}  // namespace latdb::explain
