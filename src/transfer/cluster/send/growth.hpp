#pragma once

// Where the new samples of a log's part begin.

#include "src/transfer/cluster/protocol/manifest.hpp"

namespace latdb::cluster {

// Of the first `samples` of the local `part`.
Anchor anchor_of(PartReader& reader, std::int64_t part, std::int64_t samples);

struct Known {
  std::int64_t samples = 0;
  // Those that follow them, and that the cluster's rm --until would have removed if it had them.
  std::int64_t too_old = 0;
};

// How many of the first of the local part's `samples` were pushed as the part `index` of `pushed`.
// Either side may have removed old samples since. Nothing if they differ in any other way.
std::optional<Known> samples_pushed(Cluster& cluster, const PushedSource& pushed, std::size_t index,
                                    PartReader& reader, std::int64_t part, std::int64_t samples);

}  // namespace latdb::cluster
