#include "src/store/warehouse.hpp"

#include <SQLiteCpp/Transaction.h>
#include <fcntl.h>
#include <sqlite3.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <utility>

#include "src/error.hpp"
#include "src/store/schema.hpp"

namespace latdb {
namespace {

void require_warehouse(const std::string& path) {
  if (!warehouse_exists(path)) {
    throw Error("there is no database at {}; latdb ingest FILE makes one, and --db names another",
                path);
  }
}

std::unique_ptr<Database> connect(const std::string& path, std::function<void()> on_wait) {
  auto database = std::make_unique<Database>(path, SQLITE_OPEN_READWRITE, std::move(on_wait));
  // The page size applies only to a new file. Large pages cut the system calls of a bulk write and
  // of reading a long distribution.
  database->execute_script("PRAGMA page_size = 16384; PRAGMA secure_delete = FAST");
  return database;
}

// Runs `open`, giving SQLite's errors the file's name.
template <typename Open>
void naming_file(const std::string& path, Open open) {
  try {
    open();
  } catch (const SQLite::Exception& error) {
    if (error.getErrorCode() == SQLITE_NOTADB) {
      throw Error("{} is not a latdb database, and was left untouched; choose another with --db",
                  path);
    }
    throw Error("cannot open {}: {}", path, error.what());
  }
}

// Locks the file's first byte, which SQLite's own locks leave alone. Where the system cannot,
// SQLite's locks still keep writers apart.
void lock_first_byte(const Descriptor& file, std::function<void()>& on_wait) {
#ifdef F_OFD_SETLKW
  struct flock first_byte {};
  first_byte.l_type = F_WRLCK;
  first_byte.l_len = 1;
  if (fcntl(file.get(), F_OFD_SETLK, &first_byte) == 0 || (errno != EAGAIN && errno != EACCES))
    return;
  if (on_wait) std::exchange(on_wait, nullptr)();
  fcntl(file.get(), F_OFD_SETLKW, &first_byte);
#endif
}

}  // namespace

std::string as_plain_path(const std::string& path) {
  return path.starts_with('/') ? path : "./" + path;
}

bool warehouse_exists(const std::string& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 && status.st_size > 0;
}

std::unique_ptr<Database> open_warehouse(const std::string& path, std::function<void()> on_wait) {
  require_warehouse(path);
  std::unique_ptr<Database> database;
  naming_file(path, [&] {
    database = connect(as_plain_path(path), std::move(on_wait));
    database->execute("BEGIN");
    const int version = stored_version(*database, path);
    database->execute("COMMIT");
    if (version == 0) throw Error("{} holds no runs; latdb ingest FILE adds one", path);
    if (version == format_version) return;
    SQLite::Transaction upgrade(database->connection(), SQLite::TransactionBehavior::IMMEDIATE);
    upgrade_schema(*database, stored_version(*database, path));
    upgrade.commit();
  });
  return database;
}

std::unique_ptr<Database> open_scratch_warehouse() {
  std::unique_ptr<Database> database = connect("", {});
  database->execute_script("PRAGMA cache_size = -65536; BEGIN");
  upgrade_schema(*database, 0);
  database->execute("COMMIT");
  return database;
}

WriteSession::Turn::Turn(std::string path, const std::function<void()>& on_wait)
    : path_(std::move(path)) {
  std::function<void()> announce = on_wait;
  struct stat held {};
  struct stat named {};
  // The writer before may have removed the file while this one waited for it.
  do {
    is_new_ = stat(path_.c_str(), &named) != 0;
    file_ = Descriptor(open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
    if (!file_.is_open()) throw Error("cannot write {}: {}", path_, std::strerror(errno));
    lock_first_byte(file_, announce);
    fstat(file_.get(), &held);
  } while (stat(path_.c_str(), &named) != 0 || named.st_ino != held.st_ino);
}

WriteSession::Turn::~Turn() {
  if (is_new_ && !warehouse_exists(path_)) unlink(path_.c_str());
}

WriteSession::WriteSession(const std::string& path, IfMissing if_missing,
                           const std::function<void()>& on_wait) {
  if (if_missing == IfMissing::fail) require_warehouse(path);
  turn_ = std::make_unique<Turn>(path, on_wait);
  naming_file(path, [&] {
    database_ = connect(as_plain_path(path), on_wait);
    database_->execute("BEGIN IMMEDIATE");
    upgrade_schema(*database_, stored_version(*database_, path));
  });
}

// Closing the connection rolls back.
WriteSession::~WriteSession() = default;

void WriteSession::commit() { database_->execute("COMMIT"); }

}  // namespace latdb
