#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "src/read/sink.hpp"

namespace latdb {

// Numbers series keys from 0, in order of first appearance.
//
// It is asked once per record, so it is laid out to cost one cache miss among many thousands of
// series, where a standard map costs four.
class SeriesIndex {
 public:
  // A new key gets the id size().
  SeriesId find_or_add(const SeriesKey& key);
  std::size_t size() const { return size_; }

 private:
  static constexpr SeriesId unused = UINT32_MAX;

  struct Slot {
    std::int64_t seq_len = 0;
    std::uint32_t text = 0;  // An index of texts_.
    SeriesId id = unused;
  };
  // All of a key but the value of its seq_len. Consecutive series share one if they can.
  struct Text {
    std::size_t start;  // In bytes_, of the name and then the labels.
    std::uint32_t name_size;
    std::uint32_t labels_size : 31;
    std::uint32_t has_seq_len : 1;
  };

  SeriesKey key_of(const Slot& slot) const;
  bool matches(const Text& text, const SeriesKey& key) const;
  Slot& slot_of(const SeriesKey& key);
  SeriesId add(const SeriesKey& key, Slot& slot);

  std::vector<Slot> slots_ = std::vector<Slot>(1024);
  std::vector<Text> texts_;
  std::string bytes_;
  std::size_t size_ = 0;
};

}  // namespace latdb
