#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace latdb {

class ByteSource {
 public:
  virtual ~ByteSource() = default;
  // Fills `buffer` and returns its size, or less only at the end of the data.
  virtual std::size_t read(std::span<char> buffer) = 0;
  // In seconds since 1970, if it is a file.
  virtual std::optional<double> written_at() const { return std::nullopt; }
};

class Descriptor;
std::optional<double> time_of_writing(const Descriptor& file);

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
