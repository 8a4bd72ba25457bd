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
  int code;
};

// One node of ClickHouse. Every failure is an Error that names it, and never the credentials.
class Server {
 public:
  explicit Server(Address address);

  const Address& address() const { return address_; }
  // From now on, a failure names any of these that does not answer. `probe` is a query that needs
  // every shard, by which a slow request is told from a frozen one.
  void set_cluster(std::vector<Address> nodes, std::string probe);

  // Calls `use` to take each row, once the whole answer is here. These two are tried again.
  void select(const std::string& sql, const std::function<void(RowDecoder&)>& use);
  void execute(const std::string& sql);
  template <typename T>
  std::vector<T> select(const std::string& sql) {
    std::vector<T> rows;
    select(sql, [&](RowDecoder& row) { row(rows.emplace_back()); });
    return rows;
  }

  // A failed insert may have stored some rows, so it is repeated only where copies do no harm.
  // `target` is a table and its columns. Another thread may be calling this.
  enum class Copies : std::uint8_t { harmless, harmful };
  void insert(const std::string& target, std::string_view rows, Copies copies) const;

 private:
  class Answer;

  Answer request(Http& http, const std::string& sql, std::optional<std::string_view> rows,
                 int tries) const;
  Answer request_once(Http& http, const std::string& sql,
                      std::optional<std::string_view> rows) const;
  bool is_running(const std::string& query_id) const;
  std::string silent_nodes() const;
  Refusal refusal(long status, std::string text) const;

  Address address_;
  Credentials credentials_;
  double patience_s_;
  Http http_;
  std::vector<Address> nodes_;
  std::string probe_;
};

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
