#pragma once

// How blocks compress bytes and lists of integers. docs/blobs.md has the layout. The readers throw
// BlobError.

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "ext/stats/blob.hpp"

namespace latdb {

void write_compressed(stats::BlobWriter& writer, std::string_view bytes);
std::string read_compressed(stats::BlobReader& reader, std::size_t size);

// Leaves `values` changed.
void write_integers(stats::BlobWriter& writer, std::span<std::int64_t> values);
std::vector<std::int64_t> read_integers(stats::BlobReader& reader, std::size_t count);

// For bytes that tell what each row holds, which mostly are all the same.
void write_marks(stats::BlobWriter& writer, std::span<const std::uint8_t> marks);
void read_marks(stats::BlobReader& reader, std::span<std::uint8_t> marks, std::uint8_t greatest);

}  // namespace latdb
