#pragma once

#include <future>

#include "src/store/file/database.hpp"

namespace latdb {

// Runs statements in their order, on another thread once there are many. Nothing else may use the
// database between add() and finish(). Either may throw what an earlier statement has.
class StatementQueue {
 public:
  explicit StatementQueue(Database& database) : database_(database) {}

  // `sql` must outlive this.
  void add(const std::string& sql, Parameters parameters) {
    constexpr std::size_t many = 3000;
    waiting_.emplace_back(&sql, std::move(parameters));
    if (waiting_.size() == many) start(std::launch::async);
  }

  void finish() {
    start(std::launch::deferred);
    run_.get();
  }

 private:
  void start(std::launch policy) {
    if (run_.valid()) run_.get();
    running_ = std::exchange(waiting_, {});
    run_ = std::async(policy, [this] {
      for (const auto& [sql, parameters] : running_) database_.execute(*sql, parameters);
    });
  }

  Database& database_;
  std::vector<std::pair<const std::string*, Parameters>> waiting_;
  std::vector<std::pair<const std::string*, Parameters>> running_;
  std::future<void> run_;  // Last, so that it is waited for before the rest is destroyed.
};

}  // namespace latdb
