#pragma once

#include <sys/stat.h>

#include <functional>
#include <string>

#include "src/system/descriptor.hpp"

// A file that this process makes is no more readable than any that it has read. Only the files' own
// modes and groups count, not their directories. These are for the main thread.
namespace latdb {

// Call it before making a file from this input, which messages call `name`. A pipe or a device
// counts for nothing.
void note_input(const struct stat& status, const std::string& name);

// The permissions that a file of `group` must lack, given the inputs so far.
mode_t withheld_permissions(gid_t group);

// For a file that existed before. Warns, once in all, if it is more readable than an input.
void warn_if_more_readable(const Descriptor& file, const std::string& path);
void set_privacy_listener(std::function<void(const std::string& warning)> listener);

}  // namespace latdb
