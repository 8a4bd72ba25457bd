#pragma once

// A part of Slicer, for slicer.cpp alone.

#include "ext/base/limits.hpp"
#include "ext/base/workers.hpp"
#include "ext/slice/distant_runs.hpp"
#include "ext/slice/slicer.hpp"

namespace latdb {

// One pass over the samples of one source's parts.
class Slicer::Scan {
 public:
  struct Plan {
    Use use{};
    // Called at fixed counts of samples, so that pieces do not depend on where blocks end.
    std::function<void()> on_full = [] {};
    FieldFilter more_fields{};  // These three are those of visit().
    Work work{};
    double least_wall_us = 0;
  };

  Scan(Slicer& slicer, Plan plan)
      : slicer_(slicer),
        selector_(slicer.selector_),
        plan_(std::move(plan)),
        capacity_(limits::times_held / selector_.metrics().size()),
        room_(capacity_),
        workers_([this](Result& result) { take_result(result); }) {}

  void run(const Parts& parts) {
    if (slicer_.run_.distant() != nullptr) {
      read_distant(parts);
    } else {
      for (const RunContents::Part* part : parts) read_local(*part);
    }
    workers_.finish();
  }

 private:
  struct Result {
    Selected selected;
    Columns samples;  // Only their number, counts and ids.
    BlockPlace place;
    std::int64_t dated = 0;  // These two count only rows, since blocks are counted before.
    std::int64_t undated = 0;
    std::function<void()> sequel{};
  };

  ColumnChoice choice_for(const RunContents::Part& part) const {
    ColumnChoice choice = selector_.columns_needed(part);
    if (!plan_.work) return choice;
    choice.numbers.set();
    choice.fields = [this, own = choice.fields](const std::string& name) {
      return (own && own(name)) || plan_.more_fields(name);
    };
    return choice;
  }

  Result select(const RunContents::Part& part, Columns samples, std::size_t first, std::size_t end,
                BlockPlace place, bool counts_dated) const {
    end = std::min(end, samples.size());
    first = std::min(first, end);
    Result result{selector_.select(part, samples, first, end), {samples.size()}, place};
    for (std::size_t row = first; counts_dated && row < end; ++row)
      ++(samples[SampleColumn::ts].has(row) ? result.dated : result.undated);
    if (plan_.work && !result.selected.rows.empty()) {
      result.sequel = plan_.work(result.selected, samples, place);
      result.selected = {&part, {}, {}, {}, std::move(result.selected.warnings)};
    }
    result.samples.counts = std::move(samples.counts);
    if (place.first_id) result.samples.ids = std::move(samples.ids);
    return result;
  }

  void take_result(Result& result) {
    slicer_.warnings_.merge(result.selected.warnings);
    slicer_.dated_ += result.dated;
    slicer_.undated_ += result.undated;
    if (result.sequel) return result.sequel();
    if (plan_.use) plan_.use(result.selected, result.samples, result.place);
  }

  void end_stretch() {
    workers_.finish();
    plan_.on_full();
    room_ = capacity_;
  }

  void read_local(const RunContents::Part& part) {
    const ColumnChoice choice = choice_for(part);
    const bool goes_by_time = slicer_.goes_by_time();
    std::size_t offset = 0;
    for (const Portion& portion : slicer_.run_.reader().portions(part.id)) {
      const bool counts_dated = goes_by_time && !portion.is_block();
      // Without `decode`, the samples are passed over.
      const auto take = [&](PartReader::Decode decode, std::int64_t samples) {
        const std::size_t size = std::min(static_cast<std::size_t>(samples), Columns::block_rows);
        for (std::size_t first = 0, end = 0; first < size; first = end) {
          end = std::min(size, first + room_);
          if (decode) {
            workers_.add(
                [=, this, &part, own = end == size ? std::exchange(decode, nullptr) : decode] {
                  return select(part, own(), first, end, {offset}, counts_dated);
                },
                end - first);
          }
          if ((room_ -= end - first) == 0) end_stretch();
        }
        offset += static_cast<std::size_t>(samples);
      };
      if (goes_by_time) {
        slicer_.dated_ += portion.block.n_dated;
        slicer_.undated_ += portion.block.size - portion.block.n_dated;
      }
      if (portion.is_block() && !selector_.may_match(portion.block)) {
        take(nullptr, portion.block.size);
      } else {
        slicer_.run_.reader().fetch(portion, choice, take);
      }
    }
  }

  // The cluster only thins the samples out. The selector has the last word on those that come, so
  // that there is no second reading of a selection to keep in step with it.
  void read_distant(const Parts& parts) {
    DistantRuns& distant = *slicer_.run_.distant();
    slicer_.count_distant_dates(parts);
    auto part = parts.begin();
    std::size_t before_part = 0;  // Samples, whether they came or not.
    std::size_t stretch = 0;
    const auto take = [&](std::int64_t id, Columns samples) {
      for (; (*part)->id != id; ++part)
        before_part += static_cast<std::size_t>(distant.counts((*part)->id).samples);
      const BlockPlace place{0, distant.counts(id).first_id};
      const auto shared = std::make_shared<const Columns>(std::move(samples));
      const auto stretch_of = [&](std::size_t row) {
        return (before_part + place.place_of(*shared, row)) / capacity_;
      };
      for (std::size_t first = 0, end = 0; first < shared->size(); first = end) {
        if (std::exchange(stretch, stretch_of(first)) != stretch_of(first)) end_stretch();
        end = shared->size();
        while (stretch_of(end - 1) != stretch) --end;
        workers_.add(
            [=, this, own = *part] { return select(*own, *shared, first, end, place, false); },
            end - first);
      }
    };
    distant.list(selector_, parts, std::bind_front(&Scan::choice_for, this), plan_.least_wall_us,
                 take);
  }

  Slicer& slicer_;
  const Selector& selector_;
  Plan plan_;
  std::size_t capacity_;
  std::size_t room_;
  Workers<Result> workers_;
};

}  // namespace latdb
