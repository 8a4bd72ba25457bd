#pragma once

#include <optional>

#include "ext/values/field.hpp"

// Which fields of an application's own log say what was asked of it.
namespace latdb {

// For `path`, `req.url`, `httpRequest.requestUrl` and the like, the lower the better.
std::optional<int> rank_as_path(const Field& field);
bool holds_method(const Field& field);
// For `msg`, `message` and `event`.
std::optional<int> rank_as_message(const Field& field);

}  // namespace latdb
