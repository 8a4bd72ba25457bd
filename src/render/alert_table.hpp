#pragma once

#include <functional>
#include <set>
#include <span>

#include "src/render/gate_conclusion.hpp"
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

  // The headline says how many series alert, and how many have too short a history.
  GateConclusion conclusion() const;
  // The table of alerts, for the two formats for people. Returns whether there are any.
  bool write(Output& out, OutputFormat format) const;
  // The latest run in which accepting its level would end an alert; empty if there is none.
  std::string run_to_accept() const;
  // Empty unless some history is too short to judge.
  std::string remark_on_short_histories() const;

 private:
  struct Latest {
    Row row;
    Row first_at_new_level;  // The same, unless there is an alert.
  };

  std::vector<const Latest*> current() const;
  std::vector<const Latest*> alerting() const;
  std::string alerts_text() const;

  std::function<std::string(const std::string&)> tags_of_;
  std::vector<Latest> latest_;
  std::set<std::string> followed_runs_;  // Those after which one of their series ran again.
};

}  // namespace latdb
