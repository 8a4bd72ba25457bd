#include "src/race/contestants.hpp"

#include <fcntl.h>

#include <algorithm>
#include <cstring>
#include <fstream>

#include "ext/base/error.hpp"
#include "ext/base/text.hpp"

namespace latdb {
namespace {

constexpr std::string_view out_mark = "{out}";

// A plain path is left bare, so that it also works within the user's own quotes.
std::string with_out(std::string_view command, const std::string& path) {
  std::string text;
  for (std::size_t at = 0; (at = command.find(out_mark)) != std::string_view::npos;) {
    text += command.substr(0, at);
    text += text.ends_with('$') ? std::string(out_mark) : as_shell_word(path);
    command.remove_prefix(at + out_mark.size());
  }
  return text.append(command);
}

// A new file, so that nothing left running by an earlier round can write into it. The folder keeps
// it private, and a mode that did so would pass to the database and the page.
Descriptor create_anew(const std::string& path) {
  std::filesystem::remove_all(path);
  Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (!file.is_open()) throw Error("cannot create {}: {}", path, std::strerror(errno));
  return file;
}

// Each line is indented, and begins with its line break.
std::string last_lines(const std::string& path) {
  constexpr std::streamoff most_bytes = 8192;
  constexpr std::size_t most_lines = 40;
  std::ifstream file(path, std::ios::ate);
  const std::streamoff start = std::max<std::streamoff>(file.tellg() - most_bytes, 0);
  file.seekg(start);
  const std::string text(std::istreambuf_iterator<char>(file), {});
  if (trim(text).empty()) return "";
  const std::vector<std::string_view> lines = split(trim(text), '\n');
  std::string quoted = start > 0 || lines.size() > most_lines ? "\n  ..." : "";
  for (const std::string_view line : std::span(lines).last(std::min(lines.size(), most_lines))) {
    (quoted += "\n  ") += line;
  }
  return quoted;
}

}  // namespace

Contestants::Folder::Folder() {
  std::string name = std::filesystem::absolute(temporary_folder()) / "latdb-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) {
    throw Error("cannot create {}: {}", temporary_file_name("a folder for the commands' output"),
                std::strerror(errno));
  }
  path = name;
}

Contestants::Folder::~Folder() {
  std::error_code stays;
  std::filesystem::remove_all(path, stays);
}

Contestants::Contestants(RaceCommands commands)
    : commands_(std::move(commands)), children_(folder_.path) {}

void Contestants::run_round(std::int64_t round, bool is_warmup) {
  const std::size_t first = round % 2 == 1 ? 0 : 1;
  run_side(first, round, is_warmup);
  run_side(1 - first, round, is_warmup);
}

std::string Contestants::last_words(std::size_t side) const {
  const std::string lines = last_lines(file(side, "stderr"));
  return lines.empty() ? "" : "; its stderr:" + lines;
}

std::string Contestants::file(std::size_t side, std::string_view kind) const {
  return folder_.path / fmt::format("{}-{}", side_names[side], kind);
}

void Contestants::run_side(std::size_t side, std::int64_t round, bool is_warmup) {
  const std::string place = fmt::format("{}round {}", is_warmup ? "warm-up " : "", round);
  const auto run = [&](const std::string& text, const std::string& who, const std::string& out) {
    if (!out.empty()) create_anew(out);
    create_anew(file(side, "stderr"));
    const Ending ending = children_.run({text,
                                         {fmt::format("LATDB_SIDE={}", side_names[side]),
                                          fmt::format("LATDB_ROUND={}", is_warmup ? 0 : round)},
                                         out.empty() ? "/dev/null" : out,
                                         file(side, "stderr"),
                                         commands_.timeout_s});
    if (ending.failure.empty()) return ending.wall_ns;
    std::string words = last_words(side);
    // Test runners tell of their failures on stdout.
    if (const std::string lines = last_lines(out); words.empty() && !lines.empty())
      words = "; its stderr is empty, and its stdout:" + lines;
    throw Error("{}: {} {}{}", place, who, ending.failure, words);
  };

  if (!commands_.prepare.empty()) {
    run(commands_.prepare, fmt::format("--prepare for {}", side_names[side]), file(side, "stdout"));
  }
  const std::string command = with_out(commands_.commands[side], result(side));
  const std::string who = fmt::format("the {} command", side_names[side]);
  const bool writes_file = command != commands_.commands[side];
  std::filesystem::remove_all(result(side));
  const std::int64_t wall_ns = run(command, who,
                                   commands_.time ? ""
                                   : writes_file  ? file(side, "stdout")
                                                  : result(side));
  if (commands_.time) {
    create_anew(result(side)).write_fully(fmt::format("{} ns\n", wall_ns), result(side));
  } else if (std::error_code unknown;
             !is_warmup && (!std::filesystem::exists(result(side)) ||
                            std::filesystem::is_empty(result(side), unknown))) {
    throw Error("{}: {} {}{}", place, who,
                writes_file ? "wrote nothing to {out}"
                            : "printed nothing; --time would take its wall time as the sample",
                last_words(side));
  }
}

}  // namespace latdb
