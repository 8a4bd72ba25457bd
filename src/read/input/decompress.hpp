#pragma once

#include <memory>
#include <string>

#include "src/read/input/byte_source.hpp"

namespace latdb {

bool is_compressed(std::string_view first_bytes);

// The content of `source`: unpacked if it starts like gzip, zstd, xz or bzip2, otherwise as it is.
// Reading throws where the data is damaged or cut short. `name` is for messages.
std::unique_ptr<ByteSource> decompress(std::unique_ptr<ByteSource> source, const std::string& name);

}  // namespace latdb
