#include "src/transfer/cluster/send/push.hpp"

#include <set>

#include "src/transfer/cluster/fetch/mirror.hpp"
#include "src/transfer/cluster/send/removal.hpp"
#include "src/transfer/cluster/send/source_push.hpp"

namespace latdb::cluster {
namespace {

using Kind = Commit::Kind;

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

// An rm has deleted rows that a try was building on, which is no loss.
class Overtaken : public std::exception {};

// One try, from one look at the commits.
class Push {
 public:
  Push(Database& from, const std::string& url, Pushed& merged, const PushProgress& on_progress)
      : from_(from),
        snapshot_(std::make_shared<Snapshot>(url)),
        cluster_(snapshot_->cluster),
        merged_(merged),
        log_(snapshot_->log),
        sender_(cluster_, [this, &on_progress](std::int64_t samples) {
          on_progress(run_, done_ += samples, total_);
        }) {}

  // Returns the runs that need another try, as where another push has replaced a source of this
  // one.
  std::vector<std::string> send(std::vector<std::string> runs, std::span<const std::string> named) {
    log_.spread();
    leave_out_removed(runs, named);
    try {
      look_for_kin(runs);
      add_budgets();
      for (const std::string& run : runs) {
        add_run(run_ = run);
        // Small runs share their requests.
        if (sender_.requests() > 0) commit();
      }
      commit();
    } catch (const Loss&) {
      stop_if_overtaken();
      throw;
    }
    return settle();
  }

 private:
  struct Kin {
    PushedSource source;
    bool is_whole = false;
    std::vector<PushedSource> joined{};  // Those whose samples it is to take over.
  };

  void stop_if_overtaken() const {
    if (CommitLog(cluster_).has_removal_since(log_)) throw Overtaken();
  }

  void leave_out_removed(std::vector<std::string>& runs, std::span<const std::string> named) {
    std::vector<std::string> removed;
    std::erase_if(runs, [&](const std::string& run) {
      std::vector<std::string> fingerprints;
      from_.for_each("SELECT fingerprint FROM latdb_source WHERE run_id = ?1",
                     {find_run(from_, run)},
                     [&](std::span<const Value> row) { fingerprints.push_back(row[0].text()); });
      if (std::ranges::count(named, run) > 0 || !was_removed(log_, run, fingerprints)) return false;
      removed.push_back(in_quotes(run));
      return true;
    });
    if (removed.empty()) return;
    merged_.notes.push_back(fmt::format(
        "left out {} removed on the cluster: {}; name a run to push it again",
        counted(std::ssize(removed), "run that was", "runs that were"), listed(removed)));
  }

  // The sources that have the lineage of a local one, which is all that most pushes need to know.
  void look_for_kin(const std::vector<std::string>& runs) {
    std::vector<const Commit*> commits;
    for (const std::string& run : runs) {
      std::set<std::string> lineages;
      // A log of format 2 has no fingerprint until it has given a sample.
      for (const Row& row : from_.query(
               "SELECT id FROM latdb_source WHERE run_id = ?1 AND fingerprint <> '' ORDER BY id",
               {find_run(from_, run)})) {
        StoredSource& local = locals_[run].emplace_back(from_, row.at(0).integer());
        lineages.insert(local.state().lineage());
        total_ += local.samples();
      }
      for (const Commit* commit : log_.live(Kind::source, run)) {
        if (lineages.contains(lineage_of(commit->key))) commits.push_back(commit);
      }
    }
    for (Kin& kin : fetch_kin(commits))
      kin_[{kin.source.commit.run, lineage_of(kin.source.commit.key)}].push_back(std::move(kin));
  }

  std::vector<Kin> fetch_kin(std::span<const Commit* const> commits) {
    std::vector<PushedSource> sources = fetch_sources(cluster_, commits);
    std::vector<const PushedSource*> pointers;
    pointers.reserve(sources.size());
    for (const PushedSource& source : sources) pointers.push_back(&source);
    const std::vector<bool> is_whole = are_whole(cluster_, pointers);
    if (std::ranges::count(is_whole, false) > 0) stop_if_overtaken();
    std::vector<Kin> all;
    for (std::size_t i = 0; i < sources.size(); ++i)
      all.push_back({std::move(sources[i]), is_whole[i]});
    return all;
  }

  void add_budgets() {
    for (const Row& budget : from_.query("SELECT * FROM latdb_budget ORDER BY id")) {
      const std::string key = budget_key(budget["pattern"].text(), budget["stat"].text());
      const Commit* const held = log_.find(Kind::budget, {}, key);
      if (held == nullptr) {
        facts_.push_back(log_.next(Kind::budget, {}, key, budget["budget"].text()));
        ++merged_.budgets;
      } else if (held->value.empty()) {
        merged_.notes.push_back(
            fmt::format("the {} budget of {} stays removed; latdb budget with the cluster as --db "
                        "sets it again",
                        budget["stat"].text(), in_quotes(budget["pattern"].text())));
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
    keys_sent_.clear();
    for (const Commit* commit : log_.live(Kind::source, run)) {
      names_.insert(commit->value);
      keys_.insert(commit->key);
    }
    const std::size_t before = sent_.size();
    for (StoredSource& local : locals_[run]) add_source(local);
    if (sent_.size() == before) return;
    ++merged_.runs;
    require_like_profiles(std::span(sent_).subspan(before));
  }

  // What is to become of `local`, and the source of the cluster that this concerns.
  std::pair<Admission, std::optional<Kin>> admission_of(StoredSource& local) {
    const SourceState& state = local.state();
    const auto by_anchors = [&](const Kin& kin, const StateComparison& states,
                                Admission& admission) {
      return kin.is_whole ? find_new_samples(cluster_, kin.source, local, states, admission)
                          : states.covers_held;
    };
    const std::vector<const Commit*> commits = log_.live(Kind::source, run_);
    for (const Kin& kin : kin_[{run_, state.lineage()}]) {
      // With its manifest lost, the commit is all there is to go by.
      if (kin.source.manifest.source == 0) {
        const bool is_earlier = state.progress() < kin.source.commit.progress;
        return {{is_earlier ? Admission::Kind::held : Admission::Kind::extends}, kin};
      }
      const SourceState held = kin.source.manifest.state();
      if (!kin.is_whole && state.is_identical_to(held)) return {{Admission::Kind::extends}, kin};
      // A file that is new to this source may be another's.
      if (kin.is_whole && commits.size() > 1 &&
          compare_states(state, held).marks.size() > held.marks.size())
        break;
      if (std::optional<Admission> quick =
              admit_quickly(state, held, 0, std::bind_front(by_anchors, std::cref(kin))))
        return {std::move(*quick), kin};
    }

    if (commits.empty() || !state.facts.round.race.empty()) return {};
    if (!mirror_) mirror_ = open_mirror(snapshot_, IfLost::pass_over);
    fetch_runs(mirror_->tables(), {&run_, 1}, DistantRuns::Need::outline);
    const auto kin_at = [&](SourceId id) {
      const std::vector<std::string> names = distinct_names(commits);
      const auto place = std::ranges::find(names, source_name(*mirror_, id)) - names.begin();
      return std::move(
          fetch_kin(std::span(commits).subspan(static_cast<std::size_t>(place), 1)).front());
    };
    Admission admission =
        admit({local, *mirror_, find_run(*mirror_, run_).value_or(0),
               [](SourceId) { return false; }, /*is_edited=*/false, /*can_move_samples=*/false},
              [&](const StateComparison& states, Admission& found) {
                return by_anchors(kin_at(found.kin), states, found);
              });
    if (admission.kind == Admission::Kind::separate) return {};
    Kin kin = kin_at(admission.kin);
    for (const SourceId id : admission.joined) kin.joined.push_back(kin_at(id).source);
    return {std::move(admission), std::move(kin)};
  }

  // Two sources that change one must do so in separate tries.
  bool take_turn(const Kin& kin) {
    bool is_first = keys_sent_.insert(kin.source.commit.key).second;
    for (const PushedSource& other : kin.joined)
      is_first &= keys_sent_.insert(other.commit.key).second;
    return is_first;
  }

  void add_source(StoredSource& local) {
    const auto [admission, kin] = admission_of(local);
    const SourceState& state = local.state();
    const bool is_held = admission.kind == Admission::Kind::held;
    if (kin && kin->is_whole && was_edited_since(state.facts, kin->source.manifest.state().facts))
      merged_.notes.push_back(edit_left_out_note(run_, kin->source.commit.value));
    if (kin && !kin->is_whole) {
      if (!is_held && refuse_to_lose_samples(local, kin->source)) return;
      merged_.notes.push_back(fmt::format(
          "the cluster had lost some of {} in run {}, {}", in_quotes(local.name()), in_quotes(run_),
          is_held ? "which needs a push from the database with its later state"
                  : "so it was sent again"));
    }
    if (kin && is_held) {
      if (kin->is_whole && state.marks.empty() &&
          read_differently(state.facts, kin->source.manifest.state().facts))
        merged_.notes.push_back(other_reading_note(run_, kin->source.commit.value));
      ++merged_.sources_skipped;
      done_ += local.samples();
      return;
    }
    if (kin && !take_turn(*kin)) {
      unfinished_.insert(run_);
      return;
    }
    const auto claim = [](std::set<std::string>& taken, const std::string& wanted) {
      return *taken
                  .insert(first_unused(
                      wanted, [&](const std::string& text) { return taken.contains(text); }))
                  .first;
    };
    // Two pushes of one source must come to the same key, so that only one of them counts.
    const bool may_grow = !state.marks.empty() || state.inserts();
    const std::string key = may_grow ? state.lineage() : state.facts.fingerprint;
    Commit commit = log_.next(Kind::source, run_, kin ? kin->source.commit.key : claim(keys_, key),
                              kin ? kin->source.commit.value : claim(names_, local.name()));
    const PushedSource* const earlier = kin && kin->is_whole ? &kin->source : nullptr;
    commit.progress =
        std::max(commit.progress, (earlier != nullptr ? admission.united : state).progress());
    sent_.push_back(send_source(local, std::move(commit), earlier, admission, cluster_, sender_));
    if (admission.too_old > 0)
      merged_.notes.push_back(too_old_note(admission.too_old, local.name()));
    std::int64_t added = earlier != nullptr ? admission.added : local.samples();
    for (const PushedSource& other :
         kin ? std::span(kin->joined) : std::span<const PushedSource>()) {
      Commit& removal = facts_.emplace_back(log_.next(Kind::source, run_, other.commit.key, ""));
      removal.pushes.clear();
      ++removal.epoch;
      added -= other.manifest.total(&PushedPart::samples);
    }
    ++merged_.sources_added;
    merged_.samples += added;
    done_ += local.samples() - added;
  }

  // Sending it again would drop the older samples that the cluster still has.
  bool refuse_to_lose_samples(StoredSource& local, const PushedSource& damaged) {
    if (!local.has_lost_samples() || local.times().first <= damaged.manifest.times.first)
      return false;
    merged_.refusals.push_back(fmt::format(
        "{} in run {} was not pushed: the cluster has lost some of it, and this database no longer "
        "has the oldest samples. Restore the shard or let its replica catch up; or remove the run "
        "there, and push it by name",
        in_quotes(local.name()), in_quotes(run_)));
    return true;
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
    sender_.finish(sent_);
    for (const PushedSource& source : std::exchange(sent_, {})) {
      facts_.push_back(source.commit);
      committed_[source.commit.run].push_back(source.commit);
    }
    log_.write(std::exchange(facts_, {}));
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
    for (const auto& [run, commits] : committed_) {
      if (!std::ranges::all_of(commits, std::bind_front(&CommitLog::counts, &now)))
        unfinished_.insert(run);
    }
    return {unfinished_.begin(), unfinished_.end()};
  }

  Database& from_;
  std::shared_ptr<Snapshot> snapshot_;
  Cluster& cluster_;
  Pushed& merged_;
  CommitLog& log_;
  std::unique_ptr<Database> mirror_;                                     // Once it is needed.
  std::map<std::string, std::vector<StoredSource>> locals_;              // By run.
  std::map<std::pair<std::string, std::string>, std::vector<Kin>> kin_;  // By run and lineage.
  std::string run_;                                                      // The one being sent,
  std::set<std::string> names_;                                          // and its sources.
  std::set<std::string> keys_;
  std::set<std::string> keys_sent_;
  std::set<std::string> unfinished_;  // Runs.
  std::vector<PushedSource> sent_;    // These two wait for the next commit.
  std::vector<Commit> facts_;
  std::map<std::string, std::vector<Commit>> committed_;  // By run.
  std::int64_t done_ = 0;
  std::int64_t total_ = 0;
  Sender sender_;
};

}  // namespace

Pushed push_runs(Database& from, std::vector<std::string> runs, std::span<const std::string> named,
                 const std::string& url, const PushProgress& on_progress) {
  // After the first that ends, tries mostly find that another push has brought the same.
  std::optional<Pushed> first;
  for (int attempt = 0; attempt < most_push_tries; ++attempt) {
    Pushed pushed;
    try {
      runs = Push(from, url, pushed, on_progress).send(runs, named);
    } catch (const Overtaken&) {
      continue;
    }
    if (!first) first = pushed;
    if (first->refusals.empty()) first->refusals = pushed.refusals;
    if (runs.empty()) return *first;
  }
  throw Error("others keep changing run {} on {}; push again", in_quotes(runs.front()), url);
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
