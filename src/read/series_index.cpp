#include "src/read/series_index.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <utility>

namespace latdb {
namespace {

// "{}", the only labels of that length, is neither hashed nor compared.
constexpr std::size_t no_labels_size = 2;

}  // namespace

SeriesKey SeriesIndex::key_of(const Slot& slot) const {
  const Text& text = texts_[slot.text];
  const char* const name = bytes_.data() + text.start;
  return {{name, text.name_size},
          text.has_seq_len ? std::optional(slot.seq_len) : std::nullopt,
          {name + text.name_size, text.labels_size}};
}

inline bool SeriesIndex::matches(const Text& text, const SeriesKey& key) const {
  const char* const name = bytes_.data() + text.start;
  return (text.has_seq_len != 0) == key.seq_len.has_value() &&
         key.name == std::string_view(name, text.name_size) &&
         key.labels.size() == text.labels_size &&
         (text.labels_size == no_labels_size ||
          key.labels == std::string_view(name + text.name_size, text.labels_size));
}

inline SeriesIndex::Slot& SeriesIndex::slot_of(const SeriesKey& key) {
  const std::int64_t seq_len = key.seq_len.value_or(0);
  std::uint64_t hash =
      XXH3_64bits_withSeed(key.name.data(), key.name.size(), static_cast<std::uint64_t>(seq_len));
  if (key.labels.size() != no_labels_size) {
    hash = XXH3_64bits_withSeed(key.labels.data(), key.labels.size(), hash);
  }
  for (;; ++hash) {
    Slot& slot = slots_[hash & (slots_.size() - 1)];
    if (slot.id == unused || (slot.seq_len == seq_len && matches(texts_[slot.text], key)))
      return slot;
  }
}

[[gnu::flatten]] SeriesId SeriesIndex::find_or_add(const SeriesKey& key) {
  Slot& slot = slot_of(key);
  return slot.id == unused ? add(key, slot) : slot.id;
}

[[gnu::noinline]] SeriesId SeriesIndex::add(const SeriesKey& key, Slot& slot) {
  if (texts_.empty() || !matches(texts_.back(), key)) {
    texts_.push_back({bytes_.size(), static_cast<std::uint32_t>(key.name.size()),
                      static_cast<std::uint32_t>(key.labels.size()) & INT32_MAX,
                      key.seq_len.has_value()});
    (bytes_ += key.name) += key.labels;
  }
  const auto id = static_cast<SeriesId>(size_++);
  slot = {key.seq_len.value_or(0), static_cast<std::uint32_t>(texts_.size() - 1), id};
  if (size_ * 2 > slots_.size()) {
    for (const Slot& old : std::exchange(slots_, std::vector<Slot>(slots_.size() * 2))) {
      if (old.id != unused) slot_of(key_of(old)) = old;
    }
  }
  return id;
}

}  // namespace latdb
