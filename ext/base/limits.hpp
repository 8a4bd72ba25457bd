#pragma once

#include <cstddef>
#include <cstdint>

// Input past these is refused. docs/formats.md states them to users.
namespace latdb::limits {

constexpr std::size_t mebibyte = std::size_t{1} << 20;

// One line of a log, one row of a table, or one record of streamed JSON.
constexpr std::size_t record_bytes = 16 * mebibyte;
// One benchmark with all its values, in a tool's JSON.
constexpr std::size_t benchmark_bytes = 64 * mebibyte;
// A format that has to be held whole, after decompression.
constexpr std::size_t document_bytes = 1024 * mebibyte;
constexpr std::size_t json_depth = 256;
constexpr std::size_t fields_per_record = 10'000;
constexpr std::size_t field_name_bytes = 4096;
constexpr std::size_t series_per_file = 250'000;
// No limit on input: past so many routes or messages in a run, the rest share one series.
constexpr std::size_t routes_per_run = 1000;
// The names and labels of all the series of a file.
constexpr std::size_t series_name_bytes = 128 * mebibyte;
// Any input may grow to this. Past it, data may unpack to `unpacking_ratio` times its size, which
// is more than gzip can do, and `extra` may take `extra_ratio` times the text that it came from.
constexpr std::size_t free_expansion_bytes = 256 * mebibyte;
constexpr std::size_t unpacking_ratio = 2000;
constexpr std::size_t extra_ratio = 100;
// Of a trace: its spans' events, from the first that only begins or ends one.
constexpr std::size_t paired_events = 50'000'000;
// Of a file that gives values with their counts: its samples, and those that may become rows.
constexpr std::int64_t counted_samples = 1'000'000'000'000;
constexpr std::int64_t rows_from_counts = 100'000'000;
// That --expected-interval adds to one file, where a bucket counts once.
constexpr std::int64_t added_samples = 100'000'000;
// Of a selection in one run. Each takes the time and memory of a series.
constexpr std::size_t groups = 1'000'000;
// No limit on input: times are held, at eight bytes each, until this many become distributions.
constexpr std::size_t times_held = std::size_t{10} << 20;

constexpr std::size_t stack_depth = 65'536;
// Of one profile: the frames of its distinct stacks together, its distinct frames, and their names.
constexpr std::size_t frames_per_profile = 100'000'000;
constexpr std::size_t distinct_frames = 2'000'000;
constexpr std::size_t frame_name_bytes = 256 * mebibyte;
constexpr std::size_t events_per_profile = 256;

}  // namespace latdb::limits
