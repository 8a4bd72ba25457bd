#pragma once

#include "ext/functions/function.hpp"
#include "ext/stats/pool.hpp"

namespace latdb::ext {

// Adds a number, or all the values of a distribution. NULL adds nothing.
inline void add_to_pool(stats::Pool& pool, const Datum& datum) {
  if (datum.kind == Datum::Kind::number) pool.add(datum.number);
  if (datum.kind == Datum::Kind::blob) pool.add_distribution(datum.blob);
}

}  // namespace latdb::ext
