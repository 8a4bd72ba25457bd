#pragma once

#include <future>

#include "src/store/piece.hpp"
#include "src/transfer/cluster/protocol/manifest.hpp"
#include "src/transfer/cluster/protocol/sample_row.hpp"

namespace latdb::cluster {

// Gathers rows and pieces into requests, and fills the next while one is on its way. Nothing that
// it sends counts until it is committed.
class Sender {
 public:
  // `on_progress` gets the number of samples that were just stored.
  Sender(Cluster& cluster, std::function<void(std::int64_t)> on_progress)
      : cluster_(cluster), on_progress_(std::move(on_progress)), block_(cluster.has_codes()) {}

  bool has_codes() const { return cluster_.has_codes(); }
  void add_rows(const SampleBlock::Origin& origin, const Columns& samples,
                const SampleBlock::Additions& more);
  void add_piece(const std::string& run, PieceKind kind, std::uint64_t id, std::uint64_t push,
                 std::string_view bytes);
  // Since the last finish().
  std::size_t requests() const { return requests_; }

  // Waits for all that was added, and throws Loss unless the cluster has every row of `sources`.
  // Only then may their commits be written.
  void finish(std::span<const PushedSource> sources);

 private:
  struct Load {
    RowEncoder pieces;
    RowEncoder rows;
    std::int64_t samples = 0;
  };

  void send();
  void wait();

  Cluster& cluster_;
  std::function<void(std::int64_t)> on_progress_;
  SampleBlock block_;  // It joins `filling_`.
  std::size_t requests_ = 0;
  Load filling_;
  Load leaving_;
  std::future<void> request_;  // Last, since it uses `leaving_`.
};

// One push of one source: its new samples and pieces, and then its manifest.
class Upload {
 public:
  // It adds to what `before` has, under the id of its commit. If that has no pushes, the source
  // starts anew. `fields` are those known so far.
  Upload(Sender& sender, PushedSource before, const std::vector<PushedField>& fields);

  Manifest& manifest() { return source_.manifest; }
  void add_samples(std::size_t part, const Columns& samples);
  PieceRef add_piece(PieceKind kind, std::string_view bytes);
  // For samples that no ready distribution covers. The part's last must be followed by end_piece().
  void add_to_piece(std::size_t part, const Columns& samples);
  void end_piece(std::size_t part);
  PushedSource finish() &&;

 private:
  Sender& sender_;
  PushedSource source_;
  std::uint64_t last_id_;
  Flattener flattener_;
  PieceBuilder builder_;
};

}  // namespace latdb::cluster
