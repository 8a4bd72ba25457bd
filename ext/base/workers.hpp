#pragma once

#include <unistd.h>

#include <algorithm>
#include <deque>
#include <functional>
#include <future>
#include <thread>
#include <utility>
#include <vector>

namespace latdb {

// Runs tasks on other threads, a bounded number at a time, and hands their results to `use` on this
// one, in the order of the tasks. A task's exception comes out of add() or finish().
template <typename Result>
class Workers {
 public:
  using Task = std::function<Result()>;

  // Where cores are few, `background` work leaves them to the threads that feed it.
  enum class Priority : std::uint8_t { normal, background };

  explicit Workers(std::function<void(Result&)> use, Priority priority = Priority::normal)
      : use_(std::move(use)), priority_(priority) {}

  // Light tasks share a thread, and a few light ones need none.
  void add(Task task, std::size_t samples) {
    batch_.push_back(std::move(task));
    if ((batch_samples_ += samples + 20) < worth_a_thread_) return;
    worth_a_thread_ = std::min<std::size_t>(worth_a_thread_ * 2, 200'000);
    start(std::launch::async);
    if (running_.size() > threads() + 2) use_oldest();
  }

  void finish() {
    start(std::launch::deferred);
    running_.back().wait();  // Runs the last here, beside the others.
    while (!running_.empty()) use_oldest();
  }

 private:
  // Each holds memory.
  static std::size_t threads() {
    static const unsigned count = std::clamp(std::thread::hardware_concurrency(), 1U, 8U);
    return count;
  }

  void start(std::launch policy) {
    batch_samples_ = 0;
    const bool yields = priority_ == Priority::background && policy == std::launch::async;
    running_.push_back(std::async(policy, [yields, tasks = std::exchange(batch_, {})]() mutable {
      if (yields) std::ignore = nice(10);  // On Linux this applies to the thread alone.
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
  Priority priority_;
  std::vector<Task> batch_;
  std::size_t batch_samples_ = 0;
  std::size_t worth_a_thread_ = 30'000;  // Low at first, so that a short job is shared too.
  std::deque<std::future<std::vector<Result>>> running_;
};

}  // namespace latdb
