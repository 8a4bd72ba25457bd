#include <doctest/doctest.h>

#include "ext/functions/families.hpp"
#include "tests/ext/connection.hpp"
#include "tests/support/sandbox.hpp"

using namespace latdb::testing;

namespace {

struct SqlExample {
  std::string sql;
  std::string result;
};

// The statements in the page's sql blocks, each with the "-->" lines that follow it.
std::vector<SqlExample> function_examples() {
  constexpr std::string_view arrow = "--> ";
  std::vector<SqlExample> examples(1);
  bool is_in_block = false;
  for (const std::string& line : split(read_file(source_path("docs/functions.md")), '\n')) {
    if (line.starts_with("```")) {
      is_in_block = line == "```sql";
    } else if (is_in_block && line.starts_with(arrow)) {
      examples.back().result += line.substr(arrow.size()) + "\n";
    } else if (is_in_block) {
      if (!examples.back().result.empty()) examples.emplace_back();
      examples.back().sql += line + "\n";
    }
  }
  return examples;
}

}  // namespace

TEST_CASE_FIXTURE(Connection, "the examples of docs/functions.md give the results shown") {
  for (const SqlExample& example : function_examples()) {
    CAPTURE(example.sql);
    const bool fails = example.result.starts_with("Error: ");
    CHECK((fails ? "Error: " + error(example.sql) : query(example.sql)) + "\n" == example.result);
  }
}

TEST_CASE("docs/functions.md has an example of every function") {
  using namespace latdb::ext;
  std::string sql;
  for (const SqlExample& example : function_examples()) sql += example.sql;
  for (const Family family :
       {decade_functions(), deviation_functions(), distribution_functions(), histogram_functions(),
        percentile_functions(), summary_functions(), gate_functions(), trend_functions(),
        version_functions(), regression_functions()}) {
    for (const Function& function : family) {
      const std::string call = std::string(function.signature.name()) + "(";
      CHECK_MESSAGE(sql.find(call) != std::string::npos, call);
    }
  }
}

// The expected bytes come from a separate encoder, written from that page. Stored blobs rely on
// them.
TEST_CASE_FIXTURE(Connection, "blobs have the layouts of docs/blobs.md") {
  const auto bytes_of = [&](const std::string& call) {
    return query("SELECT hex(" + call + ") FROM " + range_of(1, 100));
  };
  CHECK(bytes_of("distribution((x * x % 97 - 9) / 4.0)") ==
        "6C6174440100640002010000000000000080AE0300000000000002010000000000000020D439000000000000"
        "01026431C103196007802007002105C0021F03009020581664406008806004025896555555555555021CDD44"
        "0101FFFF014044DDE03ECE4FA6");
  CHECK(bytes_of("distribution(iif(x < 4, (x - 2) / 3.0, 1 << 60))") ==
        "6C617444010164000200000000000000001006000000000000000403000020C7711CC7711C378EE3388EE338"
        "0000000000000000000000000000006102170303ABD5AAD5AAD5AAD57F01ABD5AAD5AAD5AAD57F0000001240"
        "555555555555D53F545555555555D53F00006101808080808080808020808080808080808010000000000300"
        "0760D40B24BAF828AD52");
  CHECK(bytes_of("sample_order(x)") ==
        "6C61744F0164000101000000032C000000000000000003405B00000000000000030080B62D00000000000300"
        "000040DB16000000030000000000A02D00000300000000000040010003000000000000000800010000080000"
        "0000F2CEA42D7AF26F35");
  CHECK(bytes_of("summarize(x % 2, 0.5)") ==
        "6C617453016400000002000000000000E03F000000000000E03F01000000000000E03F00003D50F3C2ACB5FB"
        "56");
  CHECK(bytes_of("log_histogram(x, 0, 6)") ==
        "6C61744701000664000100BA130000000000000100AE29050000000000060101000200040008001000454F72"
        "7095591672DC");
  CHECK(bytes_of("linear_histogram(x / 2.0, 5, 8)") ==
        "6C61744C010A0801000000000000E03F006464000100DD09000000000000020100000000000000806B4A0100"
        "000000000600130014001400140014000113BC9FE89CAC9A37");
}
