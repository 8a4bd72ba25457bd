#include "src/transfer/cluster/send/removal.hpp"

#include <set>

#include "src/transfer/cluster/fetch/sample_queries.hpp"
#include "src/transfer/cluster/protocol/whole_answers.hpp"
#include "src/transfer/cluster/send/sender.hpp"

namespace latdb::cluster {
namespace {

std::uint64_t hash_of_lineage(const std::string& fingerprint) {
  return hash_of_piece(lineage_of(fingerprint));
}

std::vector<PushedSource> sources_reaching_back(Cluster& cluster, const CommitLog& log,
                                                const std::string& run, double until) {
  std::vector<PushedSource> sources = require_sources(cluster, log.live(Commit::Kind::source, run));
  std::erase_if(sources,
                [&](const PushedSource& source) { return source.manifest.times.first >= until; });
  return sources;
}

// By part.
std::map<std::uint32_t, std::int64_t> old_samples_of(Cluster& cluster, const PushedSource& source,
                                                     double until) {
  std::map<std::uint32_t, std::int64_t> counts;
  for (const auto& [part, samples] : select_counted<std::pair<std::uint32_t, std::int64_t>>(
           cluster,
           fmt::format("SELECT count(), part, sumIf(copies, ts < {}) FROM {} GROUP BY part",
                       literal(until), source.rows_in(cluster)),
           source.manifest.total(&PushedPart::rows), source.commit.run)) {
    if (samples > 0) counts[part] = samples;
  }
  return counts;
}

// The anchors stay, so that the log's own database can go on pushing.
PushedSource send_without_old(Cluster& cluster, Sender& sender, const PushedSource& old,
                              Commit commit, double until) {
  const std::map<std::uint32_t, std::int64_t> changed = old_samples_of(cluster, old, until);
  commit.pushes.clear();
  ++commit.epoch;
  const PushedSource* const pointer = &old;
  Upload upload(sender, {std::move(commit), old.manifest}, fetch_fields(cluster, {&pointer, 1})[0]);
  Manifest& manifest = upload.manifest();
  manifest.removed_before = std::max(
      manifest.removed_before, std::min(until, std::nextafter(manifest.times.last, HUGE_VAL)));
  manifest.times = {};
  manifest.text_bytes = 0;
  manifest.fields = {};
  std::vector<WantedPiece> kept;
  std::vector<PushedPart*> owners;
  for (std::uint32_t index = 0; index < manifest.parts.size(); ++index) {
    PushedPart& part = manifest.parts[index];
    part.samples = part.rows = part.timed = part.dated = part.packed = 0;
    for (const PieceRef& piece : std::exchange(part.pieces, {})) {
      if (changed.contains(index)) continue;
      kept.push_back({&old.commit.run, piece});
      owners.push_back(&part);
    }
  }
  fetch_pieces(cluster, PieceKind::distribution, kept, [&](std::size_t i, std::string_view bytes) {
    owners[i]->pieces.push_back(upload.add_piece(PieceKind::distribution, bytes));
  });
  std::uint32_t current = 0;
  read_samples(cluster, old, [&](std::uint32_t index, const Columns& all) {
    if (index != current) upload.end_piece(std::exchange(current, index));
    Columns samples = all.filtered([&](std::size_t row) { return !all.is_before(row, until); });
    upload.add_samples(index, samples);
    if (all.ids.front() < old.manifest.parts[index].packed)
      manifest.parts[index].packed = manifest.parts[index].samples;
    if (changed.contains(index)) upload.add_to_piece(index, samples);
  });
  upload.end_piece(current);
  return std::move(upload).finish();
}

// A commit of `sent` makes void any push that has come since its `old` was read, and that push may
// have reported success. So it is not written after one, and gives way to one that it has missed.
// Returns the commits as they are afterwards.
CommitLog replace_unless_pushed_to(Cluster& cluster, std::span<const PushedSource> old,
                                   std::span<const PushedSource> sent) {
  const CommitLog before(cluster);
  std::vector<Commit> commits;
  for (std::size_t i = 0; i < sent.size(); ++i) {
    if (before.counts(old[i].commit)) commits.push_back(sent[i].commit);
  }
  before.write(commits);

  CommitLog after(cluster);
  std::vector<Commit> restored;
  for (const Commit& commit : commits) {
    const Commit* const pushed = after.made_void_by(commit);
    if (pushed == nullptr || before.counts(*pushed)) continue;
    Commit& again = restored.emplace_back(*pushed);
    again.epoch = commit.epoch;
    again.version = std::max(again.version, commit.version + 1);
  }
  if (restored.empty()) return after;
  after.write(restored);
  return CommitLog(cluster);
}

}  // namespace

bool was_removed(const CommitLog& log, const std::string& run,
                 std::span<const std::string> fingerprints) {
  const Commit* const removal = log.find(Commit::Kind::removal, run);
  if (removal == nullptr) return false;
  // Format 2 did not note the sources.
  if (removal->pushes.empty() || fingerprints.empty())
    return log.find(Commit::Kind::time, run) == nullptr;
  std::set<std::uint64_t> gone(removal->pushes.begin(), removal->pushes.end());
  for (const Commit* source : log.live(Commit::Kind::source, run))
    gone.erase(hash_of_lineage(source->key));
  return std::ranges::any_of(
      fingerprints, [&](const std::string& own) { return gone.contains(hash_of_lineage(own)); });
}

void remove_runs(CommitLog& log, std::span<const std::string> runs) {
  // Above any epoch that a removal of old samples could be writing just now.
  constexpr std::uint64_t leap = 1 << 20;
  std::vector<Commit> removals;
  for (const std::string& run : runs) {
    Commit& removal = removals.emplace_back(log.next(Commit::Kind::removal, run, {}, {}));
    for (const Commit* source : log.live(Commit::Kind::source, run)) {
      removal.epoch = std::max(removal.epoch, source->epoch);
      if (std::ranges::count(removal.pushes, hash_of_lineage(source->key)) == 0)
        removal.pushes.push_back(hash_of_lineage(source->key));
    }
    removal.epoch += leap;
  }
  log.write(removals);
}

std::int64_t count_old_samples(Cluster& cluster, const CommitLog& log, const std::string& run,
                               double until) {
  std::int64_t count = 0;
  for (const PushedSource& source : sources_reaching_back(cluster, log, run, until)) {
    for (const auto& [part, samples] : old_samples_of(cluster, source, until)) count += samples;
  }
  return count;
}

std::int64_t remove_old_samples(Cluster& cluster, const std::string& run, double until) {
  constexpr int most_tries = 10;
  Sender sender(cluster, [](std::int64_t) {});
  CommitLog log(cluster);
  std::map<std::string, int> tries;  // These two are by the key of a source.
  std::set<std::string> done;
  std::int64_t count = 0;
  while (true) {
    std::vector<PushedSource> old;
    std::vector<PushedSource> sent;
    for (PushedSource& source : sources_reaching_back(cluster, log, run, until)) {
      const Commit& commit = source.commit;
      if (done.contains(commit.key)) continue;
      if (++tries[commit.key] > most_tries) {
        throw Error("{}: pushes keep changing {} in run {}; pause them, and repeat this",
                    cluster.url(), in_quotes(commit.value), in_quotes(run));
      }
      sent.push_back(send_without_old(cluster, sender, source,
                                      log.next(commit.kind, run, commit.key, commit.value), until));
      old.push_back(std::move(source));
      // The fewer that wait for their commits, the fewer a push can change meanwhile.
      if (sender.requests() > 0) break;
    }
    if (sent.empty()) return count;
    sender.finish(sent);
    log = replace_unless_pushed_to(cluster, old, sent);
    for (std::size_t i = 0; i < sent.size(); ++i) {
      if (!log.counts(sent[i].commit)) continue;
      done.insert(sent[i].commit.key);
      count += old[i].manifest.total(&PushedPart::samples) -
               sent[i].manifest.total(&PushedPart::samples);
    }
  }
}

}  // namespace latdb::cluster
