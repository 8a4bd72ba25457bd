#include "src/store/file/warehouse.hpp"

#include <SQLiteCpp/Backup.h>
#include <SQLiteCpp/Transaction.h>
#include <fcntl.h>
#include <sqlite3.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <utility>

#include "ext/base/text.hpp"
#include "src/store/blocks.hpp"
#include "src/store/file/schema.hpp"
#include "src/store/file/views.hpp"
#include "src/store/file/write_behind.hpp"
#include "src/system/privacy.hpp"

namespace latdb {
namespace {

void refuse_special_file(const std::string& path) {
  if (is_cluster_url(path)) {
    throw Error(
        "this works only on a local database, not on a cluster. Name a file with --db: latdb pull "
        "URL RUN... brings runs into it, and latdb push URL sends its runs");
  }
  struct stat status {};
  if (stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode)) {
    throw Error("{} is {}, not a database", path,
                S_ISDIR(status.st_mode) ? "a directory" : "a pipe or a device");
  }
}

// SQLite follows links, and keeps the journal beside the real file.
std::string real_path(const std::string& path) {
  std::error_code failure;
  const std::filesystem::path real = std::filesystem::canonical(path, failure);
  return failure ? path : real.native();
}

bool has_journal(const std::string& path, const char* suffix = "-journal") {
  return access((real_path(path) + suffix).c_str(), F_OK) == 0;
}

// Takes no lock, so that the caller can still choose how long to wait for one.
std::unique_ptr<Database> connect(const std::string& path, int flags, std::function<void()> on_wait,
                                  const std::string& file_system = {}) {
  auto database = std::make_unique<Database>(path, flags, std::move(on_wait), file_system);
  constexpr int steps_between_looks = 100'000;
  sqlite3_progress_handler(
      database->handle(), steps_between_looks, [](void*) { return stop_signal(); }, nullptr);
  // The page size applies only to a new file. Large pages cut the system calls of a bulk write and
  // of reading a long distribution.
  database->execute_script("PRAGMA page_size = 16384; PRAGMA secure_delete = FAST");
  return database;
}

// Enough for the indexes of tens of thousands of series. This reads the file, and so may wait.
void enlarge_cache(Database& database) { database.execute_script("PRAGMA cache_size = -16384"); }

// Any read rolls back what a dead writer left in the file. If it died before it changed the file,
// its journal is only litter, which leaving the TRUNCATE mode deletes unless a writer is using it.
void clear_journal(Database& database, const std::string& path) {
  database.execute("SELECT count(*) FROM sqlite_schema");
  if (has_journal(path) && sqlite3_db_readonly(database.handle(), "main") == 0 &&
      database.value("PRAGMA journal_mode").text() == "delete") {
    database.execute_script("PRAGMA journal_mode = TRUNCATE; PRAGMA journal_mode = DELETE");
  }
}

// Runs `open`, giving SQLite's errors the file's name.
template <typename Open>
auto naming_file(const std::string& path, Open open) {
  try {
    return open();
  } catch (const SQLite::Exception& error) {
    const int code = error.getErrorCode() & 0xff;
    if (code == SQLITE_NOTADB)
      throw Error("{} is not a latdb database, and was left untouched", path);
    if (code == SQLITE_CORRUPT) throw DamagedFile("{} is damaged: {}", path, error.what());
    if (code == SQLITE_FULL) throw;
    if (code == SQLITE_BUSY) throw BusyFile(path);
    if ((code == SQLITE_READONLY || code == SQLITE_CANTOPEN || code == SQLITE_IOERR) &&
        has_journal(path)) {
      throw Error(
          "{0} has an unfinished change, whose undoing needs to write to it and its directory; run "
          "latdb check --db {0} where that is allowed, and keep {0}-journal beside it until then",
          path);
    }
    if (error.getExtendedErrorCode() == SQLITE_READONLY_DIRECTORY) {
      throw Error("cannot write {}: its directory is read-only, and SQLite needs a journal there",
                  path);
    }
    if (code == SQLITE_CANTOPEN && access(path.c_str(), R_OK) != 0) {
      throw Error("cannot open {}: {}", path, std::strerror(errno));
    }
    throw Error("cannot open {}: {}", path, error.what());
  }
}

// The copy is the file `destination`, or without one a temporary database.
std::unique_ptr<Database> upgraded_copy(Database& original, const std::string& path,
                                        const std::string& destination = "") {
  std::unique_ptr<Database> copy = connect(destination, SQLITE_OPEN_READWRITE, {});
  SQLite::Backup(copy->connection(), original.connection()).executeStep();
  copy->execute("BEGIN");
  upgrade_schema(*copy, stored_version(original, path));
  copy->execute("COMMIT");
  return copy;
}

// The file as it is, in a read transaction. Null if it is empty.
std::unique_ptr<Database> open_as_it_is(const std::string& path, std::function<void()> on_wait) {
  if (!warehouse_exists(path)) return nullptr;
  auto database = connect(as_plain_path(path), SQLITE_OPEN_READWRITE, std::move(on_wait));
  clear_journal(*database, path);
  database->execute("BEGIN");
  enlarge_cache(*database);
  if (!is_foreign(*database) && stored_version(*database, path) == 0) return nullptr;
  return database;
}

bool needs_upgrade(Database& database, const std::string& path) {
  return !is_foreign(database) && is_outdated(database, stored_version(database, path));
}

// Whatever keeps the file from being written leaves it as it was, and it is then read through a
// copy. A fault of the upgrade itself shows again there.
void try_to_upgrade(const std::string& path, const std::function<void()>& on_wait,
                    std::optional<int> patience_ms) {
  try {
    WriteSession(path, WriteSession::IfMissing::fail, on_wait, WriteSession::Readers::shut_out,
                 patience_ms)
        .commit();
  } catch (const std::runtime_error&) {
    stop_if_asked();
  }
}

// As open_as_it_is(), after upgrading the file if it is outdated and can be written.
std::unique_ptr<Database> open_after_upgrade(const std::string& path,
                                             const std::function<void()>& on_wait,
                                             std::optional<int> patience_ms = {}) {
  std::unique_ptr<Database> database = open_as_it_is(path, on_wait);
  if (!database || !needs_upgrade(*database, path)) return database;
  database.reset();  // Its read lock would keep the upgrade waiting.
  try_to_upgrade(path, on_wait, patience_ms);
  return open_as_it_is(path, on_wait);
}

// `database` itself, or an upgraded copy if it is outdated. Throws if it is someone else's.
std::unique_ptr<Database> as_current(std::unique_ptr<Database> database, const std::string& path) {
  if (!database || !is_outdated(*database, stored_version(*database, path))) return database;
  return upgraded_copy(*database, path);
}

// Locks the file's first byte, which SQLite's own locks leave alone. Where the system cannot,
// SQLite's locks still keep writers apart.
void lock_first_byte(const Descriptor& file, std::function<void()>& on_wait) {
  struct flock first_byte {};
  first_byte.l_type = F_WRLCK;
  first_byte.l_len = 1;
  if (fcntl(file.get(), F_OFD_SETLK, &first_byte) == 0 || (errno != EAGAIN && errno != EACCES)) {
    return;
  }
  if (on_wait) std::exchange(on_wait, nullptr)();
  do {
    stop_if_asked();
  } while (fcntl(file.get(), F_OFD_SETLKW, &first_byte) != 0 && errno == EINTR);
}

gid_t group_of_new_file(const std::string& path) {
  struct stat folder {};
  stat(std::filesystem::path(as_plain_path(path)).parent_path().c_str(), &folder);
  return (folder.st_mode & S_ISGID) != 0 ? folder.st_gid : getegid();
}

// Past the limit not even a rollback could write, so the file would be left with its journal.
void refuse_file_over_limit(const std::string& path, off_t size) {
  rlimit limit{};
  if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && static_cast<rlim_t>(size) > limit.rlim_cur) {
    throw Error("cannot write {}: its {} bytes are over the file-size limit (ulimit -f)", path,
                with_commas(size));
  }
}

}  // namespace

void fail_without_warehouse(const std::string& path) {
  if (path.starts_with("http://") || path.starts_with("https://"))
    throw Error(
        "write a cluster's URL as clickhouse://HOST:8123/DATABASE or clickhouse+https://...");
  throw Error("there is no database at {}; latdb ingest FILE makes one, and --db names another",
              path);
}

std::string as_plain_path(const std::string& path) {
  return path.starts_with('/') ? path : "./" + path;
}

bool warehouse_exists(const std::string& path) {
  refuse_special_file(path);
  struct stat status {};
  if (stat(path.c_str(), &status) == 0) {
    if (status.st_size > 0) note_input(status, path);
    return status.st_size > 0;
  }
  if (errno == ENOENT || errno == ENOTDIR) return false;
  throw Error("cannot open {}: {}", path, std::strerror(errno));
}

std::unique_ptr<Database> open_warehouse_if_any(const std::string& path,
                                                const std::function<void()>& on_wait) {
  constexpr int patience_ms = 250;  // A reader does not wait out another reader to upgrade.
  return naming_file(
      path, [&] { return as_current(open_after_upgrade(path, on_wait, patience_ms), path); });
}

std::unique_ptr<Database> open_warehouse_to_check(const std::string& path,
                                                  const std::function<void()>& on_wait) {
  std::unique_ptr<Database> database =
      naming_file(path, [&] { return as_current(open_as_it_is(path, on_wait), path); });
  if (!database) fail_without_warehouse(path);
  return database;
}

FileForSql::FileForSql(const std::string& path, const std::function<void()>& on_wait)
    : path_(as_plain_path(path)) {
  naming_file(path, [&] {
    database_ = open_after_upgrade(path, on_wait);
    if (!database_) return;
    // For the files that the user's SQL makes, as with VACUUM INTO.
    umask(umask(ACCESSPERMS) | withheld_permissions(getegid()));
    if (!needs_upgrade(*database_, path)) return database_->execute("COMMIT");
    path_ = copy_.emplace("an upgraded copy of the database").path();
    upgraded_copy(*database_, path, path_);
    database_ = connect(path_, SQLITE_OPEN_READONLY, {});
  });
}

std::unique_ptr<Database> open_warehouse(const std::string& path,
                                         const std::function<void()>& on_wait) {
  std::unique_ptr<Database> database = open_warehouse_if_any(path, on_wait);
  if (!database) fail_without_warehouse(path);
  return database;
}

std::unique_ptr<Database> open_warehouse_untouched(const std::string& path,
                                                   std::function<void()> on_wait) {
  if (!warehouse_exists(path)) throw Error("there is no database at {}", path);
  const bool may_wait = on_wait != nullptr;
  return naming_file(path, [&]() -> std::unique_ptr<Database> {
    // Only a connection that may write removes the files that reading makes in WAL mode. It would
    // also play back a journal, so it is used only where there is none.
    const bool is_at_rest = !has_journal(path) && !has_journal(path, "-wal");
    auto database =
        connect(as_plain_path(path), is_at_rest ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY,
                std::move(on_wait));
    database->execute("PRAGMA query_only = 1");
    // Unequal waits keep two processes that block each other from giving up together again.
    if (!may_wait) database->connection().setBusyTimeout(100 + getpid() % 16 * 25);
    int version = 0;
    try {
      database->execute("BEGIN");
      version = stored_version(*database, path);
    } catch (const SQLite::Exception& error) {
      if (may_wait || (error.getErrorCode() & 0xff) != SQLITE_BUSY) throw;
      return nullptr;
    }
    if (version == 0) throw Error("{} holds no runs", path);
    return as_current(std::move(database), path);
  });
}

std::unique_ptr<Database> open_scratch_warehouse() {
  std::unique_ptr<Database> database = connect("", SQLITE_OPEN_READWRITE, {});
  database->execute_script("BEGIN");
  enlarge_cache(*database);
  create_scratch_schema(*database);
  return database;
}

WriteSession::Turn::Turn(std::string path, const std::function<void()>& on_wait, bool may_wait)
    : path_(std::move(path)) {
  refuse_special_file(path_);
  std::function<void()> announce = on_wait;
  if (!may_wait) announce = [this] { throw BusyFile(path_); };
  struct stat held {};
  struct stat named {};
  // The writer before may have removed the file while this one waited for it.
  do {
    is_new_ = stat(path_.c_str(), &named) != 0;
    file_ = Descriptor(open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC,
                            0666 & ~withheld_permissions(group_of_new_file(path_))));
    if (!file_.is_open()) throw Error("cannot write {}: {}", path_, std::strerror(errno));
    lock_first_byte(file_, announce);
    fstat(file_.get(), &held);
  } while (stat(path_.c_str(), &named) != 0 || named.st_ino != held.st_ino);
  refuse_file_over_limit(path_, held.st_size);
  if (held.st_size > 0) {
    note_input(held, path_);
  } else {
    // An empty file that was already there counts as new. SQLite gives the journal the same mode.
    fchmod(file_.get(), held.st_mode & ~withheld_permissions(held.st_gid));
  }
}

std::uint32_t WriteSession::Turn::change_count() const {
  constexpr off_t place_in_header = 24;
  std::uint32_t count = 0;
  return pread(file_.get(), &count, sizeof count, place_in_header) > 0 ? count : 0;
}

WriteSession::Turn::~Turn() {
  if (has_journal(path_)) {
    try {
      Database database(as_plain_path(path_), SQLITE_OPEN_READWRITE);
      database.connection().setBusyTimeout(1000);
      clear_journal(database, path_);
    } catch (const std::exception&) {
      return;  // The next process to open the file will try again.
    }
  }
  struct stat status {};
  if (is_new_ && fstat(file_.get(), &status) == 0 && status.st_size == 0) {
    unlink(real_path(path_).c_str());
  }
}

WriteSession::WriteSession(const std::string& path, IfMissing if_missing,
                           const std::function<void()>& on_wait, Readers readers,
                           std::optional<int> patience_ms) {
  if (if_missing == IfMissing::fail && !warehouse_exists(path)) fail_without_warehouse(path);
  turn_ = std::make_unique<Turn>(path, on_wait, !patience_ms);
  naming_file(path, [&] {
    database_ =
        connect(as_plain_path(path), SQLITE_OPEN_READWRITE, on_wait, write_behind_file_system());
    if (patience_ms) database_->connection().setBusyTimeout(*patience_ms);
    if (database_->value("PRAGMA page_count").integer() > 0) {
      database_->execute(readers == Readers::let_in ? "BEGIN IMMEDIATE" : "BEGIN EXCLUSIVE");
    } else if (if_missing == IfMissing::fail) {
      fail_without_warehouse(path);
    } else {
      // The setting must be a file's first write, and takes the same lock.
      database_->execute_script("BEGIN; PRAGMA auto_vacuum = INCREMENTAL");
    }
    changes_before_ = turn_->change_count();
    enlarge_cache(*database_);
    const int version = stored_version(*database_, path);
    upgrade_schema(*database_, version);
    // Format 1 has no blocks, and those of format 2 may have been dropped as incomplete.
    if (version == 1 || version == 2) cache_all_blocks(*database_);
  });
  writeback_.emplace(turn_->file());
}

// Closing the connection rolls back.
WriteSession::~WriteSession() = default;

void WriteSession::release_free_pages() { database_->execute_script("PRAGMA incremental_vacuum"); }

void WriteSession::commit() {
  fit_views_to_packing(*database_);
  stop_if_asked();
  try {
    database_->execute("COMMIT");
  } catch (const SQLite::Exception& error) {
    // SQLite shortens the file last of all, when the change has been made for good.
    if (error.getExtendedErrorCode() != SQLITE_IOERR_TRUNCATE || has_journal(turn_->path()) ||
        turn_->change_count() == changes_before_)
      throw;
    late_failure_ = error.what();
  }
  warn_if_more_readable(turn_->file(), turn_->path());
}

bool WriterWatch::is_waiting_for(const std::string& path) {
  if (!file_.is_open()) file_ = Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  // SQLite's PENDING and RESERVED locks, which every client takes on its way to writing.
  struct flock writer {};
  writer.l_type = F_RDLCK;
  writer.l_start = pending_lock_byte;
  writer.l_len = 2;
  return fcntl(file_.get(), F_OFD_GETLK, &writer) == 0 && writer.l_type != F_UNLCK;
}

}  // namespace latdb
