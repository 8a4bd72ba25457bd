#include "src/query/stand_in.hpp"

#include <future>

#include "ext/base/error.hpp"
#include "ext/columns/json_leaves.hpp"
#include "ext/stats/distribution.hpp"
#include "ext/values/timestamp.hpp"
#include "src/read/sink.hpp"
#include "src/store/acceptances.hpp"
#include "src/store/budgets.hpp"
#include "src/store/file/statement_queue.hpp"
#include "src/store/file/warehouse.hpp"
#include "src/store/piece.hpp"
#include "src/store/rounds.hpp"

namespace latdb {

// Stores the pieces of one run.
class StandIn::RunWriter {
 public:
  RunWriter(StandIn& stand_in, Database& from, Slicer& slicer, std::string name, bool has_rates)
      : stand_in_(stand_in),
        from_(from),
        to_(*stand_in.database_),
        slicer_(slicer),
        name_(std::move(name)),
        real_(from.query("SELECT * FROM latdb_run WHERE name = ?1", {slicer.run().name()})
                  .rows.at(0)),
        tags_(flat_members(real_["tags"].text())),
        duets_(duets_of(from, real_["id"].integer())) {
    if (!stand_in_.request_.windows_are_runs) run_for({});
    if (has_rates) covers_ = &stand_in_.groups_.keep(SliceCovers(from, slicer));
    if (has_rates && stand_in_.request_.keeps_executions && !slicer.run().is_appended())
      own_covers_ = &stand_in_.groups_.keep(SliceCovers(from, slicer, /*are_kept_apart=*/true));
    if (slicer.selector().objectives().tokens()) stand_in_.groups_.set_has_tokens();
  }

  void add(SlicePiece& piece) {
    if (duets_.contains(piece.source->id) && follows_wall_clock(piece)) {
      // The gate must still see that the race had duets.
      if (!stand_in_.request_.windows_are_runs) source_for(run_for({}), *piece.source);
      return;
    }
    const std::vector<Spelling> values = piece.key.spellings();
    const RunId run = run_for(stand_in_.request_.windows_are_runs ? values.back().written : "");
    Series& series = series_for(run, piece, values);
    if (covers_ != nullptr)
      stand_in_.groups_.tally(name_, series.group).add(covers_->tally_of(piece));
    if (own_covers_ != nullptr)
      stand_in_.groups_.tally(name_, series.group, piece.source->id)
          .add(own_covers_->tally_of(piece));
    has_failures_ |= piece.n_failed > 0;
    const std::int64_t part = part_for(series, source_for(run, *piece.source), piece.is_unordered);
    if (stand_in_.request_.depth != SliceDepth::distributions) refuse_negative(piece);
    const auto blob = [](std::string& bytes) {
      return bytes.empty() ? Value() : Value::blob(std::move(bytes));
    };
    queue_.add(piece_insertion, {piece.n_samples,
                                 piece.n,
                                 piece.n_failed,
                                 {},
                                 {},
                                 blob(piece.order),
                                 blob(piece.distribution),
                                 {},
                                 part});
  }

  // After the last add(), and before finish().
  void add_silent_series() {
    const Selector& selector = slicer_.selector();
    if (covers_ == nullptr || !selector.has_time_limit()) return;
    for (const RunContents::Part& part : slicer_.run().parts()) {
      const std::optional<GroupKey> key =
          selector.may_match(part) ? selector.only_group(part) : std::nullopt;
      if (!key) continue;
      SlicePiece piece{part.source, *key};
      piece.parts = {&part};
      if (!series_places_.find(series_key(piece)) && covers_->tally_of(piece).seconds()) add(piece);
    }
  }

  // Must follow the last add().
  void finish() {
    queue_.finish();
    if (covers_ == nullptr) return;
    std::optional<Value> above;
    for (const Series& series : series_) {
      const Value seconds = stand_in_.groups_.tally(name_, series.group).seconds();
      if (std::exchange(above, seconds) != seconds)
        to_.execute("INSERT INTO latdb_cover (run_id, series_id, seconds) VALUES (?, ?, ?)",
                    {run_for({}), series.id, seconds});
    }
  }

  // After finish(): the same selection again, without the samples that failed.
  void add_successes() {
    if (!has_failures_) return;
    Selection selection = slicer_.selector().selection();
    selection.where.push_back({{}, {}, "failed", Condition::Test::equal, "0"});
    Slicer(from_.tables(), slicer_.run().name(), std::move(selection))
        .slice(SliceDepth::distributions, [&](SlicePiece& piece) {
          if (piece.n == 0) return;
          to_.execute("INSERT INTO latdb_success VALUES (?1, ?2)",
                      {series_.at(series_places_.number_of(series_key(piece))).id,
                       Value::blob(std::move(piece.distribution))});
        });
  }

  // The gate must see a failure that belongs to no one series, whatever the selection.
  void keep_failed_executions() {
    const std::string name(failed_execution_name);
    if (!to_.value("SELECT 1 FROM latdb_series WHERE run_id = ?1 AND name = ?2",
                   {run_for({}), name})
             .is_null())
      return;
    std::optional<Series> series;
    for (const RunContents::Part& part : slicer_.run().parts()) {
      if (part.name != name) continue;
      if (!series) {
        std::vector<Spelling> keys{{Spelling::text, name}};
        keys.resize(stand_in_.groups_.fields().size() + stand_in_.groups_.last_columns().size());
        series = add_series(run_for({}), {name, {}, {}}, keys, 0);
      }
      const std::int64_t to_part = part_for(*series, source_for(run_for({}), *part.source), false);
      queue_.finish();
      for (const Row& piece :
           from_.query(fmt::format("SELECT {} FROM latdb_piece WHERE part_id = ?1", piece_columns),
                       {part.id})) {
        insert_piece(to_, to_part, {piece.values().begin(), piece.values().end()});
      }
    }
  }

 private:
  struct Series {
    std::int64_t id;
    std::size_t group;
    // Its latest part. Pieces come source by source.
    SourceId source = 0;
    std::int64_t part = 0;
  };

  // Such figures mean nothing where two commands shared a core.
  bool follows_wall_clock(const SlicePiece& piece) const {
    using enum stats::Metric::Kind;
    const RunField& field = slicer_.selector().metrics()[piece.metric].field();
    const stats::Metric::Kind kind = slicer_.selector().kind_of(piece.metric).kind;
    return (kind == time || kind == rate) &&
           !Field(field.extra.empty() ? piece.source->value_field : field.extra).is_cpu_time();
  }

  RunId run_for(const std::string& window) {
    const auto [place, is_new] = runs_.try_emplace(window);
    if (!is_new) return place->second;
    queue_.finish();
    const std::string shown = timestamp_in_zone(window, slicer_.selector().selection().zone);
    const std::string name = window.empty() ? name_ : fmt::format("{} at {}", name_, shown);
    const Value time = window.empty()
                           ? real_["created_at"]
                           : Value(format_timestamp(parse_timestamp(window).value_or(0)));
    if (!window.empty()) stand_in_.groups_.add_window_run(name, name_, window);
    place->second = to_.insert("INSERT INTO latdb_run (name, created_at, tags) VALUES (?1, ?2, ?3)",
                               {name, time, real_["tags"]});
    for (const Acceptance& acceptance : acceptances_of(from_, real_["id"].integer())) {
      // A log goes on after it was accepted.
      if (window.empty() || time.text() <= acceptance.accepted_at)
        store_acceptance(to_, place->second, acceptance);
    }
    return place->second;
  }

  static std::string series_key(const SlicePiece& piece) {
    return std::string(piece.key.identity()) += std::to_string(piece.metric);
  }

  SourceId source_for(RunId run, const RunContents::Source& source) {
    const auto [place, is_new] = sources_.try_emplace({run, source.id});
    if (is_new) {
      queue_.finish();
      place->second = to_.insert(
          "INSERT INTO latdb_source (run_id, name, ingested_at, log, unknown_statuses) "
          "VALUES (?1, ?2, '', ?3, ?4)",
          {run, source.name, from_.value("SELECT log FROM latdb_source WHERE id = ?1", {source.id}),
           from_.value("SELECT unknown_statuses FROM latdb_source WHERE id = ?1", {source.id})});
      if (stand_in_.request_.depth != SliceDepth::distributions)
        copy_round(from_, source.id, to_, place->second);
    }
    return place->second;
  }

  Series& series_for(RunId run, const SlicePiece& piece, const std::vector<Spelling>& values) {
    const std::size_t place = series_places_.number_of(series_key(piece));
    if (place < series_.size()) return series_[place];
    require_few_groups(place / stand_in_.groups_.metrics().size() + 1);
    const SliceRequest& request = stand_in_.request_;
    const Selection& selection = slicer_.selector().selection();
    SeriesName series = stand_in_.namer_.value().name(values);
    std::vector<Spelling> keys(values.begin(),
                               values.begin() + std::ssize(stand_in_.groups_.fields()));
    const auto add_key = [&](const std::string& label, const Spelling& key) {
      if (key.kind != Spelling::missing) add_label(series.labels, label, key.written);
      keys.push_back(key);
    };
    for (const std::string& key : request.by_tags) {
      const auto tag = tags_.find(key);
      add_key(key, tag == tags_.end() ? Spelling() : Spelling{Spelling::text, tag->second});
    }
    if (selection.names_metrics())
      add_key("metric", {Spelling::text, selection.metrics[piece.metric]});
    if (selection.every_s) {
      keys.push_back(request.windows_are_runs ? Spelling() : values.back());
      add_window_label(series.labels, keys.back(), selection.zone);
    }
    return series_.emplace_back(add_series(run, series, keys, piece.metric));
  }

  Series add_series(RunId run, const SeriesName& series, std::span<const Spelling> keys,
                    std::size_t metric) {
    // These serve the GROUP BYs of users, and would be most of the cost of very many groups.
    constexpr std::size_t many_groups = 2000;
    if (series_.size() == many_groups) {
      queue_.finish();
      to_.execute_script(
          "DROP INDEX IF EXISTS latdb_series_by_run_seq_len; DROP INDEX IF EXISTS "
          "latdb_series_by_name;"
          "DROP INDEX IF EXISTS latdb_series_by_seq_len");
    }
    const std::string labels = json_object(series.labels);
    static const std::string add_one =
        "INSERT INTO latdb_series (id, run_id, name, seq_len, labels) VALUES (?, ?, ?, ?, ?)";
    static const std::string add_metric = "INSERT INTO latdb_metric VALUES (?, ?, ?)";
    const std::int64_t id = ++stand_in_.last_id_;
    queue_.add(add_one, {id, run, series.name, series.seq_len, labels});
    if (stand_in_.groups_.names_metrics()) {
      const auto& [name, kind] = stand_in_.groups_.metrics()[metric];
      queue_.add(add_metric, {id, name, kind.text()});
    }
    return {id, stand_in_.groups_.add(series.name, series.seq_len, labels, keys, metric)};
  }

  std::int64_t part_for(Series& series, SourceId source, bool is_unordered) {
    static const std::string sql =
        "INSERT INTO latdb_part (id, series_id, source_id, unordered) VALUES (?, ?, ?, ?)";
    if (std::exchange(series.source, source) == source) return series.part;
    queue_.add(sql, {series.part = ++stand_in_.last_id_, series.id, source, is_unordered});
    return series.part;
  }

  void refuse_negative(const SlicePiece& piece) const {
    if (piece.n == 0 || stats::Distribution(piece.distribution).min().as_real() >= 0) return;
    throw Error("--metric {} has negative values in run {}, which only a report can take",
                in_quotes(slicer_.selector().metrics()[piece.metric].field().typed),
                in_quotes(slicer_.run().name()));
  }

  StandIn& stand_in_;
  Database& from_;
  Database& to_;
  StatementQueue queue_{to_};
  const Slicer& slicer_;
  std::string name_;
  Row real_;
  StringMap tags_;
  std::set<SourceId> duets_;
  SliceCovers* covers_ = nullptr;      // Null if its rates are not needed.
  SliceCovers* own_covers_ = nullptr;  // Of each execution, likewise.
  bool has_failures_ = false;
  std::map<std::string, RunId> runs_;  // By window.
  std::map<std::pair<RunId, SourceId>, SourceId> sources_;
  TextNumbering series_places_;  // By group and metric.
  std::deque<Series> series_;
};

StandIn::StandIn(Database& from, SliceRequest request)
    : from_(from),
      request_(std::move(request)),
      groups_(request_.sides.front().selection, request_.by_tags) {
  // Making a database takes about as long as a narrow selection.
  std::future<std::unique_ptr<Database>> scratch =
      std::async(std::launch::async, open_scratch_warehouse);
  std::vector<std::unique_ptr<Slicer>> slicers;
  std::vector<const Slicer*> asked;
  std::vector<const Selector*> selectors;
  for (SliceRequest::Side& side : request_.sides) {
    if (side.holder == nullptr) side.holder = &from;
    asked.push_back(
        slicers
            .emplace_back(std::make_unique<Slicer>(side.holder->tables(), side.run, side.selection))
            .get());
    selectors.push_back(&asked.back()->selector());
  }
  warnings_ = check_fields(asked);
  namer_.emplace(selectors);
  learn_kinds(selectors);
  add_background(slicers);

  std::vector<const Slicer*> unmatched;
  std::set<std::string> warnings;
  for (std::size_t i = 0; i < slicers.size(); ++i) {
    Slicer& slicer = *slicers[i];
    const bool is_asked = i < asked.size();
    const bool is_renamed = is_asked && !request_.sides[i].name.empty();
    bool is_matched = false;
    std::optional<RunWriter> held;
    const auto writer = [&]() -> RunWriter& {
      if (!database_) take_database(scratch.get());
      return held ? *held
                  : held.emplace(*this, is_asked ? *request_.sides[i].holder : from, slicer,
                                 is_renamed ? request_.sides[i].name : slicer.run().name(),
                                 is_asked && asked.size() <= 2 && !request_.windows_are_runs);
    };
    slicer.slice(is_asked ? request_.depth : SliceDepth::distributions, [&](SlicePiece& piece) {
      writer().add(piece);
      is_matched = true;
    });
    RunWriter& finished = writer();
    if (request_.keeps_silent_series && is_matched) finished.add_silent_series();
    finished.finish();
    if (!is_asked) continue;
    if (request_.depth != SliceDepth::distributions) finished.keep_failed_executions();
    if (request_.keeps_successes && i + 1 == asked.size()) finished.add_successes();
    warnings.merge(slicer.warnings());
    if (!is_matched && !request_.may_be_empty)
      require_recent_samples(*unmatched.emplace_back(&slicer));
  }
  require_times(asked);
  // A history may have gaps, but a comparison needs both sides.
  if (unmatched.size() == asked.size() || request_.depth != SliceDepth::distributions)
    require_no_samples(unmatched);
  warnings.merge(idle_conditions(asked));
  warnings_.insert(warnings_.end(), warnings.begin(), warnings.end());
  copy_budgets(from, *database_);
  groups_.finish(*database_);
}

// A run that lacks a field knows only its name.
void StandIn::learn_kinds(std::span<const Selector* const> selectors) {
  for (std::size_t i = 0; i < groups_.metrics().size(); ++i) {
    for (const Selector* selector : selectors) {
      if (selector->metrics()[i].field().exists()) groups_.set_kind(i, selector->kind_of(i));
    }
  }
}

void StandIn::take_database(std::unique_ptr<Database> scratch) {
  database_ = std::move(scratch);
  if (groups_.names_metrics()) {
    database_->execute_script(
        "DROP VIEW latdb_metric; CREATE TABLE latdb_metric (series_id INTEGER PRIMARY KEY, metric, "
        "kind)");
  }
  if (request_.keeps_successes) {
    database_->execute_script(
        "DROP VIEW latdb_success; CREATE TABLE latdb_success (series_id INTEGER, wall_dist);"
        "CREATE INDEX latdb_success_by_series ON latdb_success (series_id)");
  }
}

void StandIn::add_background(std::vector<std::unique_ptr<Slicer>>& slicers) {
  for (const std::string& run : request_.background) {
    try {
      auto slicer = std::make_unique<Slicer>(from_.tables(), run, request_.sides.back().selection);
      const std::array<const Slicer*, 2> both{slicers.front().get(), slicer.get()};
      if (check_fields(both).empty()) slicers.push_back(std::move(slicer));
    } catch (const Error&) {
      continue;  // It has a field of that name, but of another kind.
    }
  }
}

}  // namespace latdb
