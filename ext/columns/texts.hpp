#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Every cell of a file passes through these. GCC stops inlining in a large unit unless it is made
// to.
namespace latdb {

template <std::size_t width>
[[gnu::always_inline]] inline void copy_both_ends(const char* from, std::size_t size, char* out) {
  std::memcpy(out, from, width);
  std::memcpy(out + size - width, from + size - width, width);
}

// Returns the end of the copy. Most cells are too short to repay a call of memcpy.
[[gnu::always_inline]] inline char* copy_text(std::string_view text, char* out) {
  const char* const from = text.data();
  const std::size_t size = text.size();
  if (size > 32) {
    std::memcpy(out, from, size);
  } else if (size >= 16) {
    copy_both_ends<16>(from, size, out);
  } else if (size >= 8) {
    copy_both_ends<8>(from, size, out);
  } else if (size >= 4) {
    copy_both_ends<4>(from, size, out);
  } else if (size > 0) {
    out[0] = from[0];
    out[size / 2] = from[size / 2];
    out[size - 1] = from[size - 1];
  }
  return out + size;
}

// A list of texts in one buffer.
class Texts {
 public:
  std::size_t size() const { return ends_.size(); }
  std::size_t bytes() const { return bytes_; }
  // Empty past the end.
  [[gnu::always_inline]] std::string_view operator[](std::size_t index) const {
    if (index >= ends_.size()) return {};
    const std::size_t start = index == 0 ? 0 : ends_[index - 1];
    return {buffer_.data() + start, ends_[index] - start};
  }

  [[gnu::always_inline]] void push(std::string_view text) {
    end_text(copy_text(text, start_text(text.size())));
  }
  // The two halves of push(), for a caller that writes up to `most_bytes` in between.
  [[gnu::always_inline]] char* start_text(std::size_t most_bytes) {
    if (bytes_ + most_bytes > buffer_.size()) [[unlikely]]
      buffer_.resize(bytes_ + bytes_ / 2 + most_bytes);
    return buffer_.data() + bytes_;
  }
  [[gnu::always_inline]] void end_text(const char* end) {
    ends_.push_back(bytes_ = static_cast<std::size_t>(end - buffer_.data()));
  }
  // Makes room for so many more.
  void reserve(std::size_t texts, std::size_t bytes) {
    start_text(bytes);
    if (size() + texts > ends_.capacity()) ends_.reserve(size() + size() / 2 + texts);
  }
  // Adds empty texts until there are `size`.
  void pad_to(std::size_t size) { ends_.resize(size, bytes_); }
  // Keeps the memory.
  void clear() {
    ends_.clear();
    bytes_ = 0;
  }

 private:
  std::string buffer_;
  std::size_t bytes_ = 0;  // In use.
  std::vector<std::size_t> ends_;
};

// Numbers texts from 0, in order of first appearance. It is asked once for each cell of a file.
class TextNumbering {
 public:
  TextNumbering() = default;
  explicit TextNumbering(Texts texts) : texts_(std::move(texts)) {}

  const Texts& texts() const { return texts_; }
  std::size_t size() const { return texts_.size(); }
  [[gnu::always_inline]] std::string_view operator[](std::size_t number) const {
    return texts_[number];
  }

  // A new text gets the number size().
  [[gnu::always_inline]] std::uint32_t number_of(std::string_view text) {
    if (indexed_ != size() || size() * 2 >= slots_.size()) [[unlikely]]
      index_all();
    const Slot wanted = slot_for(text);
    Slot& slot = slots_[place_of(wanted, text)];
    if (slot.number != unused) [[likely]]
      return slot.number;
    slot = wanted;
    ++indexed_;
    return slot.number = push(text);
  }
  // Nothing if it has none. It must not have been given by add().
  std::optional<std::uint32_t> find(std::string_view text) const;
  // As number_of(), but once a few thousand texts have come without a repeat they are taken for
  // ids, and each gets a new number without a search.
  [[gnu::always_inline]] std::uint32_t add(std::string_view text) {
    if (holds_ids()) return push(text);
    const std::size_t known = size();
    const std::uint32_t number = number_of(text);
    has_repeat_ |= number < known;
    holds_ids_ = !has_repeat_ && known >= 2000;
    return number;
  }
  // A new number, without a search, for `text` between quotes.
  std::uint32_t add_in_quotes(std::string_view text) {
    char* const start = texts_.start_text(text.size() + 2);
    char* const end = copy_text(text, start + 1);
    *start = *end = '"';
    texts_.end_text(end + 1);
    holds_ids_ = true;
    return static_cast<std::uint32_t>(size() - 1);
  }
  void reserve(std::size_t texts, std::size_t bytes) { texts_.reserve(texts, bytes); }
  bool holds_ids() const { return holds_ids_; }
  // Keeps the memory.
  void clear();

 private:
  static constexpr std::uint32_t unused = UINT32_MAX;
  static constexpr std::size_t longest_in_slot = 16;
  // The words cover all of a short text, so that it needs no other comparison. Of a longer one, the
  // first is a hash.
  struct Slot {
    std::uint64_t first_word = 0;
    std::uint64_t last_word = 0;
    std::uint32_t size = 0;
    std::uint32_t number = unused;
  };

  static std::uint64_t hash_of(std::string_view text);
  [[gnu::always_inline]] static Slot slot_for(std::string_view text) {
    const auto both_ends = [&](auto word) {
      auto last = word;
      std::memcpy(&word, text.data(), sizeof word);
      std::memcpy(&last, text.data() + text.size() - sizeof word, sizeof word);
      return Slot{word, last, static_cast<std::uint32_t>(text.size())};
    };
    if (text.size() > longest_in_slot)
      return {hash_of(text), 0, static_cast<std::uint32_t>(text.size())};
    if (text.size() >= 4)
      return text.size() >= 8 ? both_ends(std::uint64_t()) : both_ends(std::uint32_t());
    if (text.size() >= 2) return both_ends(std::uint16_t());
    return text.empty() ? Slot() : both_ends(std::uint8_t());
  }

  // Of the text's slot, or else of the unused one where it belongs.
  [[gnu::always_inline]] std::size_t place_of(const Slot& wanted, std::string_view text) const {
    const std::uint64_t mixed = wanted.first_word * 0x9e3779b97f4a7c15 + wanted.last_word;
    for (std::size_t place = (mixed ^ mixed >> 32) * 0xbf58476d1ce4e5b9 >> 32;; ++place) {
      const Slot& slot = slots_[place &= slots_.size() - 1];
      if (slot.number == unused ||
          (slot.first_word == wanted.first_word && slot.last_word == wanted.last_word &&
           slot.size == wanted.size &&
           (text.size() <= longest_in_slot || texts_[slot.number] == text)))
        return place;
    }
  }

  [[gnu::always_inline]] std::uint32_t push(std::string_view text) {
    texts_.push(text);
    return static_cast<std::uint32_t>(size() - 1);
  }
  void index_all();

  Texts texts_;
  std::vector<Slot> slots_;
  std::size_t indexed_ = 0;  // How many of the texts have been given a slot.
  bool has_repeat_ = false;
  bool holds_ids_ = false;
};

}  // namespace latdb
