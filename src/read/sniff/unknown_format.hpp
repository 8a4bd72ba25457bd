#pragma once

#include "src/read/reading.hpp"

namespace latdb {

// Throws, for a file that no format recognises, with an option only if that would read it rightly.
[[noreturn]] void refuse_unknown_format(const Input& input, const ReadOptions& options);

}  // namespace latdb
