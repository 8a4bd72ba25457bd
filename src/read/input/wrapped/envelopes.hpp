#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace latdb {

// What the wrappers said of some consecutive lines of unwrapped text.
struct Envelopes {
  struct Place {
    std::uint32_t start = 0;
    std::uint32_t size = 0;
  };

  std::int64_t first_line = 1;
  std::vector<std::uint64_t> offsets;       // Of each line, in all the text.
  std::vector<std::int64_t> wrapped_lines;  // On which each began.
  std::vector<Place> places;                // In `texts`, of each line's fields in turn.
  std::string texts;                        // Eight bytes can be read after any.
};

// The envelopes of the text that is being read. A copy can be used on another thread.
class EnvelopeList {
 public:
  explicit EnvelopeList(std::size_t width = 0) : width_(width) {}

  // How many fields a line has; 0 unless the text was unwrapped.
  std::size_t width() const { return width_; }
  void add(std::shared_ptr<const Envelopes> envelopes);
  void drop_before(std::uint64_t offset);

  // These two fill `fields`, with empty ones if the line is gone.
  void find_line(std::int64_t line, std::span<std::string_view> fields) const;
  void find_offset(std::uint64_t offset, std::span<std::string_view> fields) const;

 private:
  void fill(const Envelopes* envelopes, std::size_t index,
            std::span<std::string_view> fields) const;

  std::size_t width_;
  std::deque<std::shared_ptr<const Envelopes>> all_;
};

}  // namespace latdb
