#pragma once

#include "src/cli/command.hpp"
#include "src/store/ingest/ingest.hpp"

namespace latdb {

// What `ingest` was asked, with --append or --follow.
struct AppendRequest {
  std::vector<std::string> paths;
  Destination destination;
  ReadOptions options;
  Detail detail = Detail::samples;
  bool follows = false;
};

// If it follows, this returns once there are only pipes and they have ended, or after a signal.
void append_logs(const Session& session, AppendRequest request);

}  // namespace latdb
