#pragma once

#include <thread>

#include "src/descriptor.hpp"

namespace latdb {

// While this lives, the system is asked every so often to start writing `file` to the disk. The
// commit still waits until all of it is there, but finds little left to wait for.
class EarlyWriteback {
 public:
  explicit EarlyWriteback(const Descriptor& file);

 private:
  std::jthread thread_;
};

}  // namespace latdb
