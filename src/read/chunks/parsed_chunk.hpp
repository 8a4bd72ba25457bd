#pragma once

#include "src/read/chunks/meanings.hpp"

namespace latdb {

// The records of a chunk that its reader need not read. Those that it must are left out, or have no
// meaning.
struct ParsedChunk {
  struct Record {
    std::uint32_t start;  // In the chunk's text.
    std::uint32_t end;
    std::uint32_t lines;
    Meanings::Index meaning = Meanings::none;
  };

  // A column of `samples`, with a place for every record so far.
  Numbers& numbers(SampleColumn column) {
    samples[column].resize(records.size());
    return samples[column];
  }

  std::vector<Record> records;
  Columns samples;  // A row for each record.
  Meanings meanings;
  // The rows whose `extra` is text, in any order, until that is moved to `samples`.
  std::vector<std::pair<std::uint32_t, std::string>> extra_texts;
};

}  // namespace latdb
