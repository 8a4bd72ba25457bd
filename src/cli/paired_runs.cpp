#include "src/cli/paired_runs.hpp"

#include "src/store/file/warehouse.hpp"

namespace latdb {

PairedRuns::PairedRuns(const std::array<Destination, 2>& sides, RaceRound race, ReadOptions options,
                       Detail detail)
    : scratch_(open_scratch_warehouse()),
      runs_{sides[0].run, sides[1].run},
      last_{std::move(race.race), 0, race.looks},
      options_(std::move(options)),
      importers_{Importer(*scratch_, sides[0], options_, detail),
                 Importer(*scratch_, sides[1], options_, detail)} {}

void PairedRuns::add_round(InputFiles& files, std::array<std::size_t, 2> places, bool is_duet) {
  const RaceRound round{last_.race, last_.round + 1, last_.looks, is_duet};
  options_.drops_latency = is_duet && !is_latency_cpu_time_;
  scratch_->execute("SAVEPOINT round");
  for (std::size_t side = 0; side < places.size(); ++side) {
    const std::string name = files.name(places[side]);
    Ingested read;
    try {
      files.read(places[side], [&](Input& input) { read = importers_[side].add(input, round); });
      if (read.counts.samples == 0) throw Error("{} is a profile, and has no times", name);
    } catch (const Error& error) {
      scratch_->execute_script("ROLLBACK TO round; RELEASE round");
      throw SideFailure(side, error.what());
    }
    const Receipt& receipt = read.receipt;
    is_latency_cpu_time_ = Field(receipt.value_field).is_cpu_time();
    const std::string reading =
        fmt::format("{} {} {} {} {} {} {}", side, receipt.format, receipt.value_field, receipt.unit,
                    receipt.bad_records > 0, read.counts.failed > 0, join(receipt.notes, "\n"));
    if (readings_.insert(reading).second) untold_.emplace_back(name, std::move(read));
  }
  scratch_->execute("RELEASE round");
  last_ = round;
}

void PairedRuns::tell_receipts() {
  for (const auto& [name, read] : std::exchange(untold_, {})) {
    tell_receipt(name, read, /*stored=*/false);
  }
}

InputFiles results_of(const Contestants& contestants, const Session& session, std::int64_t round) {
  return {{contestants.result(0), contestants.result(1)},
          session.database_path,
          {fmt::format("round {} of base", round), fmt::format("round {} of head", round)}};
}

}  // namespace latdb
