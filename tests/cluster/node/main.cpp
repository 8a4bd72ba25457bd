// A ClickHouse server, made of the library that its makers publish for embedding. It takes the
// options of clickhouse-local, and runs until it is killed. `./dev test` compiles it.
#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>
#include <string>
#include <vector>

extern "C" void* chdb_query_cmdline(int count, char** words);

int main(int count, char** words) {
  // Unless it is interactive and has a terminal, the library aborts when a peer resets a
  // connection.
  dup2(posix_openpt(O_RDWR | O_NOCTTY), STDIN_FILENO);
  const std::string listen_forever =
      "SYSTEM START LISTEN TCP; SYSTEM START LISTEN HTTP; SELECT sleepEachRow(1) FROM "
      "system.numbers SETTINGS max_block_size = 1, max_threads = 1 FORMAT Null";
  std::vector<std::string> added{"--interactive", "--progress=off", "--progress-table=off",
                                 "--log-level=warning", "--query=" + listen_forever};
  std::vector<char*> arguments(words, words + count);
  for (std::string& argument : added) arguments.push_back(argument.data());
  chdb_query_cmdline(static_cast<int>(arguments.size()), arguments.data());
  return 1;
}
