#pragma once

#include <atomic>
#include <thread>

namespace latdb::testing {

// Passes connections on to a port of loopback, but hangs up in the place of one answer. The server
// has done what that request asked.
class LossyRelay {
 public:
  explicit LossyRelay(int target_port);
  ~LossyRelay();

  int port() const { return port_; }
  // Counted from now, and from 1.
  void lose_answer(int number) { answers_left_ = number; }
  bool has_lost_it() const { return answers_left_ <= 0; }

 private:
  void accept_all(int target_port);
  void relay(int client, int server);

  int listener_;
  int port_ = 0;
  std::atomic<int> answers_left_ = 0;
  std::thread acceptor_;
};

}  // namespace latdb::testing
