#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "ext/base/error.hpp"
#include "src/store/file/database.hpp"
#include "src/store/file/early_writeback.hpp"
#include "src/system/descriptor.hpp"
#include "src/system/stop_signal.hpp"

// Ways to open a latdb database. Each refuses a file that is someone else's or too new. An older
// one is upgraded, or where it is in use or cannot or must not be written, read through an upgraded
// copy. `on_wait` is called if another process keeps this one waiting.
namespace latdb {

// SQLite found the file corrupt while opening it.
class DamagedFile : public Error {
 public:
  using Error::Error;
};

// Another process is using the file, and this one was not to wait for it.
class BusyFile : public Error {
 public:
  explicit BusyFile(const std::string& path) : Error("another process is using {}", path) {}
};

[[noreturn]] void fail_without_warehouse(const std::string& path);

// What follows refuses such a `path`.
inline bool is_cluster_url(std::string_view path) {
  return path.starts_with("clickhouse") && path.find("://") != std::string_view::npos;
}

// `path`, so that SQLite takes it for a file even if it is "file:x", ":memory:" or "-x".
std::string as_plain_path(const std::string& path);

// Whether there is a file at `path` with something in it. If so, it is noted as an input.
bool warehouse_exists(const std::string& path);

// Opens an existing database in a read transaction. The connection can write where the file allows
// that, to roll back what a killed writer left.
std::unique_ptr<Database> open_warehouse(const std::string& path,
                                         const std::function<void()>& on_wait);
// Likewise, or null if there is none.
std::unique_ptr<Database> open_warehouse_if_any(const std::string& path,
                                                const std::function<void()>& on_wait);
// For a check, which changes nothing in a file that may be damaged.
std::unique_ptr<Database> open_warehouse_to_check(const std::string& path,
                                                  const std::function<void()>& on_wait);

// For the user's own SQL: any SQLite file but a newer latdb's, outside a transaction.
class FileForSql {
 public:
  FileForSql(const std::string& path, const std::function<void()>& on_wait);

  // Null if there is none.
  Database* database() { return database_.get(); }
  // Where another program finds it while this lives.
  const std::string& path() const { return path_; }
  // Whether that is an upgraded copy, in which any change would be lost.
  bool is_copy() const { return copy_.has_value(); }

 private:
  std::string path_;
  std::optional<NamedTemporaryFile> copy_;
  std::unique_ptr<Database> database_;
};

// Opens a database that must not change, in a read transaction. Without `on_wait`, gives null
// rather than wait long for a writer.
std::unique_ptr<Database> open_warehouse_untouched(const std::string& path,
                                                   std::function<void()> on_wait);

// An empty warehouse that lives in memory, spills to a temporary file, and is never kept. It is in
// a transaction, and has no triggers.
std::unique_ptr<Database> open_scratch_warehouse();

// One all-or-nothing change. Writers take turns. Without commit(), the database stays as it was,
// and a file that this created is removed. Ctrl-C makes the work throw, and so rolls back too.
class WriteSession {
 public:
  enum class IfMissing : std::uint8_t { create, fail };

  // Shutting readers out from the start means that the session never has to wait again.
  enum class Readers : std::uint8_t { let_in, shut_out };

  // With `patience_ms`, throws BusyFile rather than wait for a writer, or any longer for readers.
  WriteSession(const std::string& path, IfMissing if_missing, const std::function<void()>& on_wait,
               Readers readers = Readers::let_in, std::optional<int> patience_ms = {});
  ~WriteSession();

  Database& database() { return *database_; }
  // Returns the pages of deleted rows to the file system, as part of the change.
  void release_free_pages();
  void commit();
  // After commit(): why the released pages are still in the file. Empty if they are not.
  const std::string& late_failure() const { return late_failure_; }

 private:
  // This process's turn to write. Releasing it finishes a rollback that a failed write cut off, and
  // removes the file if that is new and still empty.
  class Turn {
   public:
    Turn(std::string path, const std::function<void()>& on_wait, bool may_wait);
    ~Turn();
    const Descriptor& file() const { return file_; }
    const std::string& path() const { return path_; }
    // Differs after each commit.
    std::uint32_t change_count() const;

   private:
    std::string path_;
    bool is_new_ = false;
    Descriptor file_;
  };

  OrderlyStop orderly_stop_;
  // Closing any descriptor of the file drops SQLite's locks, so the turn outlives the connection.
  std::unique_ptr<Turn> turn_;
  std::optional<EarlyWriteback> writeback_;
  std::unique_ptr<Database> database_;
  std::uint32_t changes_before_ = 0;
  std::string late_failure_;
};

// Tells a reader whether it is keeping a writer waiting. Make it before any connection to the file,
// and keep it until after them, for the reason given above.
class WriterWatch {
 public:
  bool is_waiting_for(const std::string& path);

 private:
  Descriptor file_;
};

}  // namespace latdb
