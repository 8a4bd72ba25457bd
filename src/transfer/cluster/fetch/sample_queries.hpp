#pragma once

// The queries of latdb_sample. Each throws if the source's rows are not all there. Parts go by
// their place in the manifest, and a sample's id is its position.

#include "src/transfer/cluster/fetch/slice_query.hpp"
#include "src/transfer/cluster/protocol/manifest.hpp"

namespace latdb::cluster {

using UseSamples = std::function<void(std::uint32_t part, Columns)>;

void require_rows(Cluster& cluster, const PushedSource& source);

// As DistantRuns::read().
void read_samples(Cluster& cluster, const PushedSource& source, const UseSamples& use);

// Parts of one source, in order, each with its query.
using PartQueries = std::vector<std::pair<std::uint32_t, const SliceQuery*>>;

// As DistantRuns::count() and list().
void count_samples(Cluster& cluster, const PushedSource& source, const PartQueries& parts,
                   std::size_t metric, const UseSamples& use);
void list_samples(Cluster& cluster, const PushedSource& source, const PartQueries& parts,
                  std::size_t capacity, const UseSamples& use,
                  const std::function<void()>& on_full);

// As DistantRuns::outermost_times().
std::vector<double> outermost_times(Cluster& cluster, const PushedSource& source, RunEnd end,
                                    std::size_t count);

DistantRuns::Timings timings_of(Cluster& cluster, const PushedSource& source, double first,
                                double last);

struct PartOfSource {
  const PushedSource* source;
  std::uint32_t index;
};
// As DistantRuns::timeline(). The parts are of one run, and of different sources.
std::vector<DistantRuns::TimelineStretch> timeline_of(Cluster& cluster,
                                                      std::span<const PartOfSource> parts,
                                                      std::uint64_t count);

}  // namespace latdb::cluster
