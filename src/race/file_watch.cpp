#include "src/race/file_watch.hpp"

#include <sys/inotify.h>
#include <unistd.h>

namespace latdb {

namespace fs = std::filesystem;

FileWatch::FileWatch(std::span<const fs::path> files)
    : events_(files.empty() ? -1 : inotify_init1(IN_NONBLOCK | IN_CLOEXEC)) {
  for (const fs::path& file : files) {
    const auto watch = [&](const fs::path& path) {
      files_[inotify_add_watch(events_.get(), path.c_str(), IN_OPEN)] = file;
    };
    watch(file);
    if (file.extension() != ".py") continue;
    // Python opens a module's compiled copy in its place.
    std::error_code has_none;
    for (const auto& copy : fs::directory_iterator(file.parent_path() / "__pycache__", has_none)) {
      if (copy.path().filename().native().starts_with(file.stem().native() + '.'))
        watch(copy.path());
    }
  }
}

std::optional<fs::path> FileWatch::take_opened() const {
  std::optional<fs::path> opened;
  // The events of files carry no name, so they are all of one size.
  for (inotify_event event{}; read(events_.get(), &event, sizeof event) > 0;) {
    if ((event.mask & IN_OPEN) != 0) opened = files_.at(event.wd);
  }
  return opened;
}

}  // namespace latdb
