#pragma once

#include <cstdint>

#include "src/store/file/database.hpp"

// The cached distributions of one part, against its samples.
namespace latdb {

enum class CacheState : std::uint8_t {
  right,
  dropped,  // The part has none, as after a change by SQL. The views then read its samples.
  wrong,
  bad_samples,  // A sample has a value that no distribution can hold.
};

CacheState check_cache(Database& database, std::int64_t part);

}  // namespace latdb
