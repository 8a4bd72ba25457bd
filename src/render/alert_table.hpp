#pragma once

#include <functional>
#include <set>
#include <span>

#include "src/render/row_writer.hpp"

namespace latdb {

// What the history method says of the latest run of each series.
class Alerts {
 public:
  // `tags_of` gives a run's tags as people read them.
  explicit Alerts(std::function<std::string(const std::string& run)> tags_of)
      : tags_of_(std::move(tags_of)) {}

  // `history` is all the rows of latency_trend for one series, by position.
  void add(std::span<const Row> history);

  // For the two formats for people. Unless `is_asked`, nothing is said if there is no alert.
  void write(Output& out, OutputFormat format, bool is_asked) const;
  // "get, put are slower since run 'night-7' (commit=3f2a)"; empty if there is no alert.
  std::string reason() const;
  // Why the gate could judge no series; empty if it judged some.
  std::string gap() const;

 private:
  struct Latest {
    Row row;
    Row first_at_new_level;  // The same, unless there is an alert.
  };

  std::vector<const Latest*> current() const;
  std::vector<const Latest*> alerting() const;

  std::function<std::string(const std::string&)> tags_of_;
  std::vector<Latest> latest_;
  std::set<std::string> followed_runs_;  // Those after which one of their series ran again.
};

}  // namespace latdb
