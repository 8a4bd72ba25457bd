#include "src/transfer/cluster/protocol/commits.hpp"

#include <algorithm>

#include "ext/values/timestamp.hpp"
#include "src/transfer/cluster/protocol/whole_answers.hpp"

namespace latdb::cluster {
namespace {

constexpr std::string_view commit_columns =
    "kind, run, key, epoch, progress, version, id, place, value, pushes";

// Two pushes may have renamed a source at once, and differently.
auto rank_of(const Commit& commit) {
  return std::tie(commit.epoch, commit.progress, commit.version, commit.id, commit.value);
}

}  // namespace

CommitLog::CommitLog(Cluster& cluster) : cluster_(&cluster) {
  const std::string table = cluster.table("commit");
  if (!cluster.setup().cluster.empty()) {
    for (const Replica replica : cluster.replicas())
      read(cluster.server(), table, "SELECT count() FROM " + table, replica);
  }
  read_own_table(cluster.server());
  settle();
}

CommitLog::CommitLog(Cluster& cluster, std::deque<Server>& nodes) : cluster_(&cluster) {
  for (Server& node : nodes) read_own_table(node);
  settle();
}

// Only here can it be seen that a row policy hides some.
void CommitLog::read_own_table(Server& node) {
  read(node, node_table(node.address(), "commit"), count_of_stored_rows(node, "commit"), {});
}

void CommitLog::read(Server& server, const std::string& table, std::string count, Replica replica) {
  const std::string highest = fmt::format(
      "SELECT sum(copies) AS n, argMax((kind, run, key, epoch, progress, version, id, its_place, "
      "its_value, its_pushes, slots), (epoch, progress, version, id)) AS item FROM ("
      "SELECT kind, run, key, epoch, progress, version, id, any(place) AS its_place, max(value) AS "
      "its_value, any(pushes) AS its_pushes, uniqExact(slot) AS slots, count() AS copies FROM {} "
      "GROUP BY kind, run, key, epoch, progress, version, id) GROUP BY kind, run, key, epoch",
      table);
  for (auto& [commit, slots] : select_list<std::pair<Commit, std::uint64_t>>(
           server, {"its list of runs", std::move(count), highest}, replica)) {
    last_place_ = std::max(last_place_, commit.place);
    Highest& held = by_epoch_[{{commit.kind, commit.run, commit.key}, commit.epoch}];
    if (rank_of(commit) < rank_of(held.commit)) continue;
    if (rank_of(commit) > rank_of(held.commit)) held = {std::move(commit)};
    if (slots >= cluster_->setup().slots && table == cluster_->table("commit"))
      ++held.replicas_with_all_slots;
  }
}

void CommitLog::settle() {
  for (const auto& [key_and_epoch, highest] : by_epoch_) {
    const Key& key = key_and_epoch.first;
    live_[key] = highest.commit;
    unspread_.erase(key);
    if (highest.replicas_with_all_slots < cluster_->replicas().size()) unspread_.insert(key);
  }
  std::erase_if(live_, [this](const auto& each) {
    return each.second.epoch < epoch_of(Commit::Kind::removal, each.second.run, {});
  });
  if (cluster_->setup().version < 3) accept_older_runs();
}

// As sql/migrations/3/acceptances.sql does in a file.
void CommitLog::accept_older_runs() {
  const std::string value =
      acceptance_value({"*", "stored before format 3", format_timestamp(current_time())});
  for (const Commit* time : live(Commit::Kind::time)) {
    const Key key{Commit::Kind::acceptance, time->run, "*"};
    if (live_.contains(key)) continue;
    live_.emplace(key,
                  upgrade_.emplace_back(next(Commit::Kind::acceptance, time->run, "*", value)));
  }
}

std::vector<const Commit*> CommitLog::live_from(const Key& first, bool is_of_one_run) const {
  std::vector<const Commit*> found;
  for (auto at = live_.lower_bound(first); at != live_.end(); ++at) {
    const Commit& commit = at->second;
    if (commit.kind != std::get<0>(first) || (is_of_one_run && commit.run != std::get<1>(first)))
      break;
    if (commit.kind != Commit::Kind::source || !commit.value.empty()) found.push_back(&commit);
  }
  std::ranges::stable_sort(found, {}, &Commit::place);
  return found;
}

std::vector<const Commit*> CommitLog::live(Commit::Kind kind) const {
  return live_from({kind, {}, {}}, false);
}

std::vector<const Commit*> CommitLog::live(Commit::Kind kind, const std::string& run) const {
  return live_from({kind, run, {}}, true);
}

const Commit* CommitLog::find(Commit::Kind kind, const std::string& run,
                              const std::string& key) const {
  const auto found = live_.find({kind, run, key});
  return found == live_.end() ? nullptr : &found->second;
}

bool CommitLog::counts(const Commit& commit) const {
  const Commit* const live = find(commit.kind, commit.run, commit.key);
  return live != nullptr && live->id == commit.id;
}

std::uint64_t CommitLog::epoch_of(Commit::Kind kind, const std::string& run,
                                  const std::string& key) const {
  const Commit* latest = find(kind, run, key);
  if (latest == nullptr) latest = find(Commit::Kind::removal, run);
  return latest == nullptr ? 0 : latest->epoch;
}

const Commit* CommitLog::made_void_by(const Commit& commit) const {
  const auto found = by_epoch_.find({{commit.kind, commit.run, commit.key}, commit.epoch - 1});
  return found == by_epoch_.end() ? nullptr : &found->second.commit;
}

bool CommitLog::has_removal_since(const CommitLog& earlier) const {
  return std::ranges::any_of(earlier.live(Commit::Kind::source), [this](const Commit* source) {
    return epoch_of(source->kind, source->run, source->key) > source->epoch;
  });
}

Commit CommitLog::next(Commit::Kind kind, const std::string& run, const std::string& key,
                       const std::string& value) {
  const Commit* const before = find(kind, run, key);
  Commit commit = before != nullptr ? *before : Commit{kind, run, key, epoch_of(kind, run, key)};
  // Of equal budgets, the one stored last applies.
  if (before == nullptr || kind == Commit::Kind::budget) commit.place = ++last_place_;
  ++commit.version;
  commit.id = random_id();
  commit.value = value;
  return commit;
}

void CommitLog::write(std::span<const Commit> commits) const {
  if (cluster_->is_outdated()) {
    insert(upgrade_);
    cluster_->record_upgrade();
  }
  insert(commits);
}

void CommitLog::insert(std::span<const Commit> commits) const {
  RowEncoder rows;
  for (const Commit& commit : commits) {
    for (std::uint32_t slot = 0; slot < cluster_->setup().slots; ++slot) rows(commit, slot);
  }
  cluster_->server().insert(fmt::format("{} ({}, slot)", cluster_->table("commit"), commit_columns),
                            rows.bytes, Server::Copies::harmless);
}

void CommitLog::spread() const {
  std::vector<Commit> lacking;
  for (const Key& key : unspread_) {
    if (live_.contains(key)) lacking.push_back(live_.at(key));
  }
  write(lacking);
}

std::vector<std::string> distinct_names(std::span<const Commit* const> sources) {
  std::set<std::string> taken;
  for (const Commit* source : sources) taken.insert(source->value);
  std::set<std::string> given;
  std::vector<std::string> names;
  for (const Commit* source : sources) {
    std::string name = source->value;
    if (!given.insert(name).second)
      taken.insert(name = first_unused(
                       name, [&](const std::string& other) { return taken.contains(other); }));
    names.push_back(std::move(name));
  }
  return names;
}

}  // namespace latdb::cluster
