#pragma once

// Where the new samples of a log's part begin.

#include "src/cluster/tables/manifest.hpp"

namespace latdb::cluster {

// Of the first `samples` of the local `part`.
Anchor anchor_of(PartReader& reader, std::int64_t part, std::int64_t samples);

// How many of the first of the local part's `samples` were pushed as the part `index` of `pushed`.
// Either side may have removed old samples since. Nothing if they differ in any other way.
std::optional<std::int64_t> samples_pushed(Cluster& cluster, const PushedSource& pushed,
                                           std::size_t index, PartReader& reader, std::int64_t part,
                                           std::int64_t samples);

}  // namespace latdb::cluster
