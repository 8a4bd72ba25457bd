#pragma once

// Ctrl-C, SIGTERM and SIGHUP end latdb at once, except while it has something to undo.
namespace latdb {

// While one lives, those signals only ask the program to stop. It then unwinds as from an error,
// and main() ends it with the signal.
class OrderlyStop {
 public:
  OrderlyStop();
  ~OrderlyStop();
  OrderlyStop(const OrderlyStop&) = delete;
  OrderlyStop& operator=(const OrderlyStop&) = delete;
};

// While one lives, the first of those signals is only noted, so that work which is worth keeping
// can be finished and stored. A second one asks to stop as above, and so does the first once this
// ends.
class DeferredStop {
 public:
  DeferredStop();
  ~DeferredStop();
  DeferredStop(const DeferredStop&) = delete;
  DeferredStop& operator=(const DeferredStop&) = delete;

 private:
  OrderlyStop orderly_stop_;
};

// That first signal, or 0.
int deferred_signal();

// The signal that asked the program to stop, or 0. Any thread may call these two.
int stop_signal();
// Throws if there is one.
void stop_if_asked();

}  // namespace latdb
