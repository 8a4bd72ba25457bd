#pragma once

#include <sys/types.h>

#include <filesystem>
#include <functional>

#include "src/system/descriptor.hpp"

namespace latdb {

// Even where a build has left read-only folders in it. What cannot be removed stays.
void remove_folder(const std::filesystem::path& folder);

// A process that cleans up when this object ends, or latdb does, even by SIGKILL. It then ends
// every process that `work` has started, even one that has left the group or lost its parent, and
// removes `folder`.
//
// The keeper has a session of its own, so that killing latdb's process group spares it. `work` runs
// in its child, which stays in that group, with all signals blocked. No other thread may be running
// when this is made.
class Keeper {
 public:
  // `work` gets the other end of channel(), and should return when that is closed.
  Keeper(const std::function<void(const Descriptor&)>& work, const std::filesystem::path& folder);
  // Waits until it has cleaned up.
  ~Keeper();
  Keeper(const Keeper&) = delete;
  Keeper& operator=(const Keeper&) = delete;

  const Descriptor& channel() const { return channel_; }

 private:
  Descriptor channel_;
  Descriptor lifeline_;  // The keeper waits for this to be closed.
  pid_t process_ = 0;
};

}  // namespace latdb
