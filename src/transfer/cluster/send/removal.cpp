#include "src/transfer/cluster/send/removal.hpp"

#include <set>

#include "src/transfer/cluster/fetch/sample_queries.hpp"
#include "src/transfer/cluster/send/sender.hpp"

namespace latdb::cluster {
namespace {

using Ids = std::set<std::uint64_t>;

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
  cluster.server().select(
      fmt::format("SELECT part, sum(copies) FROM {} WHERE {} AND ts < {} GROUP BY part",
                  cluster.table("sample"), source.rows_condition(), literal(until)),
      [&](RowDecoder& row) { row(counts[row.next<std::uint32_t>()]); });
  require_rows(cluster, source);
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

// What no longer counts, in each table.
struct Litter {
  Ids pushes;
  Ids pieces;  // Of pushes that do count.
  Ids commits;
};

struct Seen {
  void members(auto& io) { io(kind, run, key, epoch, id, is_old); }
  Commit::Kind kind{};
  std::string run;
  std::string key;
  std::uint64_t epoch = 0;
  std::uint64_t id = 0;
  bool is_old = false;
};

// Whatever is stored after these looks is not among it, however the commits have changed by then.
Litter find_litter(Cluster& cluster) {
  constexpr std::string_view is_old = "max(pushed) < now() - 86400";
  Server& server = cluster.server();
  const auto commits = server.select<Seen>(
      fmt::format("SELECT kind, run, key, epoch, id, {} FROM {} GROUP BY kind, run, key, epoch, id",
                  is_old, cluster.table("commit")));
  const auto old_list = server.select<std::uint64_t>(
      fmt::format("SELECT push FROM {} GROUP BY push HAVING {}", cluster.table("piece"), is_old));
  const Ids old_pushes(old_list.begin(), old_list.end());
  const CommitLog log(cluster);

  Litter litter{old_pushes, {}, {}};
  for (const Seen& seen : commits) {
    const Commit* const live = log.find(seen.kind, seen.run, seen.key);
    if (live != nullptr && live->id == seen.id) continue;
    if (seen.is_old || seen.epoch < log.epoch_of(seen.kind, seen.run, seen.key))
      litter.commits.insert(seen.id);
    if (seen.kind == Commit::Kind::source && litter.commits.contains(seen.id))
      litter.pushes.insert(seen.id);
  }
  std::vector<const Commit*> grown;
  for (const Commit* commit : log.live(Commit::Kind::source)) {
    for (const std::uint64_t push : commit->pushes) litter.pushes.erase(push);
    if (commit->pushes.size() > 1) grown.push_back(commit);
  }
  for (const PushedSource& source : fetch_sources(cluster, grown)) {
    Ids pushes;
    for (const std::uint64_t push : source.commit.pushes) {
      if (old_pushes.contains(push) && push != source.commit.id) pushes.insert(push);
    }
    if (pushes.empty() || source.manifest.source == 0) continue;
    Ids used;
    for (const PieceRef& piece : source.manifest.all_pieces()) used.insert(piece.id);
    for (const auto id : server.select<std::uint64_t>(fmt::format(
             "SELECT id FROM {} WHERE run = {} AND kind > 0 AND push IN {}", cluster.table("piece"),
             literal(source.commit.run), listed_in_sql(pushes)))) {
      if (!used.contains(id)) litter.pieces.insert(id);
    }
  }
  return litter;
}

}  // namespace

void remove_runs(CommitLog& log, std::span<const std::string> runs) {
  // Above any epoch that a removal of old samples could be writing just now.
  constexpr std::uint64_t leap = 1 << 20;
  std::vector<Commit> removals;
  for (const std::string& run : runs) {
    Commit& removal = removals.emplace_back(log.next(Commit::Kind::removal, run, {}, {}));
    for (const Commit* source : log.live(Commit::Kind::source, run))
      removal.epoch = std::max(removal.epoch, source->epoch);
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

std::int64_t remove_old_samples(Cluster& cluster, CommitLog& log, const std::string& run,
                                double until) {
  Sender sender(cluster, [](std::int64_t) {});
  std::vector<PushedSource> sent;
  std::int64_t count = 0;
  for (const PushedSource& old : sources_reaching_back(cluster, log, run, until)) {
    const Commit next = log.next(Commit::Kind::source, run, old.commit.key, old.commit.value);
    sent.push_back(send_without_old(cluster, sender, old, next, until));
    count +=
        old.manifest.total(&PushedPart::samples) - sent.back().manifest.total(&PushedPart::samples);
  }
  sender.commit(log, sent, {});
  return count;
}

void sweep(Cluster& cluster) {
  const Litter litter = find_litter(cluster);
  const Address& entry = cluster.server().address();
  const std::vector<Address> nodes = cluster.nodes();
  if (entry.is_secure && !std::ranges::all_of(nodes, &Address::is_secure))
    throw Error("latdb remote init named the nodes without https, which would expose the password");
  const auto delete_rows = [&](std::string_view table, std::string_view column, const Ids& ids) {
    constexpr std::size_t most_ids = 5000;  // The server reads it again with its own limits.
    const std::vector<std::uint64_t> all(ids.begin(), ids.end());
    for (std::size_t first = 0; first < all.size(); first += most_ids) {
      const auto some = std::span(all).subspan(first, std::min(most_ids, all.size() - first));
      for (const Address& node : nodes) {
        Server(node).execute(fmt::format("ALTER TABLE {} DELETE WHERE {} IN {}",
                                         node_table(node, table), column, listed_in_sql(some)));
      }
    }
  };
  // In this order, a sweep that fails leaves what the next needs to find the rest.
  delete_rows("sample", "push", litter.pushes);
  delete_rows("piece", "push", litter.pushes);
  delete_rows("piece", "id", litter.pieces);
  delete_rows("commit", "id", litter.commits);
}

}  // namespace latdb::cluster
