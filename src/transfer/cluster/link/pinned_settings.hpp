#pragma once

#include <array>
#include <string_view>

namespace latdb::cluster {

// Sent with each request, so that the user's profile does not apply. They spare a failure: an
// answer is trusted only for its own proof. A server is no longer sent those that it does not know.
constexpr auto pinned_settings = std::to_array<std::string_view>({
    // An error after the first rows must change the status.
    "wait_end_of_query=1",
    "send_progress_in_http_headers=0",
    // An insert must have reached its shards when it is answered.
    "insert_distributed_sync=1",
    "async_insert=0",
    // These would give part of an answer, or an old one.
    "limit=0",
    "offset=0",
    "use_query_cache=0",
    "skip_unavailable_shards=0",
    "optimize_skip_unused_shards=0",
    "fallback_to_stale_replicas_for_distributed_queries=0",
    "distributed_group_by_no_merge=0",
    "empty_result_for_aggregation_by_empty_set=0",
    "distinct_overflow_mode=throw",
    "group_by_overflow_mode=throw",
    "read_overflow_mode=throw",
    "read_overflow_mode_leaf=throw",
    "result_overflow_mode=throw",
    "set_overflow_mode=throw",
    "sort_overflow_mode=throw",
    "timeout_overflow_mode=throw",
    "timeout_overflow_mode_leaf=throw",
    // These would change the meaning of the SQL, or the types of columns.
    "dialect=clickhouse",
    "aggregate_functions_null_for_empty=0",
    "data_type_default_nullable=0",
    // Asking whether a query still runs must not end it.
    "replace_running_query=0",
    "connect_timeout_with_failover_ms=2000",
    "max_query_size=16000000",
    "max_ast_elements=2000000",
    "max_expanded_ast_elements=2000000",
});

}  // namespace latdb::cluster
