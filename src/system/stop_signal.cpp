#include "src/system/stop_signal.hpp"

#include <atomic>
#include <csignal>
#include <ctime>

#include "ext/base/error.hpp"

namespace latdb {
namespace {

std::atomic<int> received_signal = 0;
int orderly_stops = 0;

std::atomic<bool> is_deferring = false;
std::atomic<int> first_deferred = 0;
std::atomic<std::time_t> deferred_at = 0;

// `timeout` and some CI runners send each signal twice, to the process and to its group, so only a
// later one counts as a second.
void note_signal(int signal) {
  const std::time_t now = std::time(nullptr);
  if (is_deferring && first_deferred == 0) {
    deferred_at = now;
    first_deferred = signal;
  } else if (!is_deferring || now > deferred_at + 1) {
    received_signal = signal;
  }
}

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

DeferredStop::DeferredStop() { is_deferring = true; }

DeferredStop::~DeferredStop() {
  is_deferring = false;
  if (received_signal == 0) received_signal = first_deferred.load();
}

int deferred_signal() { return first_deferred; }

int stop_signal() { return received_signal; }

void stop_if_asked() {
  if (stop_signal() != 0) throw Error("interrupted");
}

}  // namespace latdb
