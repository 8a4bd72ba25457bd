#pragma once

// What latdb_piece holds: all of a source but its samples. docs/format.md has the layouts.

#include "ext/slice/distant_runs.hpp"
#include "src/read/profiles/profile.hpp"
#include "src/store/admission/source_state.hpp"
#include "src/transfer/cluster/protocol/commits.hpp"
#include "src/transfer/cluster/protocol/fields.hpp"

namespace latdb::cluster {

enum class PieceKind : std::uint8_t { beginning, manifest, distribution, fields, profile };

struct PieceRef {
  void members(auto& io) { io(id, hash, bytes); }

  std::uint64_t id = 0;  // 0 for none.
  std::uint64_t hash = 0;
  std::uint64_t bytes = 0;
};

std::uint64_t hash_of_piece(std::string_view bytes);

// A part as the database that pushed it had it, by which the next push finds what is new.
struct Anchor {
  bool operator==(const Anchor&) const = default;
  void members(auto& io) { io(samples, first_sum, last_sum); }

  std::int64_t samples = 0;
  std::uint64_t first_sum = 0;  // Checksums of its first samples, and of its last.
  std::uint64_t last_sum = 0;
};

struct PushedPart {
  void members(auto& io) {
    io(name, seq_len, labels, jobs, is_unordered, samples, rows, timed, dated, packed, anchor,
       pieces);
  }

  std::string name;
  Value seq_len;
  std::string labels;
  Value jobs;
  bool is_unordered = false;
  std::int64_t samples = 0;
  std::int64_t rows = 0;    // Of latdb_sample.
  std::int64_t timed = 0;   // Samples with a wall_us,
  std::int64_t dated = 0;   // and with a ts.
  std::int64_t packed = 0;  // So many of the first are packed again when they are pulled.
  Anchor anchor{};
  std::vector<PieceRef> pieces{};  // None if all its samples were removed.
};

struct Manifest {
  void members(auto& io) {
    io(source, facts, marks, parts, text_bytes, times.first, times.last, removed_before, fields,
       profile, profile_event, profile_unit, profile_weight);
  }

  SourceState state() const;
  void set_state(const SourceState& state);
  std::int64_t total(std::int64_t PushedPart::*count) const;
  std::vector<PieceRef> all_pieces() const;

  std::uint64_t source = 0;  // As in latdb_sample.
  Parameters facts;          // As SourceFacts::row() has them.
  std::vector<Parameters> marks;
  std::vector<PushedPart> parts;
  std::uint64_t text_bytes = 0;  // Of every `extra`.
  TimeRange times;
  double removed_before = -HUGE_VAL;  // By rm --until on the cluster.
  PieceRef fields;
  PieceRef profile;
  std::string profile_event;
  std::string profile_unit;
  std::int64_t profile_weight = 0;
};

// A source that counts.
struct PushedSource {
  Commit commit;
  Manifest manifest;

  // The condition that picks its rows of latdb_sample, and that after "table WHERE".
  std::string rows_condition() const;
  std::string rows_in(const Cluster& cluster) const {
    return cluster.table("sample") + " WHERE " + rows_condition();
  }
};

// In the order of the `commits`. Those whose manifest has been lost have no `source`.
std::vector<PushedSource> fetch_sources(Cluster& cluster, std::span<const Commit* const> commits);
// Likewise, but throws for those.
std::vector<PushedSource> require_sources(Cluster& cluster, std::span<const Commit* const> commits);
std::vector<std::vector<PushedField>> fetch_fields(Cluster& cluster,
                                                   std::span<const PushedSource* const> sources);

struct WantedPiece {
  const std::string* run;
  PieceRef piece;
};
// Gives `use` each piece's place among those wanted and its bytes, in order. Throws if one is
// missing or damaged.
void fetch_pieces(Cluster& cluster, PieceKind kind, std::span<const WantedPiece> wanted,
                  const std::function<void(std::size_t, std::string_view)>& use);

// For each of `sources`, whether the cluster has all its pieces, and just as many samples as it
// should.
std::vector<bool> are_whole(Cluster& cluster, std::span<const PushedSource* const> sources);

std::string encode_profile(const Profile& profile);
Profile decode_profile(std::string_view bytes, std::string origin);

}  // namespace latdb::cluster
