#include "src/transfer/cluster/protocol/manifest.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <set>
#include <unordered_map>

#include "src/transfer/cluster/protocol/whole_answers.hpp"

namespace latdb::cluster {
namespace {

// To one request.
constexpr std::size_t most_ids = 20'000;
constexpr std::size_t most_sources = 200;
constexpr std::size_t most_piece_bytes = std::size_t{32} << 20;

std::unordered_map<std::uint64_t, std::string> pieces_by_id(Cluster& cluster, PieceKind kind,
                                                            std::span<const WantedPiece> wanted) {
  std::set<std::string> runs;
  std::set<std::uint64_t> lacking;
  for (const WantedPiece& each : wanted) {
    runs.insert(literal(*each.run));
    lacking.insert(each.piece.id);
  }
  std::unordered_map<std::uint64_t, std::string> found;
  const auto take = [&](RowDecoder& row) {
    const auto id = row.next<std::uint64_t>();
    row(found[id]);
    lacking.erase(id);
  };
  // An answer may be cut short, so only an empty one shows that a replica has no more.
  on_some_replica(cluster, [&](Replica replica) {
    for (std::size_t before = 0; !lacking.empty() && lacking.size() != before;) {
      before = lacking.size();
      cluster.server().select(
          fmt::format("SELECT id, bytes FROM {} WHERE run IN {} AND kind = {} AND id IN {}",
                      cluster.table("piece"), listed_in_sql(runs), static_cast<int>(kind),
                      listed_in_sql(lacking)),
          take, replica);
    }
    return lacking.empty();
  });
  return found;
}

// The number of rows for each value of a `column`.
std::map<std::uint64_t, std::int64_t> count_by(Cluster& cluster, std::string_view column,
                                               const std::string& from, Replica replica) {
  const auto counts = select_list<std::pair<std::uint64_t, std::int64_t>>(
      cluster.server(),
      {"its list of what was pushed", "SELECT count() FROM " + from,
       fmt::format("SELECT count() AS n, ({0}, n) AS item FROM {1} GROUP BY {0}", column, from)},
      replica);
  return {counts.begin(), counts.end()};
}

// A source is whole if any replica has it so.
std::vector<bool> find_whole(Cluster& cluster, std::span<const PushedSource* const> sources) {
  std::set<std::string> runs;
  std::set<std::uint64_t> origins;
  std::set<std::uint64_t> pushes;
  for (const PushedSource* source : sources) {
    runs.insert(literal(source->commit.run));
    origins.insert(source->manifest.source);
    pushes.insert(source->commit.pushes.begin(), source->commit.pushes.end());
  }
  const auto from = [&](std::string_view table, const std::string& condition) {
    return fmt::format("{} WHERE run IN {} AND push IN {} AND {}", cluster.table(table),
                       listed_in_sql(runs), listed_in_sql(pushes), condition);
  };
  std::vector<bool> is_whole(sources.size());
  on_some_replica(cluster, [&](Replica replica) {
    const auto pieces = count_by(cluster, "id", from("piece", "kind > 0"), replica);
    auto rows =
        count_by(cluster, "source", from("sample", "source IN " + listed_in_sql(origins)), replica);
    const auto is_there = [&](const PieceRef& piece) { return pieces.contains(piece.id); };
    for (std::size_t i = 0; i < sources.size(); ++i) {
      const Manifest& manifest = sources[i]->manifest;
      if (pieces.contains(sources[i]->commit.id) &&
          rows[manifest.source] == manifest.total(&PushedPart::rows) &&
          std::ranges::all_of(manifest.all_pieces(), is_there))
        is_whole[i] = true;
    }
    return std::ranges::count(is_whole, false) == 0;
  });
  return is_whole;
}

constexpr std::array summary_figures{
    &Profile::Summary::total_ms, &Profile::Summary::cpu_ms, &Profile::Summary::allocated_objects,
    &Profile::Summary::gc_count_minor, &Profile::Summary::gc_count_major};

}  // namespace

std::uint64_t hash_of_piece(std::string_view bytes) {
  return XXH3_64bits(bytes.data(), bytes.size());
}

SourceState Manifest::state() const {
  SourceState state{SourceFacts::of_row(facts), {}};
  for (const Parameters& row : marks) state.marks.push_back(mark_of_row(row));
  if (!marks.empty() && !state.facts.log) state.facts.log = "";
  state.facts.removed_before =
      std::isinf(removed_before) ? std::nullopt : std::optional(removed_before);
  return state;
}

void Manifest::set_state(const SourceState& state) {
  facts = state.facts.row();
  marks.clear();
  for (const LogMark& mark : state.marks) marks.push_back(row_of_mark(mark));
}

std::int64_t Manifest::total(std::int64_t PushedPart::*count) const {
  std::int64_t sum = 0;
  for (const PushedPart& part : parts) sum += part.*count;
  return sum;
}

std::vector<PieceRef> Manifest::all_pieces() const {
  std::vector<PieceRef> all{fields, profile};
  std::erase_if(all, [](const PieceRef& piece) { return piece.id == 0; });
  for (const PushedPart& part : parts)
    all.insert(all.end(), part.pieces.begin(), part.pieces.end());
  return all;
}

std::string PushedSource::rows_condition() const {
  return fmt::format("run = {} AND source = {} AND push IN {}", literal(commit.run),
                     manifest.source, listed_in_sql(commit.pushes));
}

std::vector<PushedSource> fetch_sources(Cluster& cluster, std::span<const Commit* const> commits) {
  std::vector<PushedSource> sources;
  while (sources.size() < commits.size()) {
    const auto next = commits.subspan(sources.size());
    std::vector<WantedPiece> wanted;
    for (const Commit* commit : next.first(std::min(next.size(), most_sources * 10)))
      wanted.push_back({&commit->run, {commit->id}});
    const auto found = pieces_by_id(cluster, PieceKind::manifest, wanted);
    for (const Commit* commit : next.first(wanted.size())) {
      Manifest& manifest = sources.emplace_back(PushedSource{*commit, {}}).manifest;
      if (found.contains(commit->id)) RowDecoder(found.at(commit->id))(manifest);
    }
  }
  return sources;
}

std::vector<PushedSource> require_sources(Cluster& cluster,
                                          std::span<const Commit* const> commits) {
  std::vector<PushedSource> sources = fetch_sources(cluster, commits);
  std::set<std::string> damaged;
  for (const PushedSource& source : sources) {
    if (source.manifest.source == 0) damaged.insert(source.commit.run);
  }
  if (!damaged.empty()) cluster.fail_for_loss("pieces", damaged);
  return sources;
}

std::vector<std::vector<PushedField>> fetch_fields(Cluster& cluster,
                                                   std::span<const PushedSource* const> sources) {
  std::vector<std::vector<PushedField>> fields(sources.size());
  std::vector<WantedPiece> wanted;
  std::vector<std::size_t> owners;
  for (std::size_t i = 0; i < sources.size(); ++i) {
    if (sources[i]->manifest.fields.id == 0) continue;
    wanted.push_back({&sources[i]->commit.run, sources[i]->manifest.fields});
    owners.push_back(i);
  }
  fetch_pieces(cluster, PieceKind::fields, wanted, [&](std::size_t i, std::string_view bytes) {
    fields[owners[i]] = decode_fields(bytes);
  });
  return fields;
}

void fetch_pieces(Cluster& cluster, PieceKind kind, std::span<const WantedPiece> wanted,
                  const std::function<void(std::size_t, std::string_view)>& use) {
  for (std::size_t first = 0, end = 0; first < wanted.size(); first = end) {
    for (std::size_t bytes = 0;
         end < wanted.size() && end - first < most_ids && bytes < most_piece_bytes;)
      bytes += wanted[end++].piece.bytes;
    const auto found = pieces_by_id(cluster, kind, wanted.subspan(first, end - first));
    for (std::size_t i = first; i < end; ++i) {
      const auto piece = found.find(wanted[i].piece.id);
      if (piece == found.end() || hash_of_piece(piece->second) != wanted[i].piece.hash)
        cluster.fail_for_loss("pieces", {*wanted[i].run});
      use(i, piece->second);
    }
  }
}

std::vector<bool> are_whole(Cluster& cluster, std::span<const PushedSource* const> sources) {
  std::vector<bool> verdicts;
  while (verdicts.size() < sources.size()) {
    const auto rest = sources.subspan(verdicts.size());
    const std::vector<bool> more =
        find_whole(cluster, rest.first(std::min(rest.size(), most_sources)));
    verdicts.insert(verdicts.end(), more.begin(), more.end());
  }
  return verdicts;
}

std::string encode_profile(const Profile& profile) {
  RowEncoder out;
  out(profile.event, profile.unit);
  for (const auto figure : summary_figures) out(Value(profile.summary.*figure));
  out(std::uint64_t{profile.frames().size()});
  for (const Profile::Frame& frame : profile.frames()) out(frame.name, frame.file);
  for (std::size_t i = 0; i < profile.stack_count(); ++i) {
    const std::span<const Profile::FrameId> stack = profile.stack(i);
    out(std::vector(stack.begin(), stack.end()), profile.weight(i));
  }
  return std::move(out.bytes);
}

Profile decode_profile(std::string_view bytes, std::string origin) {
  Profile profile(std::move(origin));
  RowDecoder in(bytes);
  in(profile.event, profile.unit);
  for (const auto figure : summary_figures) profile.summary.*figure = in.next<Value>().number();
  std::vector<Profile::FrameId> frames;
  for (auto left = in.next<std::uint64_t>(); left > 0; --left) {
    const auto name = in.next<std::string>();
    frames.push_back(profile.frame(name, in.next<std::string>()));
  }
  while (in.has_more()) {
    auto stack = in.next<std::vector<Profile::FrameId>>();
    for (Profile::FrameId& frame : stack) frame = frames.at(frame);
    profile.add(stack, in.next<std::int64_t>());
  }
  return profile;
}

}  // namespace latdb::cluster
