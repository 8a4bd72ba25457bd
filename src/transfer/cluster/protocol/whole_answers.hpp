#pragma once

// A replica may lag, and a profile on any node may cut a result short, with no error. So each row
// of an answer begins with the number of the table's rows that it stands for, and the answer is
// used only if those add up.

#include "src/transfer/cluster/protocol/cluster.hpp"

namespace latdb::cluster {

// Calls `attempt` until it returns true: for each replica, and often enough to get past a balancer.
bool on_some_replica(const Cluster& cluster, const std::function<bool(Replica)>& attempt);

// For a query that covers so many `rows` of the samples of `run`. `take` reads one row of the
// answer and returns its number, and `forget` drops what it has taken.
void select_counted(Cluster& cluster, const std::string& sql, std::int64_t rows,
                    const std::string& run, const std::function<std::int64_t(RowDecoder&)>& take,
                    const std::function<void()>& forget);

// The same where each row has a count and then a T.
template <typename T>
std::vector<T> select_counted(Cluster& cluster, const std::string& sql, std::int64_t rows,
                              const std::string& run) {
  std::vector<T> items;
  const auto take = [&](RowDecoder& row) {
    const auto count = row.next<std::int64_t>();
    row(items.emplace_back());
    return count;
  };
  select_counted(cluster, sql, rows, run, take, [&] { items.clear(); });
  return items;
}

// A question whose size is not known beforehand, so that the same query counts its rows too.
struct ListQuery {
  std::string_view what;  // For a message.
  std::string count;      // Gives the number of rows that it covers.
  std::string items;      // Gives `n`, as above, and `item`.
};

[[noreturn]] void fail_for_partial_answer(const Address& address, std::string_view what);

template <typename T>
std::vector<T> select_list(Server& server, const ListQuery& query, Replica replica = {}) {
  // ClickHouse fixes a table's rows when it first meets its name, so the count must stand first.
  const std::string sql = fmt::format(
      "SELECT toUInt8(ifNull(covered >= total, 0)), items FROM (SELECT ({}) AS total) AS size "
      "CROSS JOIN (SELECT sum(n) AS covered, groupArray(item) AS items FROM ({})) AS list",
      query.count, query.items);
  // Rows that are added after the count do no harm, but some may be deleted.
  for (int attempt = 0; attempt < 3; ++attempt) {
    auto answer = server.select<std::pair<bool, std::vector<T>>>(sql, replica);
    if (!answer.empty() && answer.front().first) return std::move(answer.front().second);
  }
  fail_for_partial_answer(server.address(), query.what);
}

// A ListQuery's count of one node's own table, which includes rows that are hidden from the user.
std::string count_of_stored_rows(const Server& node, std::string_view table);

}  // namespace latdb::cluster
