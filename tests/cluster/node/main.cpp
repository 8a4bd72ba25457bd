// A ClickHouse server, made of the library that its makers publish for embedding. It takes the
// options of clickhouse-local, and runs until it is killed. `./dev test` compiles it.
#include <string>
#include <vector>

extern "C" void* chdb_query_cmdline(int count, char** arguments);

int main(int count, char** words) {
  std::string query =
      "--query=SYSTEM START LISTEN TCP; SYSTEM START LISTEN HTTP; SELECT sleepEachRow(1) FROM "
      "system.numbers SETTINGS max_block_size = 1, max_threads = 1 FORMAT Null";
  std::vector<char*> arguments(words, words + count);
  arguments.push_back(query.data());
  chdb_query_cmdline(count + 1, arguments.data());
  return 1;
}
