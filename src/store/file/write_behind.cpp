#include "src/store/file/write_behind.hpp"

#include <sqlite3.h>

#include <future>
#include <memory>
#include <new>
#include <vector>

#include "ext/base/limits.hpp"

namespace latdb {
namespace {

// Writes that have been put off, in their order.
class Backlog {
 public:
  void add(const void* data, int size, sqlite3_int64 offset) {
    bytes_.append(static_cast<const char*>(data), static_cast<std::size_t>(size));
    writes_.push_back({size, offset});
  }
  bool is_full() const { return bytes_.size() >= 2 * limits::mebibyte; }

  // Stops at the first failure. Either way the backlog is then empty.
  int write_to(sqlite3_file* file) noexcept {
    int status = SQLITE_OK;
    const char* data = bytes_.data();
    for (const auto [size, offset] : writes_) {
      if (status == SQLITE_OK) status = file->pMethods->xWrite(file, data, size, offset);
      data += size;
    }
    bytes_.clear();
    writes_.clear();
    return status;
  }

 private:
  struct Write {
    int size;
    sqlite3_int64 offset;
  };

  std::string bytes_;
  std::vector<Write> writes_;
};

// The default file system's own file follows this in memory. One thread uses that at a time.
class DeferringFile : public sqlite3_file {
 public:
  sqlite3_file* real() { return reinterpret_cast<sqlite3_file*>(this + 1); }

  int write(const void* data, int size, sqlite3_int64 offset) noexcept {
    try {
      if (failure_ == SQLITE_OK) filling_.add(data, size, offset);
      if (is_direct_) return settle();
      if (filling_.is_full() && wait() == SQLITE_OK) {
        std::swap(filling_, leaving_);
        writing_ = std::async(std::launch::async, &Backlog::write_to, &leaving_, real());
      }
    } catch (const std::exception&) {
      failure_ = SQLITE_IOERR_NOMEM;
    }
    return failure_;
  }

  // Finishes all writes, and returns the first failure that there has been.
  int settle() {
    if (wait() == SQLITE_OK) failure_ = filling_.write_to(real());
    return failure_;
  }

  void stop_deferring() { is_direct_ = true; }

 private:
  int wait() {
    if (writing_.valid()) {
      const int status = writing_.get();
      if (failure_ == SQLITE_OK) failure_ = status;
    }
    return failure_;
  }

  Backlog filling_;
  Backlog leaving_;
  std::future<int> writing_;
  int failure_ = SQLITE_OK;
  bool is_direct_ = false;
};

DeferringFile& deferring(sqlite3_file* file) { return *static_cast<DeferringFile*>(file); }

// The real file's `method`, after the writes.
template <auto method, typename Result, typename... Arguments>
Result after_writes(sqlite3_file* file, Arguments... arguments) {
  deferring(file).settle();
  sqlite3_file* const real = deferring(file).real();
  return (real->pMethods->*method)(real, arguments...);
}

// Likewise, unless one of them has failed.
template <auto method, typename... Arguments>
int if_written(sqlite3_file* file, Arguments... arguments) {
  const int status = deferring(file).settle();
  return status != SQLITE_OK ? status : after_writes<method, int>(file, arguments...);
}

using Methods = sqlite3_io_methods;

constexpr Methods deferring_methods = [] {
  Methods methods{};
  methods.iVersion = 2;  // Without memory maps, which would not show the backlog.
  methods.xClose = [](sqlite3_file* file) {
    const int status = after_writes<&Methods::xClose, int>(file);
    std::destroy_at(&deferring(file));
    return status;
  };
  methods.xWrite = [](sqlite3_file* file, const void* data, int size, sqlite3_int64 offset) {
    return deferring(file).write(data, size, offset);
  };
  methods.xFileControl = [](sqlite3_file* file, int operation, void* argument) {
    // This hint comes every few pages, and may be ignored.
    if (operation == SQLITE_FCNTL_SIZE_HINT) return SQLITE_OK;
    return if_written<&Methods::xFileControl>(file, operation, argument);
  };
  methods.xShmMap = [](sqlite3_file* file, int region, int size, int extend, void volatile** out) {
    // In WAL mode, other connections learn of a write through this memory, without any call here.
    deferring(file).stop_deferring();
    return if_written<&Methods::xShmMap>(file, region, size, extend, out);
  };
  methods.xRead = if_written<&Methods::xRead>;
  methods.xTruncate = if_written<&Methods::xTruncate>;
  methods.xSync = if_written<&Methods::xSync>;
  methods.xFileSize = if_written<&Methods::xFileSize>;
  methods.xLock = after_writes<&Methods::xLock>;
  methods.xUnlock = after_writes<&Methods::xUnlock>;
  methods.xCheckReservedLock = after_writes<&Methods::xCheckReservedLock>;
  methods.xSectorSize = after_writes<&Methods::xSectorSize>;
  methods.xDeviceCharacteristics = after_writes<&Methods::xDeviceCharacteristics>;
  methods.xShmLock = after_writes<&Methods::xShmLock>;
  methods.xShmBarrier = after_writes<&Methods::xShmBarrier>;
  methods.xShmUnmap = after_writes<&Methods::xShmUnmap>;
  return methods;
}();

int open_deferring(sqlite3_vfs*, const char* path, sqlite3_file* file, int flags, int* out_flags) {
  sqlite3_vfs* const system = sqlite3_vfs_find(nullptr);
  if ((flags & SQLITE_OPEN_MAIN_DB) == 0)
    return system->xOpen(system, path, file, flags, out_flags);
  DeferringFile* const opened = new (file) DeferringFile();
  opened->real()->pMethods = nullptr;
  const int status = system->xOpen(system, path, opened->real(), flags, out_flags);
  // SQLite closes a file that has methods, even if it failed to open. An empty one owns no memory.
  if (opened->real()->pMethods != nullptr) opened->pMethods = &deferring_methods;
  return status;
}

}  // namespace

const std::string& write_behind_file_system() {
  static const std::string name = "latdb-write-behind";
  static sqlite3_vfs file_system = [] {
    sqlite3_vfs copy = *sqlite3_vfs_find(nullptr);
    copy.zName = name.c_str();
    copy.szOsFile += static_cast<int>(sizeof(DeferringFile));
    copy.xOpen = open_deferring;
    return copy;
  }();
  if (sqlite3_vfs_register(&file_system, /*makeDflt=*/0) != SQLITE_OK) throw std::bad_alloc();
  return name;
}

}  // namespace latdb
