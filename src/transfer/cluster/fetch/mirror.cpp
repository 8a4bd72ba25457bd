#include "src/transfer/cluster/fetch/mirror.hpp"

#include "ext/columns/extra.hpp"
#include "src/store/blocks.hpp"
#include "src/store/budgets.hpp"
#include "src/store/file/warehouse.hpp"
#include "src/store/ingest/source_writer.hpp"
#include "src/store/piece.hpp"
#include "src/store/profiles.hpp"
#include "src/transfer/cluster/fetch/sample_queries.hpp"
#include "src/transfer/cluster/fetch/summary_queries.hpp"

namespace latdb::cluster {
namespace {

class Mirror final : public DistantRuns {
 public:
  Mirror(Database& database, std::shared_ptr<Snapshot> snapshot, IfLost if_lost)
      : database_(database),
        snapshot_(std::move(snapshot)),
        cluster_(snapshot_->cluster),
        if_lost_(if_lost) {
    const CommitLog& log = snapshot_->log;
    for (const Commit* time : log.live(Commit::Kind::time)) {
      StringMap tags;
      for (const Commit* tag : log.live(Commit::Kind::tag, time->run)) tags[tag->key] = tag->value;
      runs_[time->run].id =
          database_.insert("INSERT INTO latdb_run (name, created_at, tags) VALUES (?1, ?2, ?3)",
                           {time->run, time->value, json_object(tags)});
    }
    for (const Commit* accepted : log.live(Commit::Kind::acceptance)) {
      const auto run = runs_.find(accepted->run);
      if (run != runs_.end() && !accepted->value.empty())
        store_acceptance(database_, run->second.id, acceptance_in(*accepted));
    }
    for (const Commit* budget : log.live(Commit::Kind::budget)) {
      const auto [pattern, stat] = pattern_and_stat(budget->key);
      if (!budget->value.empty()) store_budget(database_, pattern, {stat, budget->value});
    }
  }

  void fetch(std::span<const std::string> runs, Need need) override {
    for (const Need step : {Need::outline, Need::distributions, Need::profiles}) {
      std::vector<const std::string*> lacking;
      for (const std::string& name : runs) {
        const auto run = runs_.find(name);
        if (step > need || run == runs_.end() || run->second.fetched >= step) continue;
        run->second.fetched = step;
        lacking.push_back(&run->first);
      }
      step == Need::outline         ? fetch_outlines(lacking)
      : step == Need::distributions ? fetch_distributions(lacking)
                                    : fetch_profiles(lacking);
    }
  }

  bool holds(const std::string& run) const override { return runs_.contains(run); }

  void keep_only(std::span<const std::string> names) override {
    std::erase_if(runs_, [&](const auto& run) {
      if (std::ranges::count(names, run.first) > 0) return false;
      database_.execute("DELETE FROM latdb_run WHERE id = ?1", {run.second.id});
      return true;
    });
  }

  std::vector<FieldEntry> fields(const std::string& run) override {
    std::vector<FieldEntry> all;
    for (const Source* source : with_fields(run))
      all.insert(all.end(), source->fields.begin(), source->fields.end());
    return all;
  }

  TimeRange time_range(std::int64_t source) const override {
    return sources_.at(source).manifest.times;
  }

  std::vector<double> outermost_times(std::int64_t source, RunEnd end, std::size_t count) override {
    return cluster::outermost_times(cluster_, sources_.at(source), end, count);
  }

  Timings timings(std::int64_t source, double first, double last) override {
    return timings_of(cluster_, sources_.at(source), first, last);
  }

  PartCounts counts(std::int64_t id) const override {
    const PartOfSource& place = parts_.at(id);
    const PushedPart& part = place.source->manifest.parts[place.index];
    return {part.samples, part.dated, part.packed,
            first_id_of(place.source->manifest.source, place.index)};
  }

  ColumnChoice::NumberSet columns_with_reals(std::int64_t source) override {
    return cluster::columns_with_reals(cluster_, sources_.at(source));
  }

  std::vector<Portion> portions(std::int64_t part) const override {
    const std::int64_t first_id = counts(part).first_id;
    std::vector<Portion> all;
    for (const Span& span : spans_of(*parts_.at(part).source, parts_.at(part).index))
      all.push_back({part, first_id + span.first, first_id + span.end - 1});
    return all;
  }

  void read(std::int64_t source, const Use& use) override {
    read_samples(cluster_, sources_.at(source), by_id(sources_.at(source), {}, use));
  }

  void read(std::span<const Portion> portions, const ColumnChoice& choice,
            const Use& use) override {
    for (auto next = portions.begin(); next != portions.end();) {
      const auto& source = static_cast<const Source&>(*parts_.at(next->part).source);
      std::vector<Span> spans;
      for (; next != portions.end() && parts_.at(next->part).source == &source; ++next)
        spans.push_back(span_of(*next));
      with_fields(source.commit.run);
      read_spans(cluster_, source, spans, Cells(choice, source.fields), {},
                 by_id(source, choice, use));
    }
  }

  void count(const Selector& selector, Parts parts, std::size_t metric, const Use& use) override {
    // Here the order of parts does not matter, so those with one query can share it.
    std::vector<const RunContents::Part*> sorted(parts.begin(), parts.end());
    std::ranges::stable_sort(sorted, {}, std::bind_front(constant_fields, std::cref(selector)));
    for_each_query(selector, sorted, std::bind_front(&Selector::columns_needed, &selector), use,
                   [&](const Source& source, const Asked& asked, const UseSamples& pass_on) {
                     count_samples(cluster_, source, asked.parts, asked.query, metric, pass_on);
                   });
  }

  void list(const Selector& selector, Parts parts, const Choose& choose, double least_wall_us,
            const Use& use) override {
    for_each_query(selector, parts, choose, use,
                   [&](const Source& source, const Asked& asked, const UseSamples& pass_on) {
                     list_samples(cluster_, source, asked.parts, asked.query, least_wall_us,
                                  pass_on);
                   });
  }

  std::vector<TimelineStretch> timeline(std::span<const std::int64_t> ids,
                                        std::uint64_t count) override {
    std::vector<PartOfSource> parts;
    for (const std::int64_t id : ids) parts.push_back(parts_.at(id));
    return timeline_of(cluster_, parts, count);
  }

 private:
  struct Source : PushedSource {
    SourceId id = 0;
    std::vector<std::int64_t> part_ids{};  // 0 for one that has lost all its samples.
    std::vector<PushedField> fields{};
  };
  struct Run {
    RunId id = 0;
    std::optional<Need> fetched;
    bool has_fields = false;
    std::vector<Source*> sources;
  };

  void fetch_outlines(std::span<const std::string* const> runs) {
    std::vector<const Commit*> commits;
    std::vector<std::string> names;
    for (const std::string* run : runs) {
      const std::vector<const Commit*> own = snapshot_->log.live(Commit::Kind::source, *run);
      commits.insert(commits.end(), own.begin(), own.end());
      std::ranges::move(distinct_names(own), std::back_inserter(names));
    }
    auto name = names.begin();
    for (PushedSource& source : if_lost_ == IfLost::pass_over
                                    ? fetch_sources(cluster_, commits)
                                    : require_sources(cluster_, commits)) {
      if (source.manifest.source != 0) add_outline(std::move(source), *name);
      ++name;
    }
  }

  // Rows with only counts stand in for distributions and packed blocks, and one without stacks for
  // a profile. That is all that the view `runs` reads.
  void add_outline(PushedSource pushed, const std::string& name) {
    Run& run = runs_.at(pushed.commit.run);
    const SourceState state = pushed.manifest.state();
    const SourceId id = add_source(database_, run.id, name, state.facts);
    Source& source = sources_[id] = Source{std::move(pushed), id};
    run.sources.push_back(&source);
    const Manifest& manifest = source.manifest;
    replace_marks(database_, id, state.marks);
    SourceWriter writer(database_, run.id, id);
    source.part_ids.resize(manifest.parts.size());
    for (std::uint32_t index = 0; index < manifest.parts.size(); ++index) {
      const PushedPart& part = manifest.parts[index];
      if (part.pieces.empty()) continue;
      const std::int64_t part_id = source.part_ids[index] =
          writer.add_part(part.name, part.seq_len, part.labels, part.is_unordered);
      parts_[part_id] = {&source, index};
      if (!part.jobs.is_null()) writer.set_jobs(part_id, part.jobs);
      insert_piece(database_, part_id, {part.samples, part.timed, 0});
      if (part.packed > 0) insert_block(database_, part_id, {0, 0, part.packed, BlockUse::packed});
    }
    if (manifest.profile.id == 0) return;
    database_.execute(
        "INSERT INTO latdb_profile (source_id, event, unit, weight) VALUES (?, ?, ?, ?)",
        {id, manifest.profile_event, manifest.profile_unit, manifest.profile_weight});
  }

  void fetch_distributions(std::span<const std::string* const> runs) {
    std::vector<WantedPiece> wanted;
    std::vector<std::int64_t> owners;
    for (const std::string* run : runs) {
      for (const Source* source : runs_.at(*run).sources) {
        for (std::size_t index = 0; index < source->part_ids.size(); ++index) {
          const std::int64_t part = source->part_ids[index];
          database_.execute("DELETE FROM latdb_distribution WHERE part_id = ?1", {part});
          for (const PieceRef& piece : source->manifest.parts[index].pieces) {
            wanted.push_back({run, piece});
            owners.push_back(part);
          }
        }
      }
    }
    fetch_pieces(cluster_, PieceKind::distribution, wanted,
                 [&](std::size_t i, std::string_view bytes) {
                   insert_piece(database_, owners[i], RowDecoder(bytes).next<Parameters>());
                 });
  }

  void fetch_profiles(std::span<const std::string* const> runs) {
    std::vector<WantedPiece> wanted;
    std::vector<SourceId> owners;
    for (const std::string* run : runs) {
      for (const Source* source : runs_.at(*run).sources) {
        if (source->manifest.profile.id == 0) continue;
        database_.execute("DELETE FROM latdb_profile WHERE source_id = ?1", {source->id});
        wanted.push_back({run, source->manifest.profile});
        owners.push_back(source->id);
      }
    }
    fetch_pieces(cluster_, PieceKind::profile, wanted, [&](std::size_t i, std::string_view bytes) {
      write_profile(database_, owners[i], decode_profile(bytes, source_name(database_, owners[i])));
    });
  }

  const std::vector<Source*>& with_fields(const std::string& name) {
    Run& run = runs_.at(name);
    if (std::exchange(run.has_fields, true)) return run.sources;
    const std::vector<const PushedSource*> sources(run.sources.begin(), run.sources.end());
    auto source = run.sources.begin();
    for (std::vector<PushedField>& fields : fetch_fields(cluster_, sources))
      (*source++)->fields = std::move(fields);
    return run.sources;
  }

  Span span_of(const Portion& portion) const {
    const auto& [source, index] = parts_.at(portion.part);
    const PushedPart& part = source->manifest.parts[index];
    if (part.rows != part.samples) return spans_of(*source, index).front();
    const std::int64_t first = portion.first_id - counts(portion.part).first_id;
    const std::int64_t rows = portion.last_id - portion.first_id + 1;
    return {index, first, first + rows, rows};
  }

  // Parts differ in their queries only where a field is a label in some.
  static std::vector<bool> constant_fields(const Selector& selector,
                                           const RunContents::Part* part) {
    std::vector<bool> is_constant;
    for (const auto& [option, field] : selector.fields())
      is_constant.push_back(field->is_constant_in(*part));
    return is_constant;
  }

  struct Asked {
    SliceQuery query;
    std::vector<std::uint32_t> parts{};
  };

  // Neighbours among the `parts` share a query if they can.
  void for_each_query(
      const Selector& selector, Parts parts, const Choose& choose, const Use& use,
      const std::function<void(const Source&, const Asked&, const UseSamples&)>& ask) {
    const Source& source = sources_.at(parts.front()->source->id);
    with_fields(source.commit.run);
    for (auto next = parts.begin(); next != parts.end();) {
      const ColumnChoice choice = choose(**next);
      Asked asked{{selector, **next, choice, source.fields, source.manifest.times}};
      for (const auto kind = constant_fields(selector, *next);
           next != parts.end() && constant_fields(selector, *next) == kind; ++next)
        asked.parts.push_back(parts_.at((*next)->id).index);
      ask(source, asked, by_id(source, choice, use));
    }
  }

  static UseSamples by_id(const Source& source, const ColumnChoice& choice, const Use& use) {
    return [&source, &use, is_wanted = choice.fields](std::uint32_t index, Columns samples) {
      const std::int64_t first_id = first_id_of(source.manifest.source, index);
      for (std::int64_t& id : samples.ids) id += first_id;
      if (is_wanted) cut_stored_extra(samples, is_wanted);
      use(source.part_ids.at(index), std::move(samples));
    };
  }

  Database& database_;
  std::shared_ptr<Snapshot> snapshot_;
  Cluster& cluster_;
  IfLost if_lost_;
  std::map<std::string, Run> runs_;
  std::map<SourceId, Source> sources_;
  std::unordered_map<std::int64_t, PartOfSource> parts_;
};

}  // namespace

std::unique_ptr<Database> open_mirror(std::shared_ptr<Snapshot> snapshot, IfLost if_lost) {
  std::unique_ptr<Database> database = open_scratch_warehouse();
  database->tables().distant = std::make_shared<Mirror>(*database, std::move(snapshot), if_lost);
  return database;
}

}  // namespace latdb::cluster
