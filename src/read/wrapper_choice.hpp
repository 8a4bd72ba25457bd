#pragma once

#include "src/read/input/input.hpp"
#include "src/read/options.hpp"

namespace latdb {

// The wrappers that the opening of `input` shows. There are none if the options, or a format file,
// are meant for its lines as they stand.
Wrapping choose_wrapping(const Input& input, const ReadOptions& options);

}  // namespace latdb
