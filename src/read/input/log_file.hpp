#pragma once

#include <optional>

#include "ext/base/error.hpp"
#include "src/read/input/byte_source.hpp"
#include "src/system/descriptor.hpp"

namespace latdb {

// Nothing can be taken from a log as it is now. Its writer may yet change that.
class UnreadableLog : public Error {
 public:
  using Error::Error;
};

// Whole lines of bytes, and where they are. As for TextDecoder, one ends in LF, CRLF or CR.
class RawLines {
 public:
  // `offset` is that of the source's first byte.
  RawLines(std::unique_ptr<ByteSource> source, std::uint64_t offset)
      : source_(std::move(source)), offset_(offset) {}

  // Without its end, and valid until the next call. Nothing if no whole line is left. One that is
  // too long for a record loses some of what lies past that limit.
  std::optional<std::string_view> next();
  // Of the next line.
  std::uint64_t offset() const { return offset_; }
  // These two are for after next() gave nothing. The second takes the half line as a last one.
  bool has_half_line() const { return place_ < buffer_.size(); }
  std::string_view half_line() const { return std::string_view(buffer_).substr(place_); }
  std::optional<std::string_view> take_half_line();
  // False, having done nothing, if that lies before the buffer, or unless it `may_read`, after it.
  bool move_to(std::uint64_t offset, bool may_read);
  void skip_zeros();

 private:
  bool read_more();

  std::unique_ptr<ByteSource> source_;
  std::string buffer_;
  std::size_t place_ = 0;           // Of offset_ in buffer_.
  std::size_t first_in_place_ = 0;  // Before this, buffer_ has a line with a gap.
  std::uint64_t offset_;
  std::uint64_t dropped_ = 0;  // Of the line at place_.
  bool is_drained_ = false;
};

// A log, plain or compressed, that another process may be writing. Offsets are those of its
// decompressed content. Whatever fails throws UnreadableLog.
class LogFile {
 public:
  LogFile(Descriptor file, std::string name) : file_(std::move(file)), name_(std::move(name)) {}

  const std::string& name() const { return name_; }
  void rename(std::string name) { name_ = std::move(name); }
  const Descriptor& descriptor() const { return file_; }

  // Takes the file as it is now, and goes to its start. This must come before the calls below.
  void reopen();
  // Whether it has since been truncated, so that what was read may be a mixture.
  bool was_truncated() const;
  // Its size on the disk, if it is compressed.
  std::optional<std::uint64_t> archive_bytes() const { return archive_bytes_; }
  // Past the hole of zeros that a writer leaves when its file is truncated beneath it.
  std::uint64_t start() const { return start_; }

  // Takes the time of a read for a plain file, and of unpacking up to there for another.
  void seek(std::uint64_t offset);
  // Lets next_line() see what a plain file has gained since it reached the end.
  void look_again();
  std::optional<std::string_view> next_line();
  std::uint64_t offset() const { return lines_->offset(); }
  bool has_half_line() const { return lines_->has_half_line(); }
  std::string_view half_line() const { return lines_->half_line(); }
  std::optional<std::string_view> take_half_line() { return lines_->take_half_line(); }

  // Passes on the content from its first byte, for as long as `use` returns true.
  void read_bytes(const std::function<bool(std::string_view)>& use) const;

 private:
  std::string stored_bytes_at(std::uint64_t offset) const;
  std::unique_ptr<ByteSource> content() const;
  void restart_at(std::uint64_t offset);

  Descriptor file_;
  std::string name_;
  std::optional<std::uint64_t> archive_bytes_;
  std::uint64_t start_ = 0;
  std::string first_bytes_;  // From start_, of a plain file.
  std::unique_ptr<RawLines> lines_;
};

}  // namespace latdb
