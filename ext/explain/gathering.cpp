#include "ext/explain/gathering.hpp"

#include <cmath>
#include <unordered_map>

#include "ext/explain/slow_samples.hpp"

namespace latdb::explain {
namespace {

// The shares of the samples that are kept for a threshold. The second is that of the slow ones.
using KeptRates = std::array<double, 2>;

std::vector<KeptRates> kept_rates(std::span<Side* const> sides) {
  std::vector<KeptRates> all;
  for (std::size_t i = 0; i < sides.back()->thresholds().size(); ++i) {
    const double most_slow = i == 0 ? 60'000 : 20'000;
    const double limit = i == 0 ? 1 : std::ranges::min(all.front());
    KeptRates rates{limit, limit};
    for (Side* const side : sides) {
      const auto slow = static_cast<double>(side->thresholds()[i].slow_count);
      const double others = static_cast<double>(side->values().count()) - slow;
      rates = {std::min(rates[0], 4 * most_slow / std::max(others, 1.0)),
               std::min(rates[1], most_slow / std::max(slow, 1.0))};
    }
    all.push_back(rates);
  }
  return all;
}

// From 0 to 1. It depends on a sample's place alone, so rows and blocks give the same choice.
double lot_of(std::uint64_t part, std::uint64_t place) {
  std::uint64_t bits = (part + 1) * 0xd1342543de82ef95 + place * 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return static_cast<double>((bits ^ bits >> 31) >> 11) * 0x1p-53;
}

// What one block gives.
struct Gleaning {
  std::vector<KeptSample> samples;
  std::vector<Spellings> fields;
};

// Several threads may read at once.
class Gleaner {
 public:
  Gleaner(Side& side, bool is_head, const SeriesNumbers& numbers, const FieldSurvey& survey,
          std::span<const KeptRates> rates)
      : side_(side), is_head_(is_head), numbers_(numbers), rates_(rates) {
    RunContents& run = side.slicer().run();
    for (const std::string& name : survey.candidates)
      fields_.emplace_back(run, name, RunField::Read::as_text);
    first_part_ = run.parts().data();
  }

  bool needs(const std::string& name) const {
    return side_.metric().reads(name) || std::ranges::count(fields_, name, &RunField::extra) > 0;
  }

  Gleaning read(const Selected& selected, const Columns& samples, BlockPlace block) const {
    Gleaning gleaning;
    SampleView view{*selected.part, samples, selected.rows};
    const std::vector<Threshold>& thresholds = side_.thresholds();
    const SlowSamples slow{side_.slicer(), numbers_, thresholds.front().limits};
    const auto part = static_cast<std::uint32_t>(selected.part - first_part_);
    // The values of a list share a row, and are told apart by their number.
    const std::uint64_t step = side_.metric().field().is_list ? std::uint64_t{1} << 40 : 0;
    std::uint64_t element = 0;
    std::vector<std::uint32_t> kept_rows;
    slow.for_each(selected, view, [&](const SlowSamples::Reading& reading) {
      const std::uint32_t row = view.rows[reading.place];
      const auto count = static_cast<double>(samples.count(row));
      const std::size_t place = block.place_of(samples, row);
      const double lot = lot_of(part, place + step * element++);
      for (double copy = lot; copy < count * rates_.front()[reading.is_slow ? 1 : 0]; ++copy) {
        const std::optional<Number> ts = samples[SampleColumn::ts].find(row);
        const bool has_failed =
            samples[SampleColumn::failed].find(row).value_or(Number()) != Number();
        KeptSample& kept = gleaning.samples.emplace_back(
            KeptSample{ts ? ts->as_real() : NAN, static_cast<std::int64_t>(place), part,
                       static_cast<std::uint32_t>(selected.part->source->id), reading.series,
                       is_head_, has_failed});
        for (std::size_t at = 0; at < thresholds.size(); ++at) {
          const auto bit = static_cast<std::uint8_t>(1 << at);
          const bool is_above =
              reading.value > thresholds[at].limits[reading.series].value_or(Number());
          if (is_above) kept.slow_at |= bit;
          if (copy < count * rates_[at][is_above ? 1 : 0]) kept.kept_at |= bit;
        }
        kept_rows.push_back(row);
      }
    });
    view.rows = std::move(kept_rows);
    for (const RunField& field : fields_) gleaning.fields.push_back(spellings_of(field, view));
    return gleaning;
  }

 private:
  Side& side_;
  bool is_head_;
  const SeriesNumbers& numbers_;
  std::span<const KeptRates> rates_;
  const RunContents::Part* first_part_;
  std::vector<RunField> fields_;
};

class GleaningJoiner {
 public:
  explicit GleaningJoiner(const FieldSurvey& survey) : codes_(survey.candidates.size()) {
    for (const std::string& name : survey.candidates) all.fields.push_back({name});
    for (auto& codes : codes_) codes[""] = 0;
  }

  void add(const Gleaning& gleaning) {
    all.samples.insert(all.samples.end(), gleaning.samples.begin(), gleaning.samples.end());
    for (std::size_t i = 0; i < gleaning.fields.size(); ++i)
      add_field(i, gleaning.fields[i], gleaning.samples.size());
  }

  Gathered all;

 private:
  void add_field(std::size_t index, const Spellings& spellings, std::size_t count) {
    KeptField& field = all.fields[index];
    constexpr std::uint32_t unseen = UINT32_MAX;
    std::vector<std::uint32_t> codes(spellings.distinct.size(), unseen);
    for (std::size_t i = 0; i < count; ++i) {
      std::uint32_t& code = codes[spellings.codes.empty() ? 0 : spellings.codes[i]];
      if (code == unseen) {
        const std::string& value = spellings.at(i).written;
        const auto [known, is_new] = codes_[index].try_emplace(value, field.values.size());
        if (is_new) field.values.push_back(value);
        code = known->second;
      }
      field.codes.push_back(code);
    }
  }

  std::vector<std::unordered_map<std::string, std::uint32_t>> codes_;  // For each field.
};

}  // namespace

Gathered gather(std::span<Side* const> sides, const SeriesNumbers& numbers,
                const FieldSurvey& survey) {
  const std::vector<KeptRates> rates = kept_rates(sides);
  GleaningJoiner joiner(survey);
  for (Side* const side : sides) {
    const bool is_head = side == sides.back();
    const Gleaner reader(*side, is_head, numbers, survey, rates);
    side->slicer().visit([&](const std::string& name) { return reader.needs(name); },
                         [&](const Selected& selected, const Columns& samples,
                             BlockPlace block) -> std::function<void()> {
                           return [&joiner, gleaning = reader.read(selected, samples, block)] {
                             joiner.add(gleaning);
                           };
                         });
  }
  return std::move(joiner.all);
}

}  // namespace latdb::explain
