#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace latdb {

class ByteSource {
 public:
  virtual ~ByteSource() = default;
  // Fills `buffer` and returns its size, or less only at the end of the data.
  virtual std::size_t read(std::span<char> buffer) = 0;
};

// Told how many bytes of a file have been read, of how many (0 while that is unknown).
using ProgressListener = std::function<void(std::uint64_t done, std::uint64_t total)>;

// Opens `path`, or stdin for "-". A pipe is first copied to a temporary file, so that the caller
// can take the database's lock afterwards and never hold it while a slow producer runs.
std::unique_ptr<ByteSource> open_file(const std::string& path, ProgressListener listener = {});

// Reads `bytes`, which must outlive the result.
std::unique_ptr<ByteSource> open_memory(std::string_view bytes);
// The same for bytes that it keeps.
std::unique_ptr<ByteSource> open_text(std::string text);

}  // namespace latdb
