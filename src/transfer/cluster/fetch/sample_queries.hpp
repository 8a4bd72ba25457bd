#pragma once

// The queries of latdb_sample that give samples. Each throws unless its answer is whole. Parts go
// by their place in the manifest, and a sample's id is its position.

#include "src/transfer/cluster/fetch/slice_query.hpp"
#include "src/transfer/cluster/protocol/manifest.hpp"

namespace latdb::cluster {

// The positions of a part from `first` up to `end`.
struct Span {
  void members(auto& io) { io(part, first, end, rows); }

  std::uint32_t part = 0;
  std::int64_t first = 0;
  std::int64_t end = 0;
  std::int64_t rows = 0;  // Those of them that are wanted.
};

// All of a part, in order. A histogram's buckets are few, and are not divided.
std::vector<Span> spans_of(const PushedSource& source, std::uint32_t part);

// The `spans` are in order, and their `rows` count those that meet the `condition`, if any.
void read_spans(Cluster& cluster, const PushedSource& source, std::span<const Span> spans,
                const Cells& cells, const std::string& condition, const UseSamples& use);

// As DistantRuns::read() of a source.
void read_samples(Cluster& cluster, const PushedSource& source, const UseSamples& use);

// As DistantRuns::count() and list(), for `parts` in ascending order.
void count_samples(Cluster& cluster, const PushedSource& source,
                   std::span<const std::uint32_t> parts, const SliceQuery& query,
                   std::size_t metric, const UseSamples& use);
void list_samples(Cluster& cluster, const PushedSource& source,
                  std::span<const std::uint32_t> parts, const SliceQuery& query,
                  double least_wall_us, const UseSamples& use);

}  // namespace latdb::cluster
