#include "src/cli/racing/race_profiles.hpp"

#include "ext/values/timestamp.hpp"
#include "src/read/format.hpp"
#include "src/render/gate_rows.hpp"
#include "src/render/readable.hpp"
#include "src/store/admission/source_state.hpp"
#include "src/store/profiles.hpp"

namespace latdb {
namespace {

constexpr std::int64_t profiles_per_side = 8;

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
bool does_same_work_each_time(Database& race) {
  return race.value(
                 "SELECT count(DISTINCT work) FROM (SELECT total(ifnull(extra ->> 'iterations', "
                 "1)) "
                 "AS work FROM samples GROUP BY run, source)")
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

// Makes each profile stand for the same work, which takes head `ratio` times as long as base.
void even_out(Profiles& profiles, double ratio) {
  const auto usual = static_cast<double>(profiles[0].front().total_weight());
  for (std::size_t side = 0; side < profiles.size(); ++side) {
    for (Profile& profile : profiles[side])
      profile.scale(usual * (side == 0 ? 1 : ratio) / static_cast<double>(profile.total_weight()));
  }
}

void store_profiles(PairedRuns& race, const Profiles& profiles) {
  Database& database = race.database();
  for (std::size_t side = 0; side < profiles.size(); ++side) {
    const RunId run = find_run(database, race.runs()[side]).value_or(0);
    for (std::size_t i = 0; i < profiles[side].size(); ++i) {
      const std::string name = profile_name(side, i + 1);
      const SourceFacts facts{.fingerprint = fingerprint_of(race.race() + name),
                              .format = "perf-script",
                              .ingested_at = format_timestamp(current_time())};
      write_profile(database, add_source(database, run, name, facts), profiles[side][i]);
    }
  }
}

}  // namespace

void add_profiles(const Session& session, Contestants& contestants, PairedRuns& race,
                  const Rows& gate, const ReadOptions& reading) {
  const Row& risen = most_risen(gate);
  const bool has_fixed_work = does_same_work_each_time(race.database());
  tell(fmt::format("recording {} executions a side with perf{}", profiles_per_side,
                   has_fixed_work ? "" : ", for " + series_title(risen)));
  if (!has_fixed_work) contestants.set_variable(filter_for_google_benchmark(risen["name"].text()));
  Profiles profiles;
  for (std::int64_t i = 1; i <= profiles_per_side; ++i) {
    contestants.run_round(race.rounds() + i, Contestants::Manner::profiled);
    if (i == 1 && !has_fixed_work) require_one_series(session, contestants, reading);
    read_stacks(session, contestants, profiles);
  }
  if (!has_fixed_work)
    even_out(profiles, risen["proven"].is_null() ? 1 : 1 + risen["delta_pct"].real() / 100);
  store_profiles(race, profiles);
}

}  // namespace latdb
