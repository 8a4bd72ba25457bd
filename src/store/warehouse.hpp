#pragma once

#include <functional>
#include <memory>
#include <string>

#include "src/descriptor.hpp"
#include "src/store/database.hpp"

// Ways to open a latdb database. Each refuses a file that is someone else's or too new, and
// upgrades an older one. `on_wait` is called if another process keeps this one waiting.
namespace latdb {

// `path`, so that SQLite takes it for a file even if it is "file:x", ":memory:" or "-x".
std::string as_plain_path(const std::string& path);

// Whether there is a file at `path` with something in it.
bool warehouse_exists(const std::string& path);

// Opens an existing database, for writing too where the file allows that. Even a reader needs it,
// to roll back what a killed writer left.
std::unique_ptr<Database> open_warehouse(const std::string& path, std::function<void()> on_wait);

// An empty warehouse that lives in memory, spills to a temporary file, and is never kept.
std::unique_ptr<Database> open_scratch_warehouse();

// One all-or-nothing change. Writers take turns. Without commit(), the database stays as it was,
// and a file that this created is removed.
class WriteSession {
 public:
  enum class IfMissing : std::uint8_t { create, fail };

  WriteSession(const std::string& path, IfMissing if_missing, const std::function<void()>& on_wait);
  ~WriteSession();

  Database& database() { return *database_; }
  void commit();

 private:
  // This process's turn to write. Releasing it removes the file if that is new and still empty.
  class Turn {
   public:
    Turn(std::string path, const std::function<void()>& on_wait);
    ~Turn();

   private:
    std::string path_;
    bool is_new_ = false;
    Descriptor file_;
  };

  // Closing any descriptor of the file drops SQLite's locks, so the turn outlives the connection.
  std::unique_ptr<Turn> turn_;
  std::unique_ptr<Database> database_;
};

}  // namespace latdb
