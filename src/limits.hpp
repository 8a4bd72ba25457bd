#pragma once

#include <cstddef>
#include <cstdint>

// Input past these is refused. docs/formats.md states them to users.
namespace latdb::limits {

constexpr std::size_t mebibyte = std::size_t{1} << 20;

// One line of a log, one row of a table, or one record of streamed JSON.
constexpr std::size_t record_bytes = 16 * mebibyte;
// A format that has to be held whole, after decompression.
constexpr std::size_t document_bytes = 1024 * mebibyte;
constexpr std::size_t json_depth = 256;
constexpr std::size_t fields_per_record = 10'000;
constexpr std::size_t series_per_file = 250'000;
// Of a trace: the events that have begun a span and wait for its end.
constexpr std::size_t open_span_bytes = 256 * mebibyte;
// Of a file that gives values with their counts.
constexpr std::int64_t samples_from_counts = 100'000'000;
constexpr std::size_t stack_depth = 65'536;
// Of one profile: the frames of its distinct stacks together, its distinct frames, and their names.
constexpr std::size_t frames_per_profile = 100'000'000;
constexpr std::size_t distinct_frames = 2'000'000;
constexpr std::size_t frame_name_bytes = 256 * mebibyte;
constexpr std::size_t events_per_profile = 256;

}  // namespace latdb::limits
