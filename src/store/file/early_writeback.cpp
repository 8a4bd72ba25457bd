#include "src/store/file/early_writeback.hpp"

#include <unistd.h>

#include <chrono>
#include <condition_variable>
#include <csignal>
#include <mutex>

namespace latdb {

EarlyWriteback::EarlyWriteback(const Descriptor& file)
    : thread_([descriptor = file.get()](const std::stop_token& stop) {
        // A stop signal has to reach the thread that may be waiting for a lock.
        sigset_t all;
        sigfillset(&all);
        pthread_sigmask(SIG_BLOCK, &all, nullptr);

        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any pause;
        while (!pause.wait_for(lock, stop, std::chrono::milliseconds(100),
                               [&] { return stop.stop_requested(); })) {
          // A failure is also reported to SQLite, which has opened the file for itself.
          fdatasync(descriptor);
        }
      }) {}

}  // namespace latdb
