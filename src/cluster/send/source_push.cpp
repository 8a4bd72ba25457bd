#include "src/cluster/send/source_push.hpp"

#include "src/cluster/send/growth.hpp"
#include "src/store/profiles.hpp"

namespace latdb::cluster {
namespace {

class SourcePush {
 public:
  SourcePush(Database& database, Cluster& cluster, Upload& upload, const PushedSource* earlier)
      : database_(database),
        reader_(database.tables()),
        cluster_(cluster),
        upload_(upload),
        earlier_(earlier) {
    for (const PushedPart& part : upload.manifest().parts)
      places_.emplace(RowEncoder()(part.name, part.seq_len, part.labels).bytes, places_.size());
  }

  void send_part(const Row& local) {
    const std::int64_t id = local["id"].integer();
    std::vector<PushedPart>& parts = upload_.manifest().parts;
    const auto [place, is_new] = places_.try_emplace(
        RowEncoder()(local["name"].text(), local["seq_len"], local["labels"].text()).bytes,
        parts.size());
    if (is_new) {
      parts.push_back({local["name"].text(), local["seq_len"], local["labels"].text(),
                       local["jobs"], local["unordered"].integer() != 0});
    }
    const std::size_t index = place->second;
    PushedPart& part = parts[index];
    const std::int64_t samples =
        database_.value("SELECT sum(n_samples) FROM latdb_piece WHERE part_id = ?1", {id})
            .integer();
    const std::int64_t known = is_new ? 0 : samples_known(index, id, samples);
    // Then the cluster will hold just what this database does, and can take its distributions.
    const bool is_alike = known == part.samples && std::isinf(upload_.manifest().removed_before);
    const std::int64_t packed = send_samples(id, index, known, samples, !is_alike);
    if (is_alike) {
      part.packed = packed;
      send_distributions(id, part);
    }
    part.anchor = anchor_of(reader_, id, samples);
  }

  std::int64_t too_old() const { return too_old_; }

 private:
  std::int64_t samples_known(std::size_t index, std::int64_t part, std::int64_t samples) {
    if (const auto known = samples_pushed(cluster_, *earlier_, index, reader_, part, samples)) {
      too_old_ += known->too_old;
      return known->samples + known->too_old;
    }
    throw Error(
        "the samples of {} in {} have changed since run {} was pushed, so the new cannot be told "
        "from the old; if rm --until took them all here, give the same on the cluster, and else "
        "append to another run",
        in_quotes(earlier_->manifest.parts[index].name), in_quotes(earlier_->commit.value),
        in_quotes(earlier_->commit.run));
  }

  // Those from `first` on. Returns how many of all are packed.
  std::int64_t send_samples(std::int64_t part, std::size_t index, std::int64_t first,
                            std::int64_t expected, bool makes_pieces) {
    std::int64_t position = 0;
    std::int64_t packed = 0;
    const auto send = [&](Samples samples) {
      const auto is_new = [&](std::size_t row) { return (position += samples.count(row)) > first; };
      if (position < first || !samples.counts.empty()) {
        samples = samples.filtered(is_new);
      } else {
        position += std::ssize(samples.ids);
      }
      upload_.add_samples(index, samples);
      if (makes_pieces) upload_.add_to_piece(index, std::move(samples));
    };
    for (const Stretch& stretch : reader_.stretches(part)) {
      if (stretch.is_packed()) packed += stretch.block.size;
      if (stretch.is_block() && position + stretch.block.size <= first) {
        position += stretch.block.size;
      } else if (stretch.is_packed()) {
        send(Block(reader_.stored_block(stretch)).unpack());
      } else {
        reader_.read_rows(stretch, send);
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
  Cluster& cluster_;
  Upload& upload_;
  const PushedSource* earlier_;
  std::int64_t too_old_ = 0;
  std::unordered_map<std::string, std::size_t> places_;  // Of the parts, by their series.
};

}  // namespace

PushedSource send_source(Database& database, SourceId source, Commit commit,
                         const PushedSource* earlier, Cluster& cluster, Sender& sender,
                         std::vector<std::string>& notes) {
  if (earlier == nullptr) commit.pushes.clear();
  Upload upload(sender, {std::move(commit), earlier != nullptr ? earlier->manifest : Manifest()},
                earlier != nullptr ? fetch_fields(cluster, {&earlier, 1}).front()
                                   : std::vector<FieldEntry>());
  Manifest& manifest = upload.manifest();
  database.for_each(
      fmt::format("SELECT {} FROM latdb_source WHERE id = ?1", source_fact_columns), {source},
      [&](std::span<const Value> facts) { manifest.facts.assign(facts.begin(), facts.end()); });
  manifest.marks = mark_rows(database, source);
  SourcePush push(database, cluster, upload, earlier);
  for (const Row& part : parts_of(database, source)) push.send_part(part);
  if (push.too_old() > 0) {
    notes.push_back(
        fmt::format("left out {} of {} from before the time of the cluster's rm --until",
                    counted(push.too_old(), "sample"), in_quotes(earlier->commit.value)));
  }
  if (const std::optional<Profile> profile = read_profile(database, source)) {
    manifest.profile = upload.add_piece(PieceKind::profile, encode_profile(*profile));
    manifest.profile_event = profile->event;
    manifest.profile_unit = profile->unit;
    manifest.profile_weight = profile->total_weight();
  }
  return std::move(upload).finish();
}

}  // namespace latdb::cluster
