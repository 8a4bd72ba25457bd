#include "bench/compare/process.hpp"

#include <fcntl.h>
#include <malloc.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "ext/base/error.hpp"
#include "ext/base/text.hpp"

namespace latdb::bench {
namespace {

std::string content_of(const char* path) {
  std::ostringstream content;
  content << std::ifstream(path).rdbuf();
  return content.str();
}

}  // namespace

Execution execute(const Words& command) {
  Words words = command;
  std::vector<char*> argv;
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  // Some file systems flush a file that is truncated and written again, which would be timed.
  for (const auto& [descriptor, name] :
       {std::pair{STDOUT_FILENO, "stdout"}, {STDERR_FILENO, "stderr"}}) {
    unlink(name);
    posix_spawn_file_actions_addopen(&files, descriptor, name, O_WRONLY | O_CREAT, 0644);
  }

  // A child's peak memory starts from its parent's, so that is brought down first.
  malloc_trim(0);
  std::ofstream("/proc/self/clear_refs") << "5";

  const auto start = std::chrono::steady_clock::now();
  pid_t child = 0;
  int status = posix_spawn(&child, argv.front(), &files, nullptr, argv.data(), environ);
  rusage usage{};
  if (status == 0) wait4(child, &status, 0, &usage);
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  posix_spawn_file_actions_destroy(&files);
  if (status != 0) throw Error("{} failed: {}", join(command, " "), content_of("stderr"));
  return {elapsed.count(), static_cast<double>(usage.ru_maxrss) * 1024 / 1e6, content_of("stdout")};
}

std::optional<std::string> find_program(const char* variable, const std::string& name) {
  if (const char* const named = std::getenv(variable)) return std::filesystem::absolute(named);
  const char* const path = std::getenv("PATH");
  for (const std::string_view folder : split(path != nullptr ? path : "", ':')) {
    const std::string candidate = fmt::format("{}/{}", folder, name);
    if (access(candidate.c_str(), X_OK) == 0) return std::filesystem::absolute(candidate);
  }
  return std::nullopt;
}

}  // namespace latdb::bench
