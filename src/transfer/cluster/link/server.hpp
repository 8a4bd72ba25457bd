#pragma once

#include <fmt/ranges.h>

#include <optional>

#include "src/transfer/cluster/link/address.hpp"
#include "src/transfer/cluster/link/http.hpp"
#include "src/transfer/cluster/link/row_binary.hpp"

namespace latdb::cluster {

// ClickHouse turned a request down.
class Refusal : public Error {
 public:
  Refusal(int with_code, std::string_view message) : Error("{}", message), code(with_code) {}
  bool is_for_lack_of_table() const { return code == 60 || code == 81; }
  bool is_for_lack_of_right() const { return code == 497; }
  bool is_for_unknown_setting() const { return code == 115; }
  int code;
};

// Which replica of each shard answers, while it is up. Without one, the server chooses.
using Replica = std::optional<std::size_t>;

// One node of ClickHouse. Every failure is an Error that names it, and never the password.
class Server {
 public:
  // Throws if the password would travel in the clear, and the address does not allow that.
  explicit Server(Address address);

  const Address& address() const { return address_; }
  // After the first answer: whether it is from 2021 or later.
  bool is_recent() const;

  // Two queries that give 1 when all is well.
  struct Probes {
    std::string all_shards;  // By this a slow request is told from a frozen one.
    std::string own_tables;  // Of any one node.
  };
  void set_cluster(std::vector<Address> nodes, Probes probes);
  // The end of a message, which names the nodes that are silent or were emptied. Often empty.
  std::string faulty_nodes() const;

  // Calls `use` to take each row, once the answer has ended. It may still be only a part of the
  // right one: see protocol/whole_answers.hpp. These are tried again.
  void select(const std::string& sql, const std::function<void(RowDecoder&)>& use,
              Replica replica = {});
  void execute(const std::string& sql);
  template <typename T>
  std::vector<T> select(const std::string& sql, Replica replica = {}) {
    std::vector<T> rows;
    select(
        sql, [&](RowDecoder& row) { row(rows.emplace_back()); }, replica);
    return rows;
  }

  // A failed insert may have stored some rows, so it is repeated only where copies do no harm.
  // `target` is a table and its columns. Another thread may be calling this.
  enum class Copies : std::uint8_t { harmless, harmful };
  void insert(const std::string& target, std::string_view rows, Copies copies,
              std::string_view format = "RowBinary") const;

 private:
  class Answer;
  struct Query {
    std::string sql;
    std::optional<std::string_view> rows{};
    Replica replica{};
  };

  Answer request(Http& http, const Query& query, int tries) const;
  Answer request_once(Http& http, const Query& query) const;
  bool drop_unknown_setting(const Refusal& refusal) const;
  // The start of a node's answer to one try, be that an error. Throws HttpFailure.
  std::string glance(const Address& node, const std::string& sql, double patience_s,
                     const std::string& query_id = {}) const;
  bool is_running(const std::string& query_id) const;
  Refusal refusal(long status, std::string text) const;

  Address address_;
  Credentials credentials_;
  double patience_s_;
  Http http_;
  mutable std::vector<std::string_view> settings_;  // Changes only in the first request.
  std::vector<Address> nodes_;
  Probes probes_;
};

constexpr std::string_view advice_for_empty_shard =
    "restore it from a backup or its twin, or else run latdb remote init again and push again";

// `text` as a string of ClickHouse's SQL.
std::string literal(std::string_view text);
// The very same double, which its digits would not always give.
std::string literal(double value);
// "(1, 2)", for IN. There must be some.
template <typename Range>
std::string listed_in_sql(const Range& items) {
  return fmt::format("({})", fmt::join(items, ", "));
}

// Not zero, and far from the end of its range.
std::uint64_t random_id();

}  // namespace latdb::cluster
