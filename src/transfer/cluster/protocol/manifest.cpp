#include "src/transfer/cluster/protocol/manifest.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <set>
#include <unordered_map>
#include <unordered_set>

#include "src/transfer/cluster/protocol/sample_row.hpp"

namespace latdb::cluster {
namespace {

// To one request.
constexpr std::size_t most_ids = 20'000;
constexpr std::size_t most_sources = 200;
constexpr std::size_t most_piece_bytes = std::size_t{32} << 20;

std::unordered_map<std::uint64_t, std::string> pieces_by_id(Cluster& cluster, PieceKind kind,
                                                            std::span<const WantedPiece> wanted) {
  std::set<std::string> runs;
  std::vector<std::uint64_t> ids;
  for (const WantedPiece& each : wanted) {
    runs.insert(literal(*each.run));
    ids.push_back(each.piece.id);
  }
  std::unordered_map<std::uint64_t, std::string> found;
  cluster.server().select(
      fmt::format("SELECT id, bytes FROM {} WHERE run IN {} AND kind = {} AND id IN {}",
                  cluster.table("piece"), listed_in_sql(runs), static_cast<int>(kind),
                  listed_in_sql(ids)),
      [&](RowDecoder& row) { row(found[row.next<std::uint64_t>()]); });
  return found;
}

void mark_whole(Cluster& cluster, std::span<const PushedSource* const> sources,
                std::vector<bool>& verdicts) {
  std::set<std::string> runs;
  std::set<std::uint64_t> origins;
  std::set<std::uint64_t> pushes;
  for (const PushedSource* source : sources) {
    runs.insert(literal(source->commit.run));
    origins.insert(source->manifest.source);
    pushes.insert(source->commit.pushes.begin(), source->commit.pushes.end());
  }
  const std::string scope =
      fmt::format("run IN {} AND push IN {}", listed_in_sql(runs), listed_in_sql(pushes));
  const auto id_list = cluster.server().select<std::uint64_t>(
      fmt::format("SELECT id FROM {} WHERE {} AND kind > 0", cluster.table("piece"), scope));
  const std::unordered_set<std::uint64_t> ids(id_list.begin(), id_list.end());
  std::map<std::uint64_t, std::int64_t> rows;
  cluster.server().select(
      fmt::format("SELECT source, count() FROM {} WHERE {} AND source IN {} GROUP BY source",
                  cluster.table("sample"), scope, listed_in_sql(origins)),
      [&](RowDecoder& row) { row(rows[row.next<std::uint64_t>()]); });
  for (const PushedSource* source : sources) {
    const Manifest& manifest = source->manifest;
    verdicts.push_back(ids.contains(source->commit.id) &&
                       rows[manifest.source] == manifest.total(&PushedPart::rows) &&
                       std::ranges::all_of(manifest.all_pieces(), [&](const PieceRef& piece) {
                         return ids.contains(piece.id);
                       }));
  }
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
  for (const PushedSource& source : sources) {
    if (source.manifest.source == 0) cluster.fail_for_loss("pieces", source.commit.run);
  }
  return sources;
}

std::vector<std::vector<FieldEntry>> fetch_fields(Cluster& cluster,
                                                  std::span<const PushedSource* const> sources) {
  std::vector<std::vector<FieldEntry>> fields(sources.size());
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
        cluster.fail_for_loss("pieces", *wanted[i].run);
      use(i, piece->second);
    }
  }
}

std::vector<bool> are_whole(Cluster& cluster, std::span<const PushedSource* const> sources) {
  std::vector<bool> verdicts;
  while (verdicts.size() < sources.size()) {
    const auto rest = sources.subspan(verdicts.size());
    mark_whole(cluster, rest.first(std::min(rest.size(), most_sources)), verdicts);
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
