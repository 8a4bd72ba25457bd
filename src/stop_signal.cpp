#include "src/stop_signal.hpp"

#include <atomic>
#include <csignal>

#include "src/error.hpp"

namespace latdb {
namespace {

std::atomic<int> received_signal = 0;
int orderly_stops = 0;

void note_signal(int signal) { received_signal = signal; }

// A signal that was ignored from the start, as under nohup, stays so. Without SA_RESTART, a signal
// also ends a wait for a lock.
void handle_stop_signals(void (*handler)(int)) {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action {};
    if (sigaction(signal, nullptr, &action) != 0 || action.sa_handler == SIG_IGN) continue;
    action = {};
    action.sa_handler = handler;
    sigaction(signal, &action, nullptr);
  }
}

}  // namespace

OrderlyStop::OrderlyStop() {
  if (orderly_stops++ == 0) handle_stop_signals(note_signal);
}

OrderlyStop::~OrderlyStop() {
  if (--orderly_stops == 0 && stop_signal() == 0) handle_stop_signals(SIG_DFL);
}

int stop_signal() { return received_signal; }

void stop_if_asked() {
  if (stop_signal() != 0) throw Error("interrupted");
}

}  // namespace latdb
