#include "src/transfer/cluster/send/source_push.hpp"

#include "src/store/profiles.hpp"
#include "src/transfer/cluster/send/growth.hpp"

namespace latdb::cluster {
namespace {

std::string series_bytes(const std::string& name, const Value& seq_len, const std::string& labels) {
  return RowEncoder()(name, seq_len, labels).bytes;
}

// The places of a manifest's parts, by their series.
std::unordered_map<std::string, std::size_t> places_in(const Manifest& manifest) {
  std::unordered_map<std::string, std::size_t> places;
  for (const PushedPart& part : manifest.parts)
    places.emplace(series_bytes(part.name, part.seq_len, part.labels), places.size());
  return places;
}

std::int64_t samples_of_part(Database& database, std::int64_t part) {
  return database.value("SELECT sum(n_samples) FROM latdb_piece WHERE part_id = ?1", {part})
      .integer();
}

class SourcePush {
 public:
  SourcePush(Database& database, Upload& upload)
      : database_(database),
        reader_(database.tables()),
        upload_(upload),
        places_(places_in(upload.manifest())) {}

  void send_part(const Row& local, const NewSamples& wanted) {
    const std::int64_t id = local["id"].integer();
    std::vector<PushedPart>& parts = upload_.manifest().parts;
    const auto [place, is_new] = places_.try_emplace(
        series_bytes(local["name"].text(), local["seq_len"], local["labels"].text()), parts.size());
    if (is_new) {
      parts.push_back({local["name"].text(), local["seq_len"], local["labels"].text(),
                       local["jobs"], local["unordered"].integer() != 0});
    }
    const std::size_t index = place->second;
    PushedPart& part = parts[index];
    const std::int64_t samples = samples_of_part(database_, id);
    // Then the cluster will hold just what this database does, and can take its distributions.
    const bool is_alike = wanted.first == part.samples && wanted.is_new.empty() &&
                          std::isinf(upload_.manifest().removed_before);
    const std::int64_t packed = send_samples(id, index, wanted, samples, !is_alike);
    if (is_alike) {
      part.packed = packed;
      send_distributions(id, part);
    }
    part.anchor = anchor_of(reader_, id, samples);
  }

 private:
  // Returns how many of all are packed.
  std::int64_t send_samples(std::int64_t part, std::size_t index, const NewSamples& wanted,
                            std::int64_t expected, bool makes_pieces) {
    std::int64_t position = 0;
    std::int64_t packed = 0;
    const auto send = [&](Columns samples) {
      const auto is_new = [&](std::size_t row) {
        return wanted.has((position += samples.count(row)) - 1);
      };
      if (position < wanted.first || !wanted.is_new.empty() || !samples.counts.empty()) {
        samples = samples.filtered(is_new);
      } else {
        position += std::ssize(samples.ids);
      }
      upload_.add_samples(index, samples);
      if (makes_pieces) upload_.add_to_piece(index, samples);
    };
    for (const Portion& portion : reader_.portions(part)) {
      if (portion.is_packed()) packed += portion.block.size;
      if (portion.is_block() && position + portion.block.size <= wanted.first) {
        position += portion.block.size;
      } else {
        reader_.read(portion, ColumnChoice::whole_rows(), send);
      }
    }
    upload_.end_piece(index);
    if (position == expected) return packed;
    throw Error(
        "the samples of {} disagree with their cached distribution; latdb check --repair rebuilds "
        "it",
        in_quotes(upload_.manifest().parts[index].name));
  }

  // Appends join only a part's last distributions, so its earlier ones are there already.
  void send_distributions(std::int64_t id, PushedPart& part) {
    static const std::string sql =
        fmt::format("SELECT {} FROM latdb_piece WHERE part_id = ?1", piece_columns);
    const std::vector<PieceRef> before = std::exchange(part.pieces, {});
    database_.for_each(sql, {id}, [&](std::span<const Value> piece) {
      RowEncoder encoded;
      encoded(piece);
      const std::size_t place = part.pieces.size();
      const bool is_there =
          place < before.size() && before[place].hash == hash_of_piece(encoded.bytes);
      part.pieces.push_back(is_there ? before[place]
                                     : upload_.add_piece(PieceKind::distribution, encoded.bytes));
    });
  }

  Database& database_;
  PartReader reader_;
  Upload& upload_;
  std::unordered_map<std::string, std::size_t> places_;
};

}  // namespace

bool find_new_samples(Cluster& cluster, const PushedSource& earlier, StoredSource& local,
                      const StateComparison& states, Admission& admission) {
  if (states.has_fork || (!states.gain && !states.covers_held)) return false;
  const std::unordered_map<std::string, std::size_t> places = places_in(earlier.manifest);
  PartReader reader(local.database().tables());
  std::map<std::int64_t, NewSamples> parts;
  std::int64_t added = 0;
  std::int64_t too_old = 0;
  for (const StoredSource::Part& part : local.parts()) {
    const std::int64_t samples = samples_of_part(local.database(), part.id);
    const auto place = places.find(series_bytes(part.name, part.seq_len, part.labels));
    const std::optional<Known> known =
        place == places.end()
            ? Known()
            : samples_pushed(cluster, earlier, place->second, reader, part.id, samples);
    if (!known) return false;
    too_old += known->too_old;
    added += samples - (parts[part.id].first = known->samples + known->too_old);
  }
  if (states.gain && !is_gain(states, local.state(), local.samples(), added, too_old)) return false;
  admission.parts = std::move(parts);
  admission.added = added;
  admission.too_old = too_old;
  return true;
}

PushedSource send_source(StoredSource& local, Commit commit, const PushedSource* earlier,
                         const Admission& admission, Cluster& cluster, Sender& sender) {
  if (earlier == nullptr) commit.pushes.clear();
  Upload upload(sender, {std::move(commit), earlier != nullptr ? earlier->manifest : Manifest()},
                earlier != nullptr ? fetch_fields(cluster, {&earlier, 1}).front()
                                   : std::vector<PushedField>());
  Manifest& manifest = upload.manifest();
  manifest.set_state(earlier != nullptr ? admission.united : local.state());
  Database& database = local.database();
  SourcePush push(database, upload);
  for (const Row& part : parts_of(database, local.id()))
    push.send_part(part,
                   earlier != nullptr ? admission.parts.at(part["id"].integer()) : NewSamples());
  // The cluster now has samples that the local source lacks, and the marks cannot count them. An
  // anchor would let the next push send those again, once they have been read here too.
  if (earlier != nullptr && !compare_states(local.state(), admission.united).covers_held &&
      std::ranges::any_of(admission.united.marks,
                          [](const LogMark& mark) { return !mark.samples; })) {
    for (PushedPart& part : manifest.parts) part.anchor.samples = INT64_MAX;
  }
  if (const std::optional<Profile> profile = read_profile(database, local.id())) {
    manifest.profile = upload.add_piece(PieceKind::profile, encode_profile(*profile));
    manifest.profile_event = profile->event;
    manifest.profile_unit = profile->unit;
    manifest.profile_weight = profile->total_weight();
  }
  return std::move(upload).finish();
}

}  // namespace latdb::cluster
