#pragma once

// The queries of latdb_sample that give figures. Each throws unless its answer is whole.

#include "src/transfer/cluster/protocol/manifest.hpp"

namespace latdb::cluster {

// These three are as in DistantRuns.
std::vector<double> outermost_times(Cluster& cluster, const PushedSource& source, RunEnd end,
                                    std::size_t count);
DistantRuns::Timings timings_of(Cluster& cluster, const PushedSource& source, double first,
                                double last);
ColumnChoice::NumberSet columns_with_reals(Cluster& cluster, const PushedSource& source);

struct PartOfSource {
  const PushedSource* source;
  std::uint32_t index;  // In its manifest.
};
// As DistantRuns::timeline(). The parts are of one run, and of different sources.
std::vector<DistantRuns::TimelineStretch> timeline_of(Cluster& cluster,
                                                      std::span<const PartOfSource> parts,
                                                      std::uint64_t count);

}  // namespace latdb::cluster
