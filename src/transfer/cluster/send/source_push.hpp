#pragma once

#include "src/store/admission/admission.hpp"
#include "src/transfer/cluster/send/sender.hpp"

namespace latdb::cluster {

// A Shortcut: finds the new samples of `local` by the anchors that the last push left in `earlier`.
bool find_new_samples(Cluster& cluster, const PushedSource& earlier, StoredSource& local,
                      const StateComparison& states, Admission& admission);

// Sends a local source as `commit`: all of it, or else what the `admission` adds to `earlier`.
PushedSource send_source(StoredSource& local, Commit commit, const PushedSource* earlier,
                         const Admission& admission, Cluster& cluster, Sender& sender);

}  // namespace latdb::cluster
