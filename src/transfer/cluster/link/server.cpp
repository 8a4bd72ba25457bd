#include "src/transfer/cluster/link/server.hpp"

#include <re2/re2.h>

#include <cstdlib>
#include <future>
#include <random>
#include <thread>

#include "ext/base/text.hpp"
#include "ext/slice/selection.hpp"
#include "src/read/input/spool.hpp"

namespace latdb::cluster {
namespace {

constexpr int most_tries = 3;

// Every version of ClickHouse knows these, and a user's profile must not loosen them.
constexpr std::string_view pinned_settings =
    // An error after the first rows must change the status, and an insert must reach its shards.
    "wait_end_of_query=1&insert_distributed_sync=1"
    // Each of these could else give a part of the answer as the whole.
    "&skip_unavailable_shards=0&fallback_to_stale_replicas_for_distributed_queries=0"
    "&read_overflow_mode=throw&group_by_overflow_mode=throw&sort_overflow_mode=throw"
    "&result_overflow_mode=throw&timeout_overflow_mode=throw&set_overflow_mode=throw"
    "&distinct_overflow_mode=throw&distributed_group_by_no_merge=0"
    "&send_progress_in_http_headers=0"
    // Counts are checked by a second query, which should go to the same replicas.
    "&load_balancing=in_order"
    "&connect_timeout_with_failover_ms=2000&max_query_size=16000000&max_ast_elements=2000000"
    "&max_expanded_ast_elements=2000000";

std::string environment_or(const char* name, const char* otherwise) {
  const char* const value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : otherwise;
}

// A request waits for half of the timeout, and the probe after it for the rest.
double patience_from_environment() {
  const std::string text = environment_or("LATDB_TIMEOUT", "20s");
  const std::optional<double> timeout_s = parse_span(text);
  if (!timeout_s || *timeout_s <= 0)
    throw Error("LATDB_TIMEOUT takes a time such as 20s, not {}", in_quotes(text));
  return *timeout_s / 2;
}

// The network between shards, a busy server, or two clients making one table.
bool may_pass(int code) {
  constexpr std::array codes{3, 32, 33, 57, 82, 202, 209, 210, 252, 279, 502, 503, 504};
  return std::ranges::count(codes, code) > 0;
}

bool is_wrong_login(long status, int code) {
  return status == 401 || (code >= 192 && code <= 195) || code == 516;
}

}  // namespace

// Held whole, so that a request which fails part-way can be tried again.
class Server::Answer {
 public:
  void add(std::string_view bytes) {
    if (!bytes.empty()) chunks_.emplace_back(spool_.add(bytes), bytes.size());
  }
  std::string_view next_chunk() {
    if (next_ == chunks_.size()) return {};
    const auto [place, size] = chunks_[next_++];
    return spool_.read(place, size, buffer_);
  }

 private:
  Spool spool_{"the cluster's answer"};
  std::vector<std::pair<std::uint64_t, std::size_t>> chunks_;
  std::size_t next_ = 0;
  std::string buffer_;
};

Server::Server(Address address)
    : address_(std::move(address)),
      credentials_{environment_or("CLICKHOUSE_USER", "default"),
                   environment_or("CLICKHOUSE_PASSWORD", "")},
      patience_s_(patience_from_environment()),
      http_(credentials_) {}

void Server::set_cluster(std::vector<Address> nodes, std::string probe) {
  nodes_ = std::move(nodes);
  probe_ = std::move(probe);
}

void Server::select(const std::string& sql, const std::function<void(RowDecoder&)>& use) {
  Answer answer = request(http_, sql + " FORMAT RowBinary", {}, most_tries);
  for (RowDecoder rows([&] { return answer.next_chunk(); }); rows.has_more();) use(rows);
}

void Server::execute(const std::string& sql) { request(http_, sql, {}, most_tries); }

void Server::insert(const std::string& target, std::string_view rows, Copies copies) const {
  if (rows.empty()) return;
  Http fresh(credentials_);  // libcurl itself repeats a request on a connection that it kept.
  request(fresh, fmt::format("INSERT INTO {} FORMAT RowBinary", target), rows,
          copies == Copies::harmless ? most_tries : 1);
}

Server::Answer Server::request(Http& http, const std::string& sql,
                               std::optional<std::string_view> rows, int tries) const {
  for (int attempt = 1;; ++attempt) {
    try {
      return request_once(http, sql, rows);
    } catch (const HttpFailure& failure) {
      if (failure.kind == HttpFailure::Kind::certificate) {
        throw Error("{}: its certificate is not trusted: {}; SSL_CERT_FILE names those to trust",
                    address_.url(), failure.what());
      }
      const bool is_silence = failure.kind == HttpFailure::Kind::silence;
      const std::string silent = is_silence || attempt == tries ? silent_nodes() : "";
      if (attempt == tries || !silent.empty()) {
        throw Error("{}: {}{}{}", address_.url(), failure.what(), silent,
                    is_silence ? "; LATDB_TIMEOUT sets how long to wait" : "");
      }
    } catch (const Refusal& refused) {
      if (!may_pass(refused.code)) throw;
      if (attempt == tries) {
        const std::string silent = silent_nodes();
        if (silent.empty()) throw;
        throw Refusal(refused.code, fmt::format("{}: the cluster failed with code {}{}",
                                                address_.url(), refused.code, silent));
      }
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(200 * attempt * attempt));
  }
}

Server::Answer Server::request_once(Http& http, const std::string& sql,
                                    std::optional<std::string_view> rows) const {
  const std::string query_id = fmt::format("latdb-{:x}", random_id());
  std::string url =
      fmt::format("{}?{}&query_id={}", address_.http_url(), pinned_settings, query_id);
  if (rows) url += "&query=" + http.escaped(sql);
  Answer answer;
  const long status =
      http.post({url, rows.value_or(sql), patience_s_, [&] { return is_running(query_id); }},
                [&](std::string_view bytes) { answer.add(bytes); });
  if (status != 200) throw refusal(status, std::string(answer.next_chunk()));
  return answer;
}

bool Server::is_running(const std::string& query_id) const {
  const std::string sql =
      fmt::format("SELECT count() FROM system.processes WHERE query_id = {}{}", literal(query_id),
                  probe_.empty() ? "" : fmt::format(" AND ({}) > 0", probe_));
  std::string count;
  try {
    Http(credentials_)
        .post({fmt::format("{}?{}", address_.http_url(), pinned_settings), sql, patience_s_},
              [&](std::string_view bytes) { count += bytes; });
  } catch (const HttpFailure&) {
    return false;
  }
  return count == "1\n";
}

// The end of a message. ClickHouse does not say which shard it is waiting for.
std::string Server::silent_nodes() const {
  const auto is_silent = [this](const Address& node) {
    try {
      Http({}).post({node.http_url() + "ping", {}, std::min(patience_s_, 2.0)}, [](auto) {});
      return false;
    } catch (const HttpFailure& failure) {
      return failure.kind != HttpFailure::Kind::certificate;
    }
  };
  const std::vector<Address>& nodes = nodes_.empty() ? std::vector{address_} : nodes_;
  std::vector<std::future<bool>> asked;
  asked.reserve(nodes.size());
  for (const Address& node : nodes)
    asked.push_back(std::async(std::launch::async, is_silent, node));
  std::vector<std::string> silent;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (asked[i].get()) silent.push_back(nodes[i].node);
  }
  if (silent.empty()) return {};
  return fmt::format("; no answer comes from the node{} {}", silent.size() > 1 ? "s" : "",
                     listed(silent));
}

Refusal Server::refusal(long status, std::string text) const {
  int code = static_cast<int>(status);
  RE2::PartialMatch(text, R"(Code: (\d{1,4}))", &code);
  if (is_wrong_login(status, code)) {
    return {code, fmt::format("{}: the user or the password is wrong; set CLICKHOUSE_USER and "
                              "CLICKHOUSE_PASSWORD",
                              address_.url())};
  }
  for (const std::string& secret : {credentials_.password, credentials_.user}) {
    if (!secret.empty() && secret != "default")
      RE2::GlobalReplace(&text, RE2::QuoteMeta(secret), "***");
  }
  RE2::GlobalReplace(&text, R"((?s)Stack trace.*|, e\.what\(\) = [\w: ]+|(DB|Poco)::\w+: )", "");
  RE2::GlobalReplace(&text, R"([\x00-\x20]+)", " ");
  constexpr std::size_t most_bytes = 300;
  if (text.size() > most_bytes) text.replace(text.rfind(' ', most_bytes) + 1, text.size(), "...");
  return {code, fmt::format("{}: the server answered {}: {}", address_.url(), status, trim(text))};
}

std::string literal(std::string_view text) {
  std::string quoted = "'";
  for (const char c : text) {
    if (is_letter(c) || is_digit(c)) {
      quoted += c;
    } else {
      quoted += fmt::format("\\x{:02x}", static_cast<unsigned char>(c));
    }
  }
  return quoted + '\'';
}

std::string literal(double value) {
  return fmt::format("reinterpretAsFloat64({})", literal(RowEncoder()(value).bytes));
}

std::uint64_t random_id() {
  std::random_device device;
  return std::uniform_int_distribution<std::uint64_t>(1, INT64_MAX)(device);
}

}  // namespace latdb::cluster
