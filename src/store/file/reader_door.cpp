#include "src/store/file/reader_door.hpp"

#include <fcntl.h>
#include <sqlite3.h>

#include <algorithm>
#include <utility>

namespace latdb {
namespace {

struct flock lock_of_byte(off_t byte, short type) {
  struct flock lock {};
  lock.l_type = type;
  lock.l_start = byte;
  lock.l_len = 1;
  return lock;
}

}  // namespace

bool ReaderDoor::tend(sqlite3* connection, int attempts) {
  constexpr Clock::duration brief_spell = std::chrono::milliseconds(20);
  constexpr Clock::duration time_open = std::chrono::seconds(1);
  if (attempts == 0) wait_ = {};
  int held = SQLITE_LOCK_NONE;
  sqlite3_file_control(connection, "main", SQLITE_FCNTL_LOCKSTATE, &held);
  if (held != SQLITE_LOCK_PENDING) return false;
  if (!file_.is_open())
    file_ = Descriptor(open(sqlite3_db_filename(connection, "main"), O_RDWR | O_CLOEXEC));

  const Clock::time_point now = Clock::now();
  if (now >= wait_.shuts_at) {
    const pid_t before = std::exchange(wait_.reader, reader_in_the_way());
    const bool is_another = wait_.reader != before;
    if (is_another) wait_.longest_spell = std::max(brief_spell, 2 * wait_.longest_spell);
    wait_.opens_at = now + (is_another ? wait_.longest_spell : brief_spell);
    wait_.shuts_at = wait_.opens_at + time_open;
  }
  // Such locks belong to the process, so this changes the one that SQLite took. If a reader is just
  // passing the door, it stays open until the next attempt.
  const bool is_shut = now < wait_.opens_at;
  const struct flock door = lock_of_byte(pending_lock_byte, is_shut ? F_WRLCK : F_UNLCK);
  fcntl(file_.get(), F_SETLK, &door);
  return is_shut;
}

// Linux names the one that has been reading longest.
pid_t ReaderDoor::reader_in_the_way() const {
  struct flock reader = lock_of_byte(first_shared_lock_byte, F_WRLCK);
  fcntl(file_.get(), F_GETLK, &reader);
  return reader.l_pid;
}

}  // namespace latdb
