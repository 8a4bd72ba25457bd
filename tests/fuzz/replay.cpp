// Runs a fuzz target on each file in the folders that the arguments name.

#include <filesystem>
#include <fstream>
#include <sstream>

#include "tests/fuzz/fuzzer.hpp"

int main(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) {
    int seeds = 0;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(argv[i])) {
      if (!entry.is_regular_file()) continue;
      std::fprintf(stderr, "%s\n", entry.path().c_str());
      std::ostringstream content;
      content << std::ifstream(entry.path(), std::ios::binary).rdbuf();
      fuzz(content.str());
      ++seeds;
    }
    expect(seeds > 0, "the folder has seeds");
  }
}
