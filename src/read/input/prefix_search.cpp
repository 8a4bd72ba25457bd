#include "src/read/input/prefix_search.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <charconv>

namespace latdb {

void KnownFiles::add(std::int64_t id, const std::string& fingerprint,
                     std::optional<std::uint64_t> size) {
  XXH128_hash_t hash{};
  const auto read_half = [&](std::size_t place, XXH64_hash_t& half) {
    const char* const start = fingerprint.data() + place;
    return std::from_chars(start, start + 16, half, 16).ptr == start + 16;
  };
  // Any other is not that of a file.
  if (fingerprint.size() != 32 || !read_half(0, hash.high64) || !read_half(16, hash.low64)) return;
  ids[{hash.high64, hash.low64}] = id;
  if (size) sizes.insert(*size);
  lacks_a_size = lacks_a_size || !size;
}

struct PrefixSearch::Hash {
  XXH3_state_t state;
};

PrefixSearch::PrefixSearch(const KnownFiles& known)
    : known_(known), hash_(std::make_unique<Hash>()) {
  XXH3_128bits_reset(&hash_->state);
}

PrefixSearch::~PrefixSearch() = default;

bool PrefixSearch::add(std::string_view bytes) {
  constexpr std::size_t far = std::string_view::npos - 1;
  for (auto next = known_.sizes.upper_bound(size_);
       known_.lacks_a_size || next != known_.sizes.end();) {
    const std::size_t to_size = next == known_.sizes.end() ? far : *next - size_;
    const std::size_t to_line = known_.lacks_a_size ? std::min(bytes.find('\n'), far) + 1 : far;
    const std::size_t to_end = std::min(to_size, to_line);
    const std::string_view taken = bytes.substr(0, to_end);
    XXH3_128bits_update(&hash_->state, taken.data(), taken.size());
    size_ += taken.size();
    if (taken.size() < to_end) return true;
    bytes.remove_prefix(to_end);
    if (to_end == to_size) ++next;
    const XXH128_hash_t hash = XXH3_128bits_digest(&hash_->state);
    if (const auto file = known_.ids.find({hash.high64, hash.low64}); file != known_.ids.end())
      found_ = {file->second, size_};
  }
  return false;
}

}  // namespace latdb
