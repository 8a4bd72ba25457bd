#include "src/system/privacy.hpp"

#include <fmt/format.h>

#include <map>
#include <utility>

#include "ext/base/text.hpp"

namespace latdb {
namespace {

constexpr mode_t readable_by_all = S_IRGRP | S_IROTH;

// Who but its owner may read a file: its group, and its bits of `readable_by_all`.
using Audience = std::pair<gid_t, mode_t>;

std::map<Audience, std::string> private_inputs;  // The name of the first of each kind.
std::function<void(const std::string&)> privacy_listener;

mode_t withheld_for(Audience input, gid_t group) {
  // Another group may have any members, and leave anyone among the others.
  const mode_t allowed = input.first == group ? input.second : 0;
  return ((allowed & S_IRGRP) == 0 ? S_IRWXG : 0U) | ((allowed & S_IROTH) == 0 ? S_IRWXO : 0U);
}

}  // namespace

void note_input(const struct stat& status, const std::string& name) {
  const mode_t readers = status.st_mode & readable_by_all;
  if ((S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)) && readers != readable_by_all)
    private_inputs.try_emplace({status.st_gid, readers}, name);
}

mode_t withheld_permissions(gid_t group) {
  mode_t withheld = 0;
  for (const auto& [audience, name] : private_inputs) withheld |= withheld_for(audience, group);
  return withheld;
}

void warn_if_more_readable(const Descriptor& file, const std::string& path) {
  struct stat status {};
  if (fstat(file.get(), &status) != 0) return;
  for (const auto& [audience, name] : private_inputs) {
    const mode_t surplus = status.st_mode & readable_by_all & withheld_for(audience, status.st_gid);
    if (surplus == 0 || !privacy_listener) continue;
    std::exchange(privacy_listener, nullptr)(fmt::format(
        "warning: {} can be read by users who cannot read {}; chmod {}{}= {} shuts them out", path,
        name, (surplus & S_IRGRP) != 0 ? "g" : "", (surplus & S_IROTH) != 0 ? "o" : "",
        as_shell_word(path)));
  }
}

void set_privacy_listener(std::function<void(const std::string&)> listener) {
  privacy_listener = std::move(listener);
}

}  // namespace latdb
