#pragma once

#include "src/cli/workspace.hpp"

namespace latdb {

// A Workspace whose runs all have a profile. With no `arguments`, takes the latest that do.
Workspace profile_workspace(const Session& session, std::vector<std::string> arguments,
                            std::size_t count, const ReadOptions& options);

}  // namespace latdb
