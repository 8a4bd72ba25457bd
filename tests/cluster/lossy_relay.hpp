#pragma once

#include <atomic>
#include <string>
#include <thread>

namespace latdb::testing {

// Passes connections on to a port of loopback, but hangs up in the place of one answer. The server
// has done what that request asked. It can also hold a request back.
class LossyRelay {
 public:
  explicit LossyRelay(int target_port);
  ~LossyRelay();

  int port() const { return port_; }
  // Counted from now, and from 1.
  void lose_answer(int number) { answers_left_ = number; }
  bool has_lost_it() const { return answers_left_ <= 0; }
  // The next request with that text waits until the shell has run `command`. Call it between
  // requests.
  void run_before(std::string text, std::string command);

 private:
  void accept_all(int target_port);
  void relay(int client, int server);

  int listener_;
  int port_ = 0;
  std::atomic<int> answers_left_ = 0;
  std::string awaited_text_;
  std::string command_;
  std::atomic<bool> is_awaiting_ = false;
  std::thread acceptor_;
};

}  // namespace latdb::testing
