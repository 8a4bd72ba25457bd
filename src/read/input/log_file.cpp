#include "src/read/input/log_file.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <utility>

#include "ext/base/limits.hpp"
#include "src/read/input/decompress.hpp"
#include "src/read/input/text_decoder.hpp"
#include "src/system/stop_signal.hpp"

namespace latdb {
namespace {

constexpr std::size_t log_piece_bytes = std::size_t{64} << 10;

// Leaves the descriptor's own position alone.
class SourceAtOffset final : public ByteSource {
 public:
  SourceAtOffset(const Descriptor& file, std::string name, std::uint64_t offset)
      : file_(file.get()), name_(std::move(name)), offset_(offset) {}

  std::size_t read(std::span<char> buffer) override {
    std::size_t filled = 0;
    while (filled < buffer.size()) {
      const ssize_t count = pread(file_, buffer.data() + filled, buffer.size() - filled,
                                  static_cast<off_t>(offset_ + filled));
      if (count == 0) break;
      if (count < 0 && errno != EINTR)
        throw UnreadableLog("cannot read {}: {}", name_, std::strerror(errno));
      filled += static_cast<std::size_t>(std::max<ssize_t>(count, 0));
    }
    offset_ += filled;
    return filled;
  }

 private:
  int file_;
  std::string name_;
  std::uint64_t offset_;
};

// An archive that is still being written is cut short.
template <typename Work>
auto as_unreadable(Work work) {
  stop_if_asked();
  try {
    return work();
  } catch (const Error& error) {
    throw UnreadableLog("{}", error.what());
  }
}

}  // namespace

bool RawLines::read_more() {
  if (is_drained_) return false;
  // The first piece stays for as long as it can, since a file's start is looked at many times.
  if (buffer_.size() > log_piece_bytes) {
    buffer_.erase(0, std::exchange(place_, 0));
    first_in_place_ = 0;
  }
  const std::size_t size = buffer_.size();
  buffer_.resize(size + log_piece_bytes);
  buffer_.resize(size +
                 as_unreadable([&] { return source_->read(std::span(buffer_).subspan(size)); }));
  is_drained_ = buffer_.size() < size + log_piece_bytes;
  return buffer_.size() > size;
}

std::optional<std::string_view> RawLines::next() {
  for (std::size_t searched = 0;;) {
    const std::string_view rest = std::string_view(buffer_).substr(place_);
    // A short look at a time keeps a file of nothing but CRs linear.
    const std::string_view part = rest.substr(0, searched + 512);
    const std::size_t feed = part.find('\n', searched);
    const std::size_t end = std::min(feed, part.substr(0, feed).find('\r', searched));
    // A CR may be the first half of a CRLF.
    if (end != std::string_view::npos && (end == feed || end + 1 < rest.size())) {
      const std::size_t length = end + (end != feed && rest[end + 1] == '\n' ? 2 : 1);
      place_ += length;
      if (dropped_ > 0) first_in_place_ = place_;
      offset_ += length + std::exchange(dropped_, 0);
      return rest.substr(0, end);
    }
    searched = std::min(end, part.size());
    if (part.size() < rest.size()) continue;
    if (constexpr std::size_t kept = limits::record_bytes + 1; searched > kept) {
      buffer_.erase(place_ + kept, searched - kept);
      dropped_ += std::exchange(searched, kept) - kept;
    }
    if (!read_more()) return std::nullopt;
  }
}

std::optional<std::string_view> RawLines::take_half_line() {
  if (!has_half_line()) return std::nullopt;
  const std::string_view rest = half_line();
  place_ = buffer_.size();
  if (dropped_ > 0) first_in_place_ = place_;
  offset_ += rest.size() + std::exchange(dropped_, 0);
  return rest.substr(0, rest.find('\r'));
}

bool RawLines::move_to(std::uint64_t offset, bool may_read) {
  if (offset == offset_) return true;
  if (dropped_ > 0 || offset + (place_ - first_in_place_) < offset_) return false;
  while (offset > offset_ + (buffer_.size() - place_)) {
    if (!may_read) return false;
    offset_ += buffer_.size() - place_;
    place_ = buffer_.size();
    if (!read_more()) return true;
  }
  place_ = static_cast<std::size_t>(place_ + offset - offset_);
  offset_ = offset;
  return true;
}

void RawLines::skip_zeros() {
  do {
    const std::size_t end = std::min(buffer_.find_first_not_of('\0', place_), buffer_.size());
    offset_ += end - std::exchange(place_, end);
  } while (place_ == buffer_.size() && read_more());
}

std::string LogFile::stored_bytes_at(std::uint64_t offset) const {
  std::string bytes(4096, '\0');
  bytes.resize(SourceAtOffset(file_, name_, offset).read(bytes));
  return bytes;
}

std::unique_ptr<ByteSource> LogFile::content() const {
  return as_unreadable(
      [&] { return decompress(std::make_unique<SourceAtOffset>(file_, name_, 0), name_); });
}

void LogFile::restart_at(std::uint64_t offset) {
  lines_ = archive_bytes_ ? std::make_unique<RawLines>(content(), 0)
                          : std::make_unique<RawLines>(
                                std::make_unique<SourceAtOffset>(file_, name_, offset), offset);
  lines_->move_to(offset, true);
}

void LogFile::reopen() {
  read_bytes([&](std::string_view opening) {
    if (!TextDecoder::is_wide(opening)) return false;
    throw UnreadableLog(
        "{}: this is UTF-16 or UTF-32, and a log that grows must be UTF-8; pipe it in: iconv -f "
        "UTF-16 -t UTF-8 FILE | latdb ingest --append --run NAME -",
        name_);
  });
  archive_bytes_.reset();
  if (struct stat status{}; is_compressed(stored_bytes_at(0)) && fstat(file_.get(), &status) == 0)
    archive_bytes_ = status.st_size;
  restart_at(archive_bytes_ ? 0
                            : static_cast<std::uint64_t>(
                                  std::max<off_t>(lseek(file_.get(), 0, SEEK_DATA), 0)));
  lines_->skip_zeros();
  start_ = lines_->offset();
  first_bytes_ = archive_bytes_ ? "" : stored_bytes_at(start_);
}

bool LogFile::was_truncated() const { return !stored_bytes_at(start_).starts_with(first_bytes_); }

void LogFile::seek(std::uint64_t offset) {
  if (!lines_->move_to(offset, archive_bytes_.has_value())) restart_at(offset);
}

void LogFile::look_again() {
  if (!archive_bytes_) restart_at(offset());
}

std::optional<std::string_view> LogFile::next_line() { return lines_->next(); }

void LogFile::read_bytes(const std::function<bool(std::string_view)>& use) const {
  const std::unique_ptr<ByteSource> source = content();
  std::string piece(log_piece_bytes, '\0');
  do {
    piece.resize(as_unreadable([&] { return source->read(piece); }));
  } while (use(piece) && piece.size() == log_piece_bytes);
}

}  // namespace latdb
