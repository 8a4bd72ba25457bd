#include "src/store/append/log_pipes.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cstring>

#include "ext/values/timestamp.hpp"
#include "src/system/stop_signal.hpp"

namespace latdb {
namespace {

constexpr off_t most_pipe_backlog = off_t{256} << 20;

// The offset up to which a stream's copy will not be read again.
off_t consumed_bytes(OpenLog& log) {
  const bool is_placed =
      log.reader && log.reader->is_past_stored_start() && !log.file.archive_bytes();
  return is_placed ? static_cast<off_t>(log.reader->mark().offset) : 0;
}

}  // namespace

void LogPipes::add(Descriptor input, const std::string& name) {
  WatchedFile copy{name, OpenLog::Kind::stream, std::string(path_of_pipes)};
  copy.was_named = true;
  copy.state = copy.settled = {0};
  copy.log = std::make_unique<OpenLog>(
      open_temporary_file(temporary_file_name("a copy of " + name)), name);
  pipes_.push_back({std::move(input), std::move(copy)});
}

bool LogPipes::have_ended() const {
  return std::ranges::none_of(pipes_, [](const Pipe& pipe) { return pipe.input.is_open(); });
}

std::vector<WatchedFile*> LogPipes::copies() {
  std::vector<WatchedFile*> all;
  for (Pipe& pipe : pipes_) all.push_back(&pipe.copy);
  return all;
}

void LogPipes::copy_from(Pipe& pipe) {
  std::array<char, 65'536> buffer;
  const ssize_t count = read(pipe.input.get(), buffer.data(), buffer.size());
  if (count < 0 && errno != EINTR && errno != EAGAIN)
    throw Error("cannot read {}: {}", pipe.copy.path, std::strerror(errno));
  if (count == 0) {
    pipe.input = Descriptor();
    // A signal to the whole pipeline may have cut the producer off in the middle of a line.
    pipe.copy.log->is_finished = deferred_signal() == 0;
    if (pipe.copy.state.size > 0) pipe.copy.settled = {};
  }
  if (count <= 0) return;
  const Descriptor& copy = pipe.copy.log->file.descriptor();
  lseek(copy.get(), 0, SEEK_END);
  copy.write_fully({buffer.data(), static_cast<std::size_t>(count)},
                   temporary_file_name("a copy of " + pipe.copy.path));
  pipe.copy.state = {pipe.copy.state.size + count, current_time()};
}

void LogPipes::wait_until(WatchedFile::Clock::time_point time, bool ends_early) {
  while (!ends_early || !have_ended()) {
    std::vector<pollfd> waited;
    for (Pipe& pipe : pipes_) {
      const off_t consumed = consumed_bytes(*pipe.copy.log);
      const bool is_ahead = consumed > 0 && pipe.copy.state.size - consumed > most_pipe_backlog;
      waited.push_back({is_ahead ? -1 : pipe.input.get(), POLLIN, 0});
    }
    const auto left =
        std::chrono::ceil<std::chrono::milliseconds>(time - WatchedFile::Clock::now()).count();
    // After a signal, only what the pipes hold already.
    const auto longest = deferred_signal() != 0 ? 0 : std::clamp<std::int64_t>(left, 0, 100);
    const int ready = poll(waited.data(), waited.size(), static_cast<int>(longest));
    auto event = waited.begin();
    for (Pipe& pipe : pipes_) {
      if ((event++)->revents != 0) copy_from(pipe);
    }
    if (left <= 0 || (ready == 0 && deferred_signal() != 0)) return;
  }
}

// Where the file system cannot, the copy only takes more room.
void LogPipes::release_read_part(WatchedFile& copy) {
  fallocate(copy.log->file.descriptor().get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0,
            consumed_bytes(*copy.log));
}

}  // namespace latdb
