#pragma once

#include "src/store/file/database.hpp"

namespace latdb {

// If most samples of `run` lie in series too thin to judge, because seq_len or a label has very
// many values: a sentence that says so, with the --by that would serve. Else empty.
std::string thin_series_advice(Database& database, const std::string& run);

}  // namespace latdb
