#pragma once

#include <deque>
#include <memory_resource>

#include "src/read/chunks/column_builder.hpp"
#include "src/read/chunks/line_pattern.hpp"

namespace latdb {

// The fields of some of a file's records, and the plan that its Mapper has for them.
struct KnownShape {
  std::vector<std::string> paths;
  std::vector<Declared> declared;
  std::shared_ptr<const Plan> plan;
};

// Parses one chunk after another, on any thread. It touches nothing that it does not own.
class ChunkParser {
 public:
  ChunkParser(const Reading& reading, std::unique_ptr<RecordScanner> scanner);

  // Between chunks: what the reader knows by now. `shapes` begin with those of the last call.
  void catch_up(std::span<const KnownShape> shapes, const SampleBuilder::Told& told,
                const EnvelopeList& envelopes);
  // `text` is whole lines, after which Input::padding bytes can be read. It lies at `offset` in the
  // input.
  void parse(std::string_view text, std::uint64_t offset);
  ParsedChunk& chunk() { return chunk_; }

 private:
  struct Shape {
    KnownShape known;
    ColumnBuilder columns;
  };
  struct Pattern {
    LinePattern line;
    ColumnBuilder* columns;
  };

  void add_record(const char* start, const char* end, std::uint32_t lines, ColumnBuilder& columns,
                  Outcome outcome);
  const char* split_by_pattern(const char* start);
  const char* scan(std::string_view text);
  Shape* shape_of_record();
  RawCell lasting(const Cell& cell);
  void finish_chunk();

  const ReadOptions& options_;
  std::unique_ptr<RecordScanner> scanner_;
  SampleBuilder builder_;
  ParsedChunk chunk_;
  std::deque<Shape> shapes_;
  Shape* last_shape_ = nullptr;
  std::vector<Pattern> patterns_;  // The one that last fitted comes first.
  int scans_until_lesson_ = 0;
  ScannedRecord record_;

  // Of the chunk being parsed.
  std::string_view text_;
  std::uint64_t offset_ = 0;
  EnvelopeList envelopes_;
  std::vector<std::string_view> envelope_;
  std::pmr::monotonic_buffer_resource copied_cells_;
};

}  // namespace latdb
