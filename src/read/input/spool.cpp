#include "src/read/input/spool.hpp"

#include <unistd.h>

#include "src/read/input/input.hpp"

namespace latdb {

std::uint64_t Spool::add(std::string_view text) {
  if (latest_.size() >= 8 * limits::mebibyte) {
    if (!file_.is_open()) file_ = open_temporary_file(name_);
    lseek(file_.get(), 0, SEEK_END);
    file_.write_fully(latest_, name_);
    bytes_in_file_ += latest_.size();
    latest_.clear();
  }
  latest_ += text;
  return bytes_in_file_ + latest_.size() - text.size();
}

std::string_view Spool::read(std::uint64_t place, std::size_t size, std::string& buffer) const {
  buffer.assign(size + Input::padding, ' ');
  if (place >= bytes_in_file_) {
    latest_.copy(buffer.data(), size, place - bytes_in_file_);
  } else {
    lseek(file_.get(), static_cast<off_t>(place), SEEK_SET);
    file_.read_fully({buffer.data(), size}, name_);
  }
  return {buffer.data(), size};
}

}  // namespace latdb
