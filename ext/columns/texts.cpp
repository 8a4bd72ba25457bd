#include "ext/columns/texts.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <bit>

namespace latdb {

std::uint64_t TextNumbering::hash_of(std::string_view text) {
  return XXH3_64bits(text.data(), text.size());
}

void TextNumbering::index_all() {
  if (size() * 2 >= slots_.size()) {
    slots_.assign(std::bit_ceil(std::max<std::size_t>(size() * 4, 16)), Slot());
    indexed_ = 0;
  }
  for (; indexed_ < size(); ++indexed_) {
    Slot own = slot_for(texts_[indexed_]);
    own.number = static_cast<std::uint32_t>(indexed_);
    slots_[place_of(own, texts_[indexed_])] = own;
  }
}

std::optional<std::uint32_t> TextNumbering::find(std::string_view text) const {
  const std::uint32_t number =
      slots_.empty() ? unused : slots_[place_of(slot_for(text), text)].number;
  return number == unused ? std::nullopt : std::optional(number);
}

void TextNumbering::clear() {
  texts_.clear();
  slots_.clear();
  indexed_ = 0;
  has_repeat_ = holds_ids_ = false;
}

}  // namespace latdb
