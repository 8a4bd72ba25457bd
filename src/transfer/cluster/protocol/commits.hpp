#pragma once

#include <deque>
#include <map>
#include <set>

#include "src/store/acceptances.hpp"
#include "src/transfer/cluster/protocol/cluster.hpp"

namespace latdb::cluster {

// A row of latdb_commit: one fact about a run, which holds until a higher one replaces it.
struct Commit {
  enum class Kind : std::uint8_t { removal, time, tag, source, budget, acceptance };

  void members(auto& io) { io(kind, run, key, epoch, progress, version, id, place, value, pushes); }

  Kind kind = Kind::removal;
  std::string run;  // Empty for a budget.
  std::string key;
  std::uint64_t epoch = 0;
  std::uint64_t progress = 0;
  std::uint64_t version = 0;
  std::uint64_t id = 0;
  std::uint64_t place = 0;
  std::string value{};  // Empty for a budget, an acceptance or a source that was removed.
  std::vector<std::uint64_t> pushes{};  // Of a removal: the hashes of its sources' lineages.
};

// The commits that count, as they were when this was made.
class CommitLog {
 public:
  // Every replica that is up is asked, since one may lag.
  explicit CommitLog(Cluster& cluster);
  // From the own tables of all these, which is what a deletion needs.
  CommitLog(Cluster& cluster, std::deque<Server>& nodes);

  // In the order of their places. With a `run`, only its own.
  std::vector<const Commit*> live(Commit::Kind kind) const;
  std::vector<const Commit*> live(Commit::Kind kind, const std::string& run) const;
  const Commit* find(Commit::Kind kind, const std::string& run, const std::string& key = {}) const;
  // Whether it is the live one of its key, under any name.
  bool counts(const Commit& commit) const;
  // Commits below this have been made void by a removal, of the run or of a source's old samples.
  std::uint64_t epoch_of(Commit::Kind kind, const std::string& run, const std::string& key) const;

  // The highest with the key of `commit` in the epoch before its own, while that is still stored.
  const Commit* made_void_by(const Commit& commit) const;
  // Whether a removal has made void a source that counted in `earlier`.
  bool has_removal_since(const CommitLog& earlier) const;

  // A commit that would replace the one with that key, or else come after all others.
  Commit next(Commit::Kind kind, const std::string& run, const std::string& key,
              const std::string& value);
  // Each goes to every shard. The first write upgrades a cluster of an older format.
  void write(std::span<const Commit> commits) const;
  // Writes again those that some shard or replica lacks.
  void spread() const;

 private:
  using Key = std::tuple<Commit::Kind, std::string, std::string>;
  struct Highest {
    Commit commit;
    std::size_t replicas_with_all_slots = 0;
  };

  void read(Server& server, const std::string& table, std::string count, Replica replica);
  void read_own_table(Server& node);
  void settle();
  std::vector<const Commit*> live_from(const Key& first, bool is_of_one_run) const;
  void insert(std::span<const Commit> commits) const;
  void accept_older_runs();

  Cluster* cluster_;
  std::map<std::pair<Key, std::uint64_t>, Highest> by_epoch_;
  std::map<Key, Commit> live_;
  std::set<Key> unspread_;
  std::vector<Commit> upgrade_;  // They count already, but are written only with the next change.
  std::uint64_t last_place_ = 0;
};

// The names of a run's sources. One that an earlier source has too gets a number, as in a merge.
std::vector<std::string> distinct_names(std::span<const Commit* const> sources);

// The key of a budget, and back.
inline std::string budget_key(const std::string& pattern, const std::string& stat) {
  return stat + ' ' + pattern;
}
inline std::pair<std::string, std::string> pattern_and_stat(const std::string& key) {
  return {key.substr(key.find(' ') + 1), key.substr(0, key.find(' '))};
}

// The value of an acceptance, whose key is its pattern, and back.
inline std::string acceptance_value(const Acceptance& acceptance) {
  return acceptance.accepted_at + ' ' + acceptance.note;
}
inline Acceptance acceptance_in(const Commit& commit) {
  const std::size_t gap = commit.value.find(' ');
  return {commit.key, commit.value.substr(gap + 1), commit.value.substr(0, gap)};
}

}  // namespace latdb::cluster
