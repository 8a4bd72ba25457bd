#include "src/cli/process.hpp"

#include <SQLiteCpp/Exception.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <malloc.h>
#include <sqlite3.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <new>

#include "ext/stats/blob.hpp"
#include "src/render/output.hpp"
#include "src/system/privacy.hpp"
#include "src/system/stop_signal.hpp"

namespace latdb {
namespace {

std::atomic<bool> met_file_size_limit = false;

std::string explain_sqlite_failure(const SQLite::Exception& error, const std::string& path) {
  constexpr std::string_view undone = "the unfinished change was rolled back";
  if (met_file_size_limit) {
    return fmt::format("{}: the file-size limit (ulimit -f) was reached; {}", path, undone);
  }
  switch (error.getErrorCode() & 0xff) {
    case SQLITE_FULL:
      return fmt::format("{}: its disk, or that of TMPDIR, is full; {}", path, undone);
    case SQLITE_CORRUPT:
      return fmt::format("{} is damaged: {}; latdb check says more", path, error.what());
    default:
      break;
  }
  if (error.getExtendedErrorCode() == SQLITE_READONLY_DIRECTORY) {
    return fmt::format("cannot write {}: its directory is read-only, and the journal goes there",
                       path);
  }
  return fmt::format("{}: {}", path, error.what());
}

}  // namespace

void prepare_process() {
  // The database could otherwise be opened as stderr, and be overwritten by the first message.
  // Opened the wrong way round, the stand-ins still fail as closed streams do.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
  std::signal(SIGXFSZ, [](int) { met_file_size_limit = true; });
  set_privacy_listener(tell);
  // Keeping these statistics takes a lock for every allocation.
  sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
}

void prepare_for_ingest() {
#ifdef M_MMAP_THRESHOLD
  // Left to adapt, glibc would come to keep the large buffers in each thread's own heap, and never
  // give them back.
  mallopt(M_MMAP_THRESHOLD, 2 << 20);
  mallopt(M_TRIM_THRESHOLD, 8 << 20);
  mallopt(M_ARENA_MAX, 4);
#endif
}

std::string explain_failure(const std::exception& error, const std::string& database_path) {
  if (stop_signal() != 0) return "interrupted; any unfinished change was rolled back";
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) return "out of memory";
  if (dynamic_cast<const stats::BlobError*>(&error) != nullptr) {
    return fmt::format("{} holds {}; latdb check says more", database_path, error.what());
  }
  if (const auto* const sqlite = dynamic_cast<const SQLite::Exception*>(&error)) {
    return explain_sqlite_failure(*sqlite, database_path);
  }
  return fmt::format("{}{}", error.what(),
                     met_file_size_limit ? " (the file-size limit, ulimit -f)" : "");
}

void end_if_stopped() {
  if (const int signal = stop_signal()) {
    std::signal(signal, SIG_DFL);
    std::raise(signal);
  }
}

}  // namespace latdb
