#include "ext/slice/slicer.hpp"

#include "ext/base/error.hpp"
#include "ext/base/limits.hpp"
#include "ext/slice/slicer_scan.hpp"
#include "ext/values/timestamp.hpp"

namespace latdb {

Slicer::Slicer(Tables& tables, std::string run, Selection selection)
    : run_(tables, std::move(run), selection.renamed), selector_(run_, std::move(selection)) {}

std::vector<Slicer::Parts> Slicer::candidates_by_source() const {
  std::vector<Parts> sources;
  for (const RunContents::Part& part : run_.parts()) {
    if (!selector_.may_match(part)) continue;
    if (sources.empty() || sources.back().back()->source != part.source) sources.emplace_back();
    sources.back().push_back(&part);
  }
  return sources;
}

// Where whole parts are only chosen or regrouped, no sample need be read.
bool Slicer::pass_stored_pieces(const Parts& parts, SliceDepth depth,
                                const std::function<void(SlicePiece&)>& use) {
  if (depth == SliceDepth::values) return false;
  const bool needs_own_order =
      depth == SliceDepth::orders && !selector_.selection().is_pooling && !goes_by_series();
  std::vector<GroupKey> keys;
  std::set<std::string> identities;
  for (const RunContents::Part* part : parts) {
    std::optional<GroupKey> key = selector_.whole_group(*part);
    // The orders of several parts do not give that of their group.
    if (!key || (needs_own_order && !identities.emplace(key->identity()).second)) return false;
    keys.push_back(std::move(*key));
  }
  fetch_runs(run_.tables(), {&run_.name(), 1}, DistantRuns::Need::distributions);
  static const std::string sql =
      "SELECT n_samples, n, n_failed, wall_dist, wall_order FROM latdb_piece WHERE part_id = ?1";
  for (std::size_t i = 0; i < parts.size(); ++i) {
    run_.tables().for_each(sql, {parts[i]->id}, [&](const Tables::Record& row) {
      SlicePiece piece{parts[i]->source,
                       keys[i],
                       0,
                       row.integer(0),
                       row.integer(1),
                       row.integer(2),
                       parts[i]->is_unordered,
                       std::string(row.text(3)),
                       std::string(row.text(4))};
      piece.parts = {parts[i]};
      use(piece);
    });
  }
  return true;
}

void Slicer::count_distant_dates(const Parts& parts) {
  if (!goes_by_time() || !dated_sources_.insert(parts.front()->source).second) return;
  for (const RunContents::Part* part : parts) {
    const DistantRuns::PartCounts counts = run_.distant()->counts(part->id);
    dated_ += counts.dated;
    undated_ += counts.samples - counts.dated;
  }
}

void Slicer::count_distant(const Parts& parts, const std::function<void(SlicePiece&)>& use) {
  count_distant_dates(parts);
  std::map<std::int64_t, const RunContents::Part*> by_id;
  for (const RunContents::Part* part : parts) by_id[part->id] = part;
  for (std::size_t metric = 0; metric < selector_.metrics().size(); ++metric) {
    Gatherer gatherer(SliceDepth::distributions);
    run_.distant()->count(selector_, parts, metric, [&](std::int64_t part, const Columns& samples) {
      Selected selected = selector_.select(*by_id.at(part), samples, 0, samples.size());
      warnings_.merge(selected.warnings);
      if (selected.metrics.empty()) return;
      std::swap(selected.metrics.front(), selected.metrics[metric]);
      std::swap(selected.yields.front(), selected.yields[metric]);
      selected.metrics.erase(selected.metrics.begin() + 1, selected.metrics.end());
      gatherer.add(selected);
    });
    gatherer.flush([&](SlicePiece& piece) {
      piece.metric = metric;
      use(piece);
    });
  }
}

void Slicer::slice(SliceDepth depth, const std::function<void(SlicePiece&)>& use) {
  Gatherer gatherer(depth);
  const auto flush = [&] { gatherer.flush(use); };
  const bool keeps_parts_apart = goes_by_series() && selector_.selection().renamed.empty();
  const RunContents::Part* last_part = nullptr;
  const auto gather = [&](const Selected& selected, const Columns&, BlockPlace) {
    constexpr std::size_t many_groups = 10'000;
    if (std::exchange(last_part, selected.part) != selected.part && keeps_parts_apart &&
        gatherer.groups() > many_groups)
      gatherer.flush(use, /*are_whole=*/true);
    gatherer.add(selected);
    // Only lists give more values than the samples that a Scan counts.
    if (gatherer.bytes() > 2 * limits::times_held * sizeof(stats::Key)) flush();
  };
  for (const Parts& parts : candidates_by_source()) {
    if (pass_stored_pieces(parts, depth, use)) continue;
    if (run_.distant() != nullptr && depth == SliceDepth::distributions) {
      count_distant(parts, use);
    } else {
      Scan(*this, {gather, flush}).run(parts);
      flush();
    }
  }
}

std::map<std::int64_t, std::vector<bool>> Slicer::matching_samples() {
  std::map<std::int64_t, std::vector<bool>> matches;
  const auto mark = [&](const Selected& selected, const Columns& block, BlockPlace place) {
    if (selected.rows.empty()) return;
    std::vector<std::int64_t> starts(block.size());
    auto end = static_cast<std::int64_t>(place.offset);
    for (std::size_t row = 0; row < block.size(); ++row) {
      starts[row] = place.first_id ? block.ids[row] - *place.first_id : end;
      end = starts[row] + block.count(row);
    }
    std::vector<bool>& marks = matches[selected.part->id];
    marks.resize(static_cast<std::size_t>(end));
    for (const std::uint32_t row : selected.rows)
      std::fill_n(marks.begin() + starts[row], block.count(row), true);
  };
  for (const Parts& parts : candidates_by_source()) Scan(*this, {mark}).run(parts);
  return matches;
}

void Slicer::visit(const FieldFilter& fields, const Work& work, double least_wall_us) {
  for (const Parts& parts : candidates_by_source())
    Scan(*this, {.more_fields = fields, .work = work, .least_wall_us = least_wall_us}).run(parts);
}

std::set<std::string> Slicer::warnings() const {
  std::set<std::string> all = warnings_;
  if (undated_ > 0 && selector_.has_time_limit()) {
    all.insert(fmt::format("{} of run {} without a timestamp {} left out",
                           counted(undated_, "sample"), in_quotes(run_.name()),
                           undated_ == 1 ? "is" : "are"));
  }
  return all;
}

std::vector<std::string> check_fields(std::span<const Slicer* const> slicers) {
  struct Finding {
    std::vector<std::string> lacking;
    std::vector<std::string> known;
    bool is_found = false;
    std::string caveat;
  };
  std::map<std::pair<std::string, std::string>, Finding> findings;  // By option and field.
  std::map<std::string, std::pair<bool, std::string>> is_time;      // By metric, with a run.
  for (const Slicer* slicer : slicers) {
    const std::string& run = slicer->run().name();
    for (const auto& [option, field] : slicer->selector().fields()) {
      Finding& finding = findings[{option, field->typed}];
      finding.is_found |= field->exists();
      if (finding.caveat.empty()) finding.caveat = field->caveat;
      if (field->exists()) continue;
      if (finding.lacking.empty() || finding.lacking.back() != run) finding.lacking.push_back(run);
      if (field->known.size() > finding.known.size()) finding.known = field->known;
    }
    for (const Measure& metric : slicer->selector().metrics()) {
      if (!metric.field().exists()) continue;
      const auto& [was_time, other] =
          is_time.try_emplace(metric.field().typed, metric.is_time(), run).first->second;
      if (was_time == metric.is_time()) continue;
      throw Error("--metric {} is a time in run {}, but a number without a unit in run {}",
                  in_quotes(metric.field().typed), in_quotes(was_time ? other : run),
                  in_quotes(was_time ? run : other));
    }
  }
  std::vector<std::string> warnings;
  for (const auto& [named, finding] : findings) {
    if (!finding.caveat.empty())
      warnings.push_back(fmt::format("{} {} {}", named.first, named.second, finding.caveat));
    if (finding.lacking.empty()) continue;
    std::string lack = fmt::format(
        "{} {} is not a field of {}", named.first, in_quotes(named.second),
        finding.lacking.size() <= 2 ? join(finding.lacking, " or ") : listed(finding.lacking));
    if (!finding.is_found) throw Error("{}; the fields are {}", lack, listed(finding.known));
    warnings.push_back(std::move(lack));
  }
  return warnings;
}

std::set<std::string> idle_conditions(std::span<const Slicer* const> slicers) {
  std::set<std::string> idle;
  std::set<std::string> used;
  for (const Slicer* slicer : slicers) {
    for (const Filter& filter : slicer->selector().filters()) {
      const Condition& condition = filter.condition();
      if (condition.test != Condition::Test::unequal || condition.option.empty() ||
          condition.value.empty())
        continue;
      (filter.has_left_out() ? used : idle)
          .insert(fmt::format(
              "{} {} leaves nothing out, since no selected sample has that value{}",
              condition.option, in_quotes(condition.typed),
              contains(condition.value, ",") ? "; give each value a condition of its own" : ""));
    }
  }
  std::erase_if(idle, [&](const std::string& warning) { return used.contains(warning); });
  return idle;
}

void require_times(std::span<const Slicer* const> slicers) {
  if (!std::ranges::all_of(slicers, &Slicer::lacks_times)) return;
  throw Error(
      "the samples of {} have no timestamps; if the file has them, read it with --time-field FIELD",
      in_quotes(slicers.back()->run().name()));
}

void require_recent_samples(const Slicer& unmatched) {
  const std::optional<double> last = unmatched.selector().last_before_now();
  if (!last) return;
  throw Error(
      "no sample of the appended log {} matches {}, which a gate counts back from now; its last "
      "sample is from {}",
      in_quotes(unmatched.run().name()), unmatched.selector().selection().filter_text(),
      format_timestamp(*last, unmatched.selector().selection().zone));
}

void require_no_samples(std::span<const Slicer* const> slicers) {
  std::vector<std::string> runs;
  std::string filter;
  for (const Slicer* slicer : slicers) {
    if (slicer->run().parts().empty()) continue;
    if (std::ranges::count(runs, slicer->run().name()) == 0) runs.push_back(slicer->run().name());
    filter = slicer->selector().selection().filter_text();
  }
  if (!runs.empty() && !filter.empty())
    throw Error("no sample of {} matches {}", listed(runs), filter);
}

}  // namespace latdb
