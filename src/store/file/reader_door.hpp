#pragma once

#include <sys/types.h>

#include <chrono>

#include "src/system/descriptor.hpp"

struct sqlite3;

namespace latdb {

// Lets new readers in while a writer waits for earlier ones to finish.
//
// SQLite's PENDING lock is a door that keeps new readers out, so that the writer gets its turn, and
// behind one long read they would all wait. This shuts it only for a spell each second. It protects
// no data: the RESERVED lock, which stays, keeps out other writers and marks the journal as in use,
// and no page is written until the writer has the lock that readers share.
//
// A spell is brief while the same process is in the way. Each time that another has taken its
// place, the spell is twice as long, until it outlasts readers that keep overlapping.
class ReaderDoor {
 public:
  // Call it for each of SQLite's `attempts` at a lock, which count from 0. Returns whether the door
  // is now keeping readers out.
  bool tend(sqlite3* connection, int attempts);

 private:
  using Clock = std::chrono::steady_clock;

  pid_t reader_in_the_way() const;

  // Closing any descriptor of the file drops SQLite's locks, so this must outlive the connection.
  Descriptor file_;
  struct Wait {
    Clock::time_point opens_at;
    Clock::time_point shuts_at;
    Clock::duration longest_spell{};
    pid_t reader = -1;
  } wait_;
};

// The bytes of a database that SQLite locks. The RESERVED byte follows the first.
constexpr off_t pending_lock_byte = 0x40000000;
constexpr off_t first_shared_lock_byte = pending_lock_byte + 2;

}  // namespace latdb
