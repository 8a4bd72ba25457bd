#pragma once

// What the tags of runs say about setting them side by side.

#include "src/store/file/database.hpp"

namespace latdb {

// "commit 3f2a -> 9c41, machine m6 -> m7g", or empty if the tags are the same.
std::string differing_tags(Database& database, const std::string& base, const std::string& head);

// A warning by each tag, other than those `parted`, of which the history of some series mixes a
// few values. One such as a commit, which hardly repeats, is what a history is expected to vary in.
// Only the series that meet the `condition` in `runs` count.
StringMap mixed_tag_warnings(Database& database, const std::vector<std::string>& runs,
                             const SqlCondition& condition, const std::vector<std::string>& parted);

}  // namespace latdb
