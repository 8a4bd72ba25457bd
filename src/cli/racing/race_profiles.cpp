#include "src/cli/racing/race_profiles.hpp"

#include "ext/values/timestamp.hpp"
#include "src/query/risen_functions.hpp"
#include "src/read/format.hpp"
#include "src/render/gate_rows.hpp"
#include "src/render/readable.hpp"
#include "src/store/admission/source_state.hpp"
#include "src/store/profiles.hpp"

namespace latdb {
namespace {

// For each side. More lots follow while head is worse and no function stands out.
constexpr std::size_t profiles_per_lot = 8;
constexpr std::size_t most_profiles = 24;

using Profiles = std::array<std::vector<Profile>, 2>;

class ProfileCatcher final : public Sink {
 public:
  explicit ProfileCatcher(std::vector<Profile>& caught) : caught_(caught) {}

  SeriesId series(const SeriesKey&) override { return 0; }
  void add(SeriesId, const Sample&) override {}
  void declare_jobs(SeriesId, std::int64_t) override {}
  void add_profile(Profile&& profile) override { caught_.push_back(std::move(profile)); }

 private:
  std::vector<Profile>& caught_;
};

std::string profile_name(std::size_t side, std::size_t number) {
  return fmt::format("profile {} of {}", number, side_names[side]);
}

void read_stacks(const Session& session, const Contestants& contestants, Profiles& profiles) {
  ReadOptions options;
  options.from = "perf-script";
  for (std::size_t side = 0; side < profiles.size(); ++side) {
    const std::string stacks = contestants.stacks(side);
    if (std::filesystem::is_empty(stacks))
      throw Error("the command is too short for perf to sample");
    InputFiles({stacks}, session.database_path, {profile_name(side, profiles[side].size() + 1)})
        .read(0, [&](Input& input) {
          ProfileCatcher catcher(profiles[side]);
          Receipt receipt;
          read_input(input, options, catcher, receipt);
        });
  }
}

// A harness that runs for a fixed time does less of slower work, which so takes no longer in all.
// Only the total counts, since a fixed number of requests may be a random mix of series.
bool does_same_work_each_time(Database& race) {
  return race.value(R"(
      SELECT count(DISTINCT work) FROM (
        SELECT total(ifnull(extra ->> 'iterations', 1)) AS work FROM samples GROUP BY run, source))")
             .integer() == 1;
}

// Of the times that tell most about the whole of an execution, the one that rose most.
const Row& most_risen(const Rows& gate) {
  const auto rank = [](const Row& row) {
    return std::tuple(figure_of(row) == "p50" && metric_of(row).is_time(), is_worse_than_base(row),
                      row["proven"].text() == "worse", resource_of(row) == cpu_time_name,
                      row["delta_pct"].real());
  };
  return *std::ranges::max_element(gate.rows, {}, rank);
}

// Google Benchmark takes its options from the environment too.
std::string filter_for_google_benchmark(const std::string& name) {
  std::string variable = "BENCHMARK_FILTER=^";
  for (const char letter : name) {
    if (contains(".[\\()*+?{|^$", {&letter, 1})) variable += '\\';
    variable += letter;
  }
  return variable + '$';
}

void require_one_series(const Session& session, const Contestants& contestants,
                        const ReadOptions& reading) {
  PairedRuns trial({Destination{"base"}, Destination{"head"}}, {"trial"}, reading,
                   Detail::distributions);
  InputFiles results = results_of(contestants, session, 1);
  trial.add_round(results, {0, 1});
  if (trial.database().value("SELECT count(*) FROM latdb_series").integer() == 2) return;
  throw Error(
      "the command does another amount of work each time, in several benchmarks, so the times of "
      "its functions cannot be compared. Make it run only the one that got slower");
}

// Those from `first` on. With a `ratio`, each is made to stand for the same work, which takes head
// so many times as long as base.
void store_profiles(PairedRuns& race, Profiles& profiles, std::size_t first,
                    std::optional<double> ratio) {
  Database& database = race.database();
  const auto usual = static_cast<double>(profiles[0].front().total_weight());
  for (std::size_t side = 0; side < profiles.size(); ++side) {
    const RunId run = find_run(database, race.runs()[side]).value_or(0);
    for (std::size_t i = first; i < profiles[side].size(); ++i) {
      Profile& profile = profiles[side][i];
      if (ratio)
        profile.scale(usual * (side == 0 ? 1 : *ratio) /
                      static_cast<double>(profile.total_weight()));
      const std::string name = profile_name(side, i + 1);
      const SourceFacts facts{.fingerprint = fingerprint_of(race.race() + name),
                              .format = "perf-script",
                              .ingested_at = format_timestamp(current_time())};
      write_profile(database, add_source(database, run, name, facts), profile);
    }
  }
}

bool names_no_function(PairedRuns& race) {
  return risen_functions(race.database(), race.runs())
      .value_or(GateReport::Cause())
      .details.empty();
}

}  // namespace

void add_profiles(const Session& session, Contestants& contestants, PairedRuns& race,
                  const Rows& gate, const ReadOptions& reading) {
  const Row& risen = most_risen(gate);
  std::optional<double> ratio;
  if (!does_same_work_each_time(race.database())) {
    ratio = risen["proven"].is_null() ? 1 : 1 + risen["delta_pct"].real() / 100;
    contestants.set_variable(filter_for_google_benchmark(risen["name"].text()));
  }
  tell("recording with perf" +
       (ratio ? ", for " + series_title(risen) + "; its times are scaled to equal work" : ""));
  Profiles profiles;
  for (std::size_t count = 1; count <= most_profiles; ++count) {
    contestants.run_round(race.rounds() + static_cast<std::int64_t>(count),
                          Contestants::Manner::profiled);
    if (count == 1 && ratio) require_one_series(session, contestants, reading);
    read_stacks(session, contestants, profiles);
    if (count % profiles_per_lot != 0) continue;
    store_profiles(race, profiles, count - profiles_per_lot, ratio);
    if (std::ranges::none_of(gate, is_worse_than_base) || !names_no_function(race)) return;
  }
}

}  // namespace latdb
