#include "src/cluster/send/push.hpp"

#include <set>

#include "src/cluster/send/source_push.hpp"

namespace latdb::cluster {
namespace {

using Kind = Commit::Kind;
using Relation = SourceState::Relation;

constexpr int most_push_tries = 10;

// Pushes that did not see each other may have given two sources one name.
void add_renamings(const CommitLog& log, const std::string& run, std::vector<Commit>& renamed) {
  const std::vector<const Commit*> sources = log.live(Kind::source, run);
  const std::vector<std::string> names = distinct_names(sources);
  for (std::size_t i = 0; i < sources.size(); ++i) {
    if (names[i] == sources[i]->value) continue;
    Commit& commit = renamed.emplace_back(*sources[i]);
    commit.value = names[i];
    ++commit.version;
  }
}

// One try, from one look at the commits.
class Push {
 public:
  Push(Database& from, Cluster& cluster, Merged& merged, const PushProgress& on_progress)
      : from_(from),
        cluster_(cluster),
        merged_(merged),
        log_(cluster),
        sender_(cluster, [this, &on_progress](std::int64_t samples) {
          on_progress(run_, done_ += samples, total_);
        }) {}

  // Returns the runs in which another push has replaced a source of this one.
  std::vector<std::string> send(const std::vector<std::string>& runs) {
    log_.spread();
    look_for_kin(runs);
    add_budgets();
    for (const std::string& run : runs) {
      add_run(run_ = run);
      // Small runs share their requests.
      if (sender_.requests() > 0) commit();
    }
    commit();
    return settle();
  }

 private:
  struct Local {
    SourceId id;
    std::string name;
    SourceState state;
    std::int64_t samples;
    Value plan;
  };
  struct Kin {
    PushedSource source;
    bool is_whole = false;
  };

  void look_for_kin(const std::vector<std::string>& runs) {
    std::vector<const Commit*> commits;
    for (const std::string& run : runs) {
      std::set<std::string> kins;
      // A log has no fingerprint until it has given a sample.
      for (const Row& row :
           from_.query("SELECT id, name, (SELECT sum(n_samples) FROM latdb_piece WHERE source_id = "
                       "source.id), plan FROM latdb_source AS source WHERE run_id = ?1 AND "
                       "fingerprint <> '' "
                       "ORDER BY id",
                       {find_run(from_, run)})) {
        const SourceId id = row.at(0).integer();
        const Local& local = locals_[run].emplace_back(Local{
            id, row.at(1).text(), SourceState::of(from_, id), row.at(2).integer(), row.at(3)});
        kins.insert(local.state.kin());
        total_ += local.samples;
      }
      for (const Commit* commit : log_.live(Kind::source, run)) {
        if (kins.contains(kin_in_key(commit->key))) commits.push_back(commit);
      }
    }
    std::vector<PushedSource> sources = fetch_sources(cluster_, commits);
    std::vector<const PushedSource*> pointers;
    pointers.reserve(sources.size());
    for (const PushedSource& source : sources) pointers.push_back(&source);
    const std::vector<bool> is_whole = are_whole(cluster_, pointers);
    for (std::size_t i = 0; i < sources.size(); ++i) {
      kin_[{commits[i]->run, kin_in_key(commits[i]->key)}].push_back(
          {std::move(sources[i]), is_whole[i]});
    }
  }

  static std::string kin_in_key(const std::string& key) { return SourceState{key, {}, {}}.kin(); }

  void add_budgets() {
    for (const Row& budget : from_.query("SELECT * FROM latdb_budget ORDER BY id")) {
      const std::string key = budget_key(budget["pattern"].text(), budget["stat"].text());
      const Commit* const held = log_.find(Kind::budget, {}, key);
      if (held == nullptr || held->value.empty()) {
        facts_.push_back(log_.next(Kind::budget, {}, key, budget["budget"].text()));
        ++merged_.budgets;
      } else if (held->value != budget["budget"].text()) {
        merged_.notes.push_back(budget_left_out_note(budget, held->value));
      }
    }
  }

  void add_run(const std::string& run) {
    const RunId id = find_run(from_, run).value_or(0);
    if (log_.find(Kind::time, run) == nullptr)
      facts_.push_back(log_.next(Kind::time, run, {}, time_of(from_, id)));
    for (const auto& [key, value] : tags_of(from_, id)) {
      const Commit* const held = log_.find(Kind::tag, run, key);
      if (held == nullptr) {
        facts_.push_back(log_.next(Kind::tag, run, key, value));
      } else if (held->value != value) {
        merged_.notes.push_back(tag_left_out_note(run, key, value));
      }
    }
    for (const Acceptance& acceptance : acceptances_of(from_, id)) {
      // One that was withdrawn on the cluster stays so.
      if (log_.find(Kind::acceptance, run, acceptance.pattern) == nullptr) {
        facts_.push_back(
            log_.next(Kind::acceptance, run, acceptance.pattern, acceptance_value(acceptance)));
      }
    }
    names_.clear();
    keys_.clear();
    for (const Commit* commit : log_.live(Kind::source, run)) {
      names_.insert(commit->value);
      keys_.insert(commit->key);
    }
    const std::size_t before = sent_.size();
    for (const Local& local : locals_[run]) add_source(local);
    if (sent_.size() == before) return;
    ++merged_.runs;
    require_like_profiles(std::span(sent_).subspan(before));
  }

  // Takes out the source of the cluster that is a state of `local`, the same one if there is one.
  std::pair<std::optional<Kin>, Relation> take_kin(const Local& local) {
    std::vector<Kin>& candidates = kin_[{run_, local.state.kin()}];
    const auto relation_to = [&](const Kin& kin) {
      if (kin.source.manifest.source != 0)
        return local.state.relation_to(kin.source.manifest.state());
      // With its manifest lost, the commit is all there is to go by.
      return local.state.progress() < kin.source.commit.progress ? Relation::earlier
                                                                 : Relation::same;
    };
    for (const Relation wanted : {Relation::same, Relation::later, Relation::earlier}) {
      const auto found = std::ranges::find(candidates, wanted, relation_to);
      if (found == candidates.end()) continue;
      Kin kin = std::move(*found);
      candidates.erase(found);
      return {std::move(kin), wanted};
    }
    return {std::nullopt, Relation::unrelated};
  }

  void add_source(const Local& local) {
    const auto [kin, relation] = take_kin(local);
    if (kin && !kin->is_whole) {
      merged_.notes.push_back(fmt::format(
          "the cluster had lost some of {} in run {}, {}", in_quotes(local.name), in_quotes(run_),
          relation == Relation::earlier
              ? "which needs a push from the database with its later state"
              : "so it was sent again"));
    }
    if (kin && (relation == Relation::earlier || (relation == Relation::same && kin->is_whole))) {
      if (relation == Relation::same && local.state.marks.empty() &&
          read_differently(local.plan, kin->source.manifest.plan()))
        merged_.notes.push_back(other_reading_note(run_, kin->source.commit.value));
      ++merged_.sources_skipped;
      done_ += local.samples;
      return;
    }
    if (!kin) refuse_second_reading(local);
    const auto claim = [](std::set<std::string>& taken, const std::string& wanted) {
      return *taken
                  .insert(first_unused(
                      wanted, [&](const std::string& text) { return taken.contains(text); }))
                  .first;
    };
    // Two pushes of one source must come to the same key, so that only one of them counts.
    const std::string key = local.state.marks.empty() ? local.state.fingerprint : local.state.kin();
    Commit commit = log_.next(Kind::source, run_, kin ? kin->source.commit.key : claim(keys_, key),
                              kin ? kin->source.commit.value : claim(names_, local.name));
    commit.progress = std::max(commit.progress, local.state.progress());
    const PushedSource* const earlier = kin && kin->is_whole ? &kin->source : nullptr;
    sent_.push_back(
        send_source(from_, local.id, std::move(commit), earlier, cluster_, sender_, merged_.notes));
    const std::int64_t added =
        sent_.back().manifest.total(&PushedPart::samples) -
        (earlier != nullptr ? earlier->manifest.total(&PushedPart::samples) : 0);
    ++merged_.sources_added;
    merged_.samples += added;
    done_ += local.samples - added;
  }

  // A host that has lost its database reads its log from the start again.
  void refuse_second_reading(const Local& local) {
    const std::set<std::string> own = local.state.first_records();
    if (own.empty()) return;
    for (const PushedSource& held : fetch_sources(cluster_, log_.live(Kind::source, run_))) {
      if (held.manifest.source == 0) continue;
      for (const std::string& records : held.manifest.state().first_records()) {
        if (!own.contains(records)) continue;
        throw Error(
            "{} has records that another database pushed to run {} as {}, and they would count "
            "twice; pull the run into a new database and append there, or use another run",
            in_quotes(local.name), in_quotes(run_), in_quotes(held.commit.value));
      }
    }
  }

  void require_like_profiles(std::span<const PushedSource> added) {
    const auto own = std::ranges::find_if(
        added, [](const PushedSource& source) { return source.manifest.profile.id != 0; });
    if (own == added.end()) return;
    const Manifest& mine = own->manifest;
    for (const PushedSource& source : fetch_sources(cluster_, log_.live(Kind::source, run_))) {
      const Manifest& held = source.manifest;
      if (held.profile.id == 0 ||
          (held.profile_event == mine.profile_event && held.profile_unit == mine.profile_unit))
        continue;
      throw Error(
          "{}: this profile is of {} ({}), and run {} on the cluster has one of {} ({}). They "
          "cannot be added together: use another run",
          own->commit.value, mine.profile_event, mine.profile_unit, in_quotes(run_),
          held.profile_event, held.profile_unit);
    }
  }

  void commit() {
    sender_.commit(log_, sent_, std::exchange(facts_, {}));
    for (const PushedSource& source : std::exchange(sent_, {}))
      committed_[source.commit.run].push_back(source.commit);
  }

  // Others may be renaming too, so whoever writes last must look again.
  CommitLog log_without_shared_names() const {
    for (int attempt = 1;; ++attempt) {
      CommitLog now(cluster_);
      std::vector<Commit> renamed;
      for (const auto& [run, commits] : committed_) add_renamings(now, run, renamed);
      if (renamed.empty() || attempt > most_push_tries) return now;
      now.write(renamed);
    }
  }

  std::vector<std::string> settle() {
    if (committed_.empty()) return {};
    const CommitLog now = log_without_shared_names();
    std::vector<std::string> overtaken;
    for (const auto& [run, commits] : committed_) {
      const auto is_live = [&](const Commit& commit) {
        const Commit* const live = now.find(Kind::source, commit.run, commit.key);
        return live != nullptr && live->id == commit.id;
      };
      if (!std::ranges::all_of(commits, is_live)) overtaken.push_back(run);
    }
    return overtaken;
  }

  Database& from_;
  Cluster& cluster_;
  Merged& merged_;
  CommitLog log_;
  std::map<std::string, std::vector<Local>> locals_;                     // By run.
  std::map<std::pair<std::string, std::string>, std::vector<Kin>> kin_;  // By run and kin().
  std::string run_;                                                      // The one being sent,
  std::set<std::string> names_;                                          // and its sources.
  std::set<std::string> keys_;
  std::vector<PushedSource> sent_;  // These two wait for the next commit.
  std::vector<Commit> facts_;
  std::map<std::string, std::vector<Commit>> committed_;  // By run.
  std::int64_t done_ = 0;
  std::int64_t total_ = 0;
  Sender sender_;
};

}  // namespace

Merged push_runs(Database& from, const std::vector<std::string>& runs, Cluster& cluster,
                 const PushProgress& on_progress) {
  Merged merged;
  std::vector<std::string> left = Push(from, cluster, merged, on_progress).send(runs);
  // Mostly the other push brought the same, and these find nothing to send.
  for (int attempt = 1; !left.empty(); ++attempt) {
    if (attempt == most_push_tries)
      throw Error("others keep changing run {} on {}; push again", in_quotes(left[0]),
                  cluster.url());
    Merged again;
    left = Push(from, cluster, again, on_progress).send(left);
  }
  return merged;
}

void publish_standards(Database& mirror, CommitLog& log) {
  std::vector<Commit> changes;
  std::set<const Commit*> kept;
  const auto keep = [&](Kind kind, const std::string& run, const std::string& key,
                        const std::string& value) {
    const Commit* const held = *kept.insert(log.find(kind, run, key)).first;
    if (held == nullptr || held->value != value) changes.push_back(log.next(kind, run, key, value));
  };
  for (const Row& budget : mirror.query("SELECT * FROM latdb_budget ORDER BY id")) {
    keep(Kind::budget, {}, budget_key(budget["pattern"].text(), budget["stat"].text()),
         budget["budget"].text());
  }
  for (const Row& run : mirror.query("SELECT id, name FROM latdb_run")) {
    for (const Acceptance& accepted : acceptances_of(mirror, run["id"].integer()))
      keep(Kind::acceptance, run["name"].text(), accepted.pattern, acceptance_value(accepted));
  }
  for (const Kind kind : {Kind::budget, Kind::acceptance}) {
    for (const Commit* held : log.live(kind)) {
      if (!held->value.empty() && !kept.contains(held))
        changes.push_back(log.next(kind, held->run, held->key, {}));
    }
  }
  log.write(changes);
}

}  // namespace latdb::cluster
