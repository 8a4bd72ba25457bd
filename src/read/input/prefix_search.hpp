#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>

namespace latdb {

// Files that are known only by their fingerprints, and if possible their sizes.
struct KnownFiles {
  void add(std::int64_t id, const std::string& fingerprint, std::optional<std::uint64_t> size);

  std::map<std::pair<std::uint64_t, std::uint64_t>, std::int64_t> ids;  // By fingerprint.
  std::set<std::uint64_t> sizes;
  bool lacks_a_size = false;
};

// Finds the longest of those that some bytes begin with. One without a size must end with a line.
class PrefixSearch {
 public:
  struct Found {
    std::int64_t id;
    std::uint64_t size;
  };

  // `known` must not change while this is fed.
  explicit PrefixSearch(const KnownFiles& known);
  ~PrefixSearch();

  // Takes the next bytes, and returns whether any more could matter.
  bool add(std::string_view bytes);
  const std::optional<Found>& found() const { return found_; }

 private:
  struct Hash;

  const KnownFiles& known_;
  std::unique_ptr<Hash> hash_;
  std::uint64_t size_ = 0;
  std::optional<Found> found_;
};

}  // namespace latdb
