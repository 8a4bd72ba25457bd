#include "src/store/file/warehouse.hpp"

#include <doctest/doctest.h>

#include <chrono>
#include <future>

#include "tests/support/sandbox.hpp"

namespace latdb {
namespace {

// Two merges into each other would otherwise wait for ever.
TEST_CASE("opening an input without leave to wait gives up while a writer holds it") {
  const testing::Sandbox sandbox;
  sandbox.ok("seq 3 | latdb ingest - --unit us");
  const std::string path = sandbox.path("latency.db");
  std::future<std::unique_ptr<Database>> opening;  // Waited for after the writer has gone.
  const WriteSession writer(path, WriteSession::IfMissing::fail, {},
                            WriteSession::Readers::shut_out);
  opening = std::async(std::launch::async, [&] { return open_warehouse_untouched(path, nullptr); });
  REQUIRE(opening.wait_for(std::chrono::minutes(1)) == std::future_status::ready);
  CHECK_FALSE(static_cast<bool>(opening.get()));
}

}  // namespace
}  // namespace latdb
