#pragma once

#include <future>

#include "src/read/chunks/chunk_parser.hpp"

namespace latdb {

// Has the text ahead of a reader parsed in chunks, on every core, and stores their records when the
// reader comes to them. The reader goes on to read all that a ChunkParser has left, in its turn, so
// samples, notes and errors are those that it would have given alone.
class ReadAhead {
 public:
  ReadAhead(Reading& reading, ScannerMaker make_scanner)
      : reading_(reading), make_scanner_(std::move(make_scanner)) {}

  // Records with these fields, but for those of --set, have been stored under `plan`.
  void learn(std::span<const std::string> paths, const Fields& fields,
             const std::shared_ptr<const Plan>& plan);
  // The plans may no longer hold.
  void forget();

  struct Taken {
    std::int64_t records = 0;
    std::int64_t lines = 0;
  };
  // Stores and consumes the parsed records that the input's window starts with. It leaves the last
  // of them, since a reader judges a line that is cut short by the record before it.
  Taken take(const SampleBuilder::Told& told);

 private:
  static constexpr std::size_t least_chunk_bytes = 16 << 10;

  struct Chunk {
    std::uint64_t offset;  // In the input's text.
    Input::Ahead text;
    std::unique_ptr<ChunkParser> parser;
    std::future<void> parsing{};  // Last, so that it is waited for before those are destroyed.
  };

  void drop_passed_chunks();
  void start_chunks(const SampleBuilder::Told& told);
  void start_chunk(Input::Ahead text, const SampleBuilder::Told& told);
  void store(ParsedChunk& chunk, std::size_t first, std::size_t end);

  Reading& reading_;
  ScannerMaker make_scanner_;
  std::vector<KnownShape> shapes_;
  std::vector<std::unique_ptr<ChunkParser>> idle_parsers_;
  std::deque<Chunk> chunks_;
  // Chunks grow while they are of use, so that little is parsed in vain.
  std::size_t chunk_bytes_ = least_chunk_bytes;
  std::uint64_t next_offset_ = 0;  // Where the next may start.
  bool is_within_line_ = false;    // At that offset.
  std::uint64_t pause_bytes_ = 0;  // Left to the reader after a chunk of little use.

  // Of the first chunk.
  std::size_t next_record_ = 0;
  std::size_t bytes_taken_ = 0;
  std::vector<SeriesId> series_;
};

}  // namespace latdb
