#pragma once

#include <thread>

#include "src/system/descriptor.hpp"

namespace latdb {

// While this lives, another thread flushes `file` to the disk every so often. The commit still
// waits until all of it is there, but finds little left to wait for.
class EarlyWriteback {
 public:
  explicit EarlyWriteback(const Descriptor& file);

 private:
  std::jthread thread_;
};

}  // namespace latdb
