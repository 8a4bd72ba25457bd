#pragma once

#include "ext/columns/texts.hpp"
#include "src/read/map/sample_builder.hpp"

namespace latdb {

// What a record's names, labels and statuses come to. A file has few, so each is worked out once.
struct Meaning {
  std::string name;
  std::optional<std::int64_t> seq_len;
  std::string labels;
  NameKind kind;
  bool has_failed = false;
  std::vector<std::string> unknown_statuses;
  std::optional<SeriesId> series{};  // The reader's own thread asks its sink for this.
};

class Meanings {
 public:
  using Index = std::uint32_t;
  // For a record that is left to its reader.
  static constexpr Index none = UINT32_MAX;

  // That of the record which `builder` has just completed.
  Index index_of(const SampleBuilder& builder);
  Meaning& operator[](Index index) { return all_[index]; }
  bool are_many() const { return all_.size() > 50'000 || keys_.texts().bytes() > 4 << 20; }

 private:
  std::vector<Meaning> all_;
  TextNumbering keys_;
  std::string key_;
};

}  // namespace latdb
