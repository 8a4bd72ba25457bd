#include "src/race/keeper.hpp"

#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstring>
#include <fstream>
#include <map>
#include <sstream>
#include <thread>

#include "ext/base/error.hpp"
#include "ext/base/text.hpp"

namespace latdb {
namespace {

// Every process, under its parent.
std::multimap<pid_t, pid_t> process_tree() {
  std::multimap<pid_t, pid_t> tree;
  std::error_code unreadable;
  for (std::filesystem::directory_iterator entry("/proc", unreadable), end; entry != end;
       entry.increment(unreadable)) {
    const std::string name = entry->path().filename();
    std::string status;
    if (!is_digits(name) || !std::getline(std::ifstream(entry->path() / "stat"), status, '\0'))
      continue;
    // "PID (NAME) STATE PARENT ...", where the name may hold anything.
    char state = 0;
    pid_t parent = 0;
    std::istringstream(status.substr(status.rfind(')') + 1)) >> state >> parent;
    tree.emplace(parent, std::stoi(name));
  }
  return tree;
}

std::vector<pid_t> descendants() {
  const std::multimap<pid_t, pid_t> tree = process_tree();
  std::vector<pid_t> found{getpid()};
  for (std::size_t i = 0; i < found.size(); ++i) {
    for (auto [child, end] = tree.equal_range(found[i]); child != end; ++child)
      found.push_back(child->second);
  }
  found.erase(found.begin());
  return found;
}

// They get a moment to clean up. One that belongs to another user cannot be ended at all.
void end_descendants() {
  using namespace std::chrono_literals;
  const auto start = std::chrono::steady_clock::now();
  const auto taken = [&] { return std::chrono::steady_clock::now() - start; };
  for (const pid_t process : descendants()) kill(process, SIGTERM);
  for (std::vector<pid_t> left; taken() < 4s && !(left = descendants()).empty();) {
    if (taken() > 2s) {
      for (const pid_t process : left) kill(process, SIGKILL);
    }
    std::this_thread::sleep_for(5ms);
  }
}

[[noreturn]] void fail_to_start() {
  throw Error("cannot start a process for the commands: {}", std::strerror(errno));
}

// Connects `near` to the descriptor that it returns.
Descriptor far_end_of(Descriptor& near) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) fail_to_start();
  near = Descriptor(ends[0]);
  return Descriptor(ends[1]);
}

// The child ends with `life`, and so never unwinds into what belongs to its parent.
pid_t fork_for(const std::function<void()>& life) {
  const pid_t child = fork();
  if (child < 0) fail_to_start();
  if (child > 0) return child;
  try {
    life();
  } catch (const std::exception&) {
    _exit(1);
  }
  _exit(0);
}

}  // namespace

void remove_folder(const std::filesystem::path& folder) {
  namespace fs = std::filesystem;
  std::error_code stays;
  for (fs::recursive_directory_iterator entry(folder, stays), end; entry != end;
       entry.increment(stays)) {
    if (entry->symlink_status(stays).type() == fs::file_type::directory)
      fs::permissions(*entry, fs::perms::owner_all, fs::perm_options::add, stays);
  }
  fs::remove_all(folder, stays);
}

Keeper::Keeper(const std::function<void(const Descriptor&)>& work,
               const std::filesystem::path& folder) {
  Descriptor channel = far_end_of(channel_);
  const Descriptor lifeline = far_end_of(lifeline_);
  process_ = fork_for([&] {
    channel_ = Descriptor();
    lifeline_ = Descriptor();
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    prctl(PR_SET_NAME, "race-keeper");  // So that `killall latdb` spares it.
    prctl(PR_SET_CHILD_SUBREAPER, 1);   // Orphans become its children, and so can be found.
    std::signal(SIGCHLD, SIG_IGN);      // Those that end need no collecting.
    fork_for([&] {
      std::signal(SIGCHLD, SIG_DFL);
      work(channel);
    });
    setsid();
    channel = Descriptor();

    char never_sent = 0;
    lifeline.read_fully({&never_sent, 1}, "the lifeline");
    end_descendants();
    remove_folder(folder);
  });
}

Keeper::~Keeper() {
  channel_ = Descriptor();
  lifeline_ = Descriptor();
  while (waitpid(process_, nullptr, 0) < 0 && errno == EINTR) continue;
}

}  // namespace latdb
