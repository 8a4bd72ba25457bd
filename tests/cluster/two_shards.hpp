#pragma once

#include "tests/support/sandbox.hpp"

namespace latdb::testing {

// A sandbox with a real cluster, on which `latdb remote init` has mostly run. Scripts have:
//
//   $URL, $URL2          the database on node 1 and on node 2
//   front                makes $TLS lead to node 1 by https, and $BALANCED to each node in turn
//   there COMMAND...     latdb on the cluster
//   ask N SQL            ClickHouse's answer on node N
//   signal NAME N        sends it to node N; `stop N` kills it and waits, and `start N` starts it
//   requests FROM TO     a JSON log with those milliseconds, one a second
class TwoShards : public Sandbox {
 public:
  enum class Start : std::uint8_t { set_up, empty };
  explicit TwoShards(Start start = Start::set_up);
  ~TwoShards();

  // These give stdout and stderr together. The first must succeed, and the second exit with 2.
  std::string sh(const std::string& script) const;
  std::string refusal(const std::string& script) const;
  // Checks that `latdb ARGUMENTS` prints the same, and exits alike, on latency.db and the cluster.
  // Returns that.
  std::string check_same(const std::string& arguments) const;
  // The same for rows of samples, whose ids belong to the database that holds them.
  void check_same_but_ids(const std::string& arguments) const {
    check_same(arguments + " --format json | jq -c '.[] | del(.id)'");
  }

  // "HOST:PORT".
  std::string second_node() const {
    return "127.0.0.1:" + split(read("nodes/2/http"), '\n').front();
  }

 private:
  std::string prelude_;
};

}  // namespace latdb::testing
