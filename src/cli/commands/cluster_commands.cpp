#include <cstdlib>

#include "src/cli/merge_receipt.hpp"
#include "src/cli/stored_runs.hpp"
#include "src/render/progress_bar.hpp"
#include "src/store/file/warehouse.hpp"
#include "src/transfer/cluster/protocol/setting_up.hpp"
#include "src/transfer/cluster/send/push.hpp"

namespace latdb {
namespace {

using cluster::Address;

constexpr const char* url_help = "clickhouse://HOST:8123/DATABASE, or clickhouse+https://...";

// $LATDB_DB may name the cluster, for the commands that read it.
Session local_session(const Session& session) {
  const char* const variable = std::getenv("LATDB_DB");
  const std::string& path = session.database_path;
  const bool is_for_reading = is_cluster_url(path) && variable != nullptr && path == variable;
  return {is_for_reading ? default_database : path, session.out};
}

class RemoteInitCommand final : public Command {
 public:
  Help help() const override {
    return {"remote init", "Make latdb's tables on the nodes of a ClickHouse cluster",
            "latdb remote init --cluster lat clickhouse://node1:8123/latdb "
            "clickhouse://node2:8123/latdb"};
  }

  void declare(Arguments& arguments) override {
    arguments.add(
        "URL", "URL...", Arguments::Count::some,
        [this](const std::string& url) { nodes_.push_back(Address::parse(url)); },
        std::string("Every node, as ") + url_help);
    arguments.text("--cluster", "NAME", name_, "Its name in ClickHouse's remote_servers");
  }

  int run(const Session&) override {
    const std::size_t shards = cluster::set_up(name_, nodes_);
    tell(fmt::format("{} is ready: {} on {}", nodes_.front().url(),
                     counted(static_cast<std::int64_t>(shards), "shard"),
                     counted(std::ssize(nodes_), "node")));
    if (cluster::Cluster(nodes_.front()).do_replicas_differ()) {
      tell(
          "  note: some replica lacks samples that its twin has. No push refills it, so unless "
          "ClickHouse replicates the tables, copy its twin's data folder");
    }
    return exit_success;
  }

 private:
  std::vector<Address> nodes_;
  std::string name_;
};

class PushCommand final : public Command {
 public:
  Help help() const override {
    return {"push", "Send runs and budgets to ClickHouse",
            "latdb push clickhouse://node1:8123/latdb\n"
            "latdb push clickhouse+https://node1:8443/latdb base head"};
  }

  void declare(Arguments& arguments) override {
    arguments.text("URL", "", url_, url_help, Arguments::Count::required);
    arguments.texts("RUN", "RUN...", runs_,
                    "Runs or KEY=VALUE tags; else every run that was not removed there");
  }

  int run(const Session& session) override {
    const Address address = Address::parse(url_);
    const Session local = local_session(session);
    const auto database = open_warehouse(local.database_path, local.waiting_notice());
    const std::vector<std::string> runs =
        runs_.empty() ? runs_with_tags(*database, {}) : resolve_runs(*database, runs_);
    if (cluster::set_up_if_new(address))
      tell(fmt::format("{}: made a new database on this one server", address.url()));
    ProgressBar bar;
    const cluster::Pushed pushed =
        cluster::push_runs(*database, runs, runs_, address.url(),
                           [&](const std::string& run, std::int64_t done, std::int64_t all) {
                             bar.report(fmt::format("pushing {}: {} of {}", run, with_commas(done),
                                                    counted(all, "sample")));
                           });
    bar.clear();
    tell_merged(address.url(), pushed);
    if (!pushed.refusals.empty()) throw Error("{}", join(pushed.refusals, ". "));
    return exit_success;
  }

 private:
  std::string url_;
  std::vector<std::string> runs_;
};

class PullCommand final : public Command {
 public:
  Help help() const override {
    return {"pull", "Bring whole runs from ClickHouse into the local database",
            "latdb pull clickhouse://node1:8123/latdb base head\n"
            "latdb pull --db incident.db clickhouse://node1:8123/latdb commit=3f2a"};
  }

  void declare(Arguments& arguments) override {
    arguments.text("URL", "", url_, url_help, Arguments::Count::required);
    arguments.texts("RUN", "RUN...", runs_, "Runs or KEY=VALUE tags", Arguments::Count::some);
  }

  int run(const Session& session) override {
    const std::string url = Address::parse(url_).url();
    const auto mirror = open_stored_runs({url, session.out});
    const std::vector<std::string> runs = resolve_runs(*mirror, runs_);
    const Session local = local_session(session);
    WriteSession writing(local.database_path, WriteSession::IfMissing::create,
                         local.waiting_notice());
    const Merged pulled = merge_warehouse(*mirror, runs, writing.database());
    writing.commit();
    tell_merged(url, pulled);
    return exit_success;
  }

 private:
  std::string url_;
  std::vector<std::string> runs_;
};

}  // namespace

std::unique_ptr<Command> make_remote_init_command() {
  return std::make_unique<RemoteInitCommand>();
}
std::unique_ptr<Command> make_push_command() { return std::make_unique<PushCommand>(); }
std::unique_ptr<Command> make_pull_command() { return std::make_unique<PullCommand>(); }

}  // namespace latdb
