#pragma once

#include <algorithm>
#include <deque>
#include <functional>
#include <future>
#include <thread>
#include <utility>
#include <vector>

namespace latdb {

// How many threads share a job. Each holds memory, so there are at most eight. Only tests set it.
inline std::size_t& thread_count() {
  static std::size_t count = std::clamp(std::thread::hardware_concurrency(), 1U, 8U);
  return count;
}

// Runs tasks on other threads, a bounded number at a time, and hands their results to `use` on this
// one, in the order of the tasks. A task's exception comes out of add() or finish().
template <typename Result>
class Workers {
 public:
  using Task = std::function<Result()>;

  explicit Workers(std::function<void(Result&)> use) : use_(std::move(use)) {}

  // Light tasks share a thread, and a few light ones need none.
  void add(Task task, std::size_t samples) {
    waiting_.push_back(std::move(task));
    // Even the least task holds some memory until its result is used.
    if ((waiting_samples_ += samples + 200) < worth_a_thread_) return;
    worth_a_thread_ = std::min<std::size_t>(worth_a_thread_ * 2, 200'000);
    start(std::launch::async);
    if (running_.size() > thread_count() + 2) use_oldest();
  }

  void finish() {
    start(std::launch::deferred);
    running_.back().wait();  // Runs the last here, beside the others.
    while (!running_.empty()) use_oldest();
  }

 private:
  void start(std::launch policy) {
    waiting_samples_ = 0;
    running_.push_back(std::async(policy, [tasks = std::exchange(waiting_, {})]() mutable {
      std::vector<Result> results;
      results.reserve(tasks.size());
      for (Task& task : tasks) results.push_back(std::exchange(task, {})());
      return results;
    }));
  }

  void use_oldest() {
    std::vector<Result> results = running_.front().get();
    running_.pop_front();
    for (Result& result : results) use_(result);
  }

  std::function<void(Result&)> use_;
  std::vector<Task> waiting_;
  std::size_t waiting_samples_ = 0;
  std::size_t worth_a_thread_ = 30'000;  // Low at first, so that a short job is shared too.
  std::deque<std::future<std::vector<Result>>> running_;
};

}  // namespace latdb
