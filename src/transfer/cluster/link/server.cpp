#include "src/transfer/cluster/link/server.hpp"

#include <re2/re2.h>

#include <cstdlib>
#include <future>
#include <map>
#include <random>
#include <thread>

#include "ext/base/text.hpp"
#include "ext/slice/selection.hpp"
#include "src/read/input/spool.hpp"
#include "src/transfer/cluster/link/pinned_settings.hpp"

namespace latdb::cluster {
namespace {

constexpr int most_tries = 3;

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
  constexpr std::array codes{3, 32, 33, 57, 82, 202, 209, 210, 216, 252, 279, 369, 502, 503, 504};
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
      http_(credentials_),
      settings_(pinned_settings.begin(), pinned_settings.end()) {
  if (credentials_.password.empty() || address_.may_get_password()) return;
  throw Error(
      "{}: the password would travel in the clear; use clickhouse+https://, or allow that with "
      "clickhouse+http://",
      address_.url());
}

bool Server::is_recent() const { return std::ranges::count(settings_, "limit=0") > 0; }

void Server::set_cluster(std::vector<Address> nodes, Probes probes) {
  nodes_ = std::move(nodes);
  probes_ = std::move(probes);
}

void Server::select(const std::string& sql, const std::function<void(RowDecoder&)>& use,
                    Replica replica) {
  Answer answer = request(http_, {sql + " FORMAT RowBinary", {}, replica}, most_tries);
  for (RowDecoder rows([&] { return answer.next_chunk(); }); rows.has_more();) use(rows);
}

void Server::execute(const std::string& sql) { request(http_, {sql}, most_tries); }

void Server::insert(const std::string& target, std::string_view rows, Copies copies,
                    std::string_view format) const {
  if (rows.empty()) return;
  Http fresh(credentials_);  // libcurl itself repeats a request on a connection that it kept.
  request(fresh, {fmt::format("INSERT INTO {} FORMAT {}", target, format), rows},
          copies == Copies::harmless ? most_tries : 1);
}

Server::Answer Server::request(Http& http, const Query& query, int tries) const {
  for (int attempt = 1;; ++attempt) {
    try {
      return request_once(http, query);
    } catch (const HttpFailure& failure) {
      if (failure.kind == HttpFailure::Kind::certificate) {
        throw Error("{}: its certificate is not trusted: {}; SSL_CERT_FILE names those to trust",
                    address_.url(), failure.what());
      }
      const bool is_silence = failure.kind == HttpFailure::Kind::silence;
      const std::string faulty = is_silence || attempt == tries ? faulty_nodes() : "";
      if (attempt == tries || !faulty.empty()) {
        throw Error("{}: {}{}{}", address_.url(), failure.what(), faulty,
                    is_silence ? "; LATDB_TIMEOUT sets how long to wait" : "");
      }
    } catch (const Refusal& refused) {
      if (!query.rows && drop_unknown_setting(refused)) {
        --attempt;
        continue;
      }
      if (!may_pass(refused.code) && (nodes_.empty() || !refused.is_for_lack_of_table())) throw;
      if (attempt == tries) {
        const std::string faulty = faulty_nodes();
        if (faulty.empty()) throw;
        throw Refusal(refused.code, fmt::format("{}: a query failed with ClickHouse's error {}{}",
                                                address_.url(), refused.code, faulty));
      }
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(200 * attempt * attempt));
  }
}

bool Server::drop_unknown_setting(const Refusal& refusal) const {
  std::string name;
  return refusal.is_for_unknown_setting() &&
         RE2::PartialMatch(refusal.what(), R"([Ss]etting '?(\w+))", &name) &&
         std::erase_if(settings_,
                       [&](std::string_view pinned) { return pinned.starts_with(name + '='); }) > 0;
}

Server::Answer Server::request_once(Http& http, const Query& query) const {
  const std::string query_id = fmt::format("latdb-{:x}", random_id());
  std::string url =
      fmt::format("{}?{}&query_id={}", address_.http_url(), fmt::join(settings_, "&"), query_id);
  if (query.rows) url += "&query=" + http.escaped(query.sql);
  if (query.replica) {
    url += fmt::format(
        "&prefer_localhost_replica=0&load_balancing=first_or_random&load_balancing_first_offset={}",
        *query.replica);
  }
  Answer answer;
  const long status = http.post({url, query.rows.value_or(query.sql), address_.is_loopback(),
                                 patience_s_, [&] { return is_running(query_id); }},
                                [&](std::string_view bytes) { answer.add(bytes); });
  if (status != 200) throw refusal(status, std::string(answer.next_chunk()));
  return answer;
}

std::string Server::glance(const Address& node, const std::string& sql, double patience_s,
                           const std::string& query_id) const {
  const std::string url =
      fmt::format("{}?{}&query_id={}", node.http_url(), fmt::join(settings_, "&"), query_id);
  std::string text;
  Http(node.may_get_password() ? credentials_ : Credentials())
      .post({url, sql, node.is_loopback(), patience_s}, [&](std::string_view bytes) {
        if (text.size() < 1000) text += bytes;
      });
  return text;
}

// A second query with the same id is refused while the first runs. Any user may ask in this way.
bool Server::is_running(const std::string& query_id) const {
  try {
    return contains(glance(address_, "SELECT 1", patience_s_, query_id), "Code: 216") &&
           (nodes_.empty() || glance(address_, probes_.all_shards, patience_s_) == "1\n");
  } catch (const HttpFailure&) {
    return false;
  }
}

// ClickHouse does not say which shard it is waiting for, or which has no table.
std::string Server::faulty_nodes() const {
  enum class Fault : std::uint8_t { none, silent, emptied };
  const auto fault_of = [this](const Address& node) {
    try {
      const std::string answer = glance(node, probes_.own_tables, std::min(patience_s_, 2.0));
      const bool is_emptied = answer == "0\n" || refusal(0, answer).is_for_lack_of_table();
      return is_emptied ? Fault::emptied : Fault::none;
    } catch (const HttpFailure& failure) {
      return failure.kind == HttpFailure::Kind::certificate ? Fault::none : Fault::silent;
    }
  };
  const std::vector<Address>& nodes = nodes_.empty() ? std::vector{address_} : nodes_;
  std::vector<std::future<Fault>> asked;
  asked.reserve(nodes.size());
  for (const Address& node : nodes) asked.push_back(std::async(std::launch::async, fault_of, node));
  std::map<Fault, std::vector<std::string>> found;
  for (std::size_t i = 0; i < nodes.size(); ++i) found[asked[i].get()].push_back(nodes[i].node);
  const auto named = [&](Fault fault) {
    return (found[fault].size() > 1 ? "nodes " : "node ") + listed(found[fault]);
  };
  if (found.contains(Fault::silent)) return "; no answer comes from the " + named(Fault::silent);
  if (!found.contains(Fault::emptied)) return {};
  return fmt::format("; the {} is new or was emptied: {}", named(Fault::emptied),
                     advice_for_empty_shard);
}

Refusal Server::refusal(long status, std::string text) const {
  int code = static_cast<int>(status);
  RE2::PartialMatch(text, R"(Code: (\d{1,4}))", &code);
  if (is_wrong_login(status, code)) {
    return {code, fmt::format("{}: the user or the password is wrong; set CLICKHOUSE_USER and "
                              "CLICKHOUSE_PASSWORD",
                              address_.url())};
  }
  if (!credentials_.password.empty())
    RE2::GlobalReplace(&text, RE2::QuoteMeta(credentials_.password), "***");
  // A proxy answers with a page.
  if (text.starts_with('<')) RE2::GlobalReplace(&text, "(?s)<head>.*</head>|<[^>]*>", " ");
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
