// The two histograms: their aggregates, their readers, and the log-linear buckets on their own.
#include <array>
#include <limits>

#include "ext/functions/families.hpp"
#include "ext/stats/distribution.hpp"
#include "ext/stats/histograms/art_text.hpp"
#include "ext/stats/histograms/linear_histogram.hpp"
#include "ext/stats/histograms/log_histogram.hpp"

namespace latdb::ext {
namespace {

using stats::Histogram;
using stats::LinearHistogram;
using stats::LogHistogram;
using stats::LogLayout;

constexpr std::string_view log_range = "at least 0";

// Reads `precision` and `max_value_bits`, which follow the first argument.
LogLayout read_log_layout(const Arguments& arguments) {
  LogLayout layout;
  if (arguments.size() > 1) {
    layout.precision = static_cast<int>(arguments.integer(1, 0, LogLayout::max_precision));
  }
  if (arguments.size() > 2) {
    layout.max_value_bits =
        static_cast<int>(arguments.integer(2, 1, LogLayout::max_value_bits_for(layout.precision)));
  }
  return layout;
}

Result histogram_bucket(const Arguments& arguments) {
  const LogLayout layout = read_log_layout(arguments);
  const auto value = arguments.number(0);
  if (!value) return {};
  if (value->as_real() < 0) arguments.reject(0, log_range);
  return count_result(layout.bucket(*value));
}

template <Number (LogLayout::*bound)(std::uint64_t) const>
Result histogram_bucket_bound(const Arguments& arguments) {
  const LogLayout layout = read_log_layout(arguments);
  if (arguments.is_null(0)) return {};
  const auto bucket = arguments.integer(0, 0, static_cast<std::int64_t>(layout.last_bucket()));
  return (layout.*bound)(static_cast<std::uint64_t>(bucket));
}

class HistogramAggregate : public Aggregate {
 public:
  Result finish() override { return histogram_ ? Blob{histogram_->encode()} : Result(); }

 protected:
  // The second and third arguments, with their defaults.
  using Settings = std::array<std::int64_t, 2>;

  // Adds the first argument to the histogram, which `create` makes at the first row.
  template <class Create>
  void add(const Arguments& arguments, Settings settings, std::string_view range, Create create) {
    if (!histogram_) {
      histogram_ = create();
      settings_ = settings;
    }
    if (settings != settings_) arguments.reject_change(settings[0] != settings_[0] ? 1 : 2);

    const Datum datum = arguments.datum(0);
    if (datum.kind == Datum::Kind::number) {
      if (!histogram_->accepts(datum.number)) arguments.reject(0, range);
      histogram_->add(datum.number);
    } else if (datum.kind == Datum::Kind::blob) {
      const stats::Distribution values(datum.blob);
      for (const Number extreme : {values.min(), values.max()}) {
        if (histogram_->accepts(extreme)) continue;
        throw stats::BlobError("a distribution that holds " + stats::number_to_text(extreme) +
                               ", but values must be " + std::string(range));
      }
      histogram_->add(values);
    }
  }

  void merge(std::unique_ptr<Histogram> other) {
    if (histogram_) return histogram_->merge(*other);
    histogram_ = std::move(other);
  }

 private:
  std::unique_ptr<Histogram> histogram_;
  Settings settings_{};
};

class LogHistogramAggregate final : public HistogramAggregate {
 public:
  void step(const Arguments& arguments) override {
    const LogLayout layout = read_log_layout(arguments);
    add(arguments, {layout.precision, layout.max_value_bits}, log_range,
        [&] { return std::make_unique<LogHistogram>(layout); });
  }
};

class LinearHistogramAggregate final : public HistogramAggregate {
 public:
  void step(const Arguments& arguments) override {
    const std::int64_t width = arguments.integer(1, 1, std::numeric_limits<std::int64_t>::max());
    const std::int64_t limit = arguments.size() > 2
                                   ? arguments.integer(2, LinearHistogram::least_max_buckets,
                                                       LinearHistogram::greatest_max_buckets)
                                   : LinearHistogram::default_max_buckets;
    if (limit % 2 != 0) arguments.reject(2, "even");
    add(arguments, {width, limit}, "at least 0 and below 2^63",
        [&] { return std::make_unique<LinearHistogram>(width, limit); });
  }
};

class HistogramMergeAggregate final : public HistogramAggregate {
 public:
  void step(const Arguments& arguments) override {
    if (const auto blob = arguments.blob(0)) merge(Histogram::decode(*blob));
  }
};

// A reader of either kind of histogram, or of only the linear kind. NULL gives NULL.
template <Result (*read)(const Histogram&)>
Result of_histogram(const Arguments& arguments) {
  const auto blob = arguments.blob(0);
  return blob ? read(*Histogram::decode(*blob)) : Result();
}

template <Result (*read)(const LinearHistogram&)>
Result of_linear(const Arguments& arguments) {
  const auto blob = arguments.blob(0);
  return blob ? read(LinearHistogram(*blob)) : Result();
}

Result histogram_count(const Histogram& h) { return count_result(h.count()); }
Result histogram_min(const Histogram& h) { return h.min(); }
Result histogram_max(const Histogram& h) { return h.max(); }
Result histogram_sum(const Histogram& h) { return h.moments().sum(); }
Result histogram_mean(const Histogram& h) { return real_result(h.moments().mean()); }
Result histogram_variance(const Histogram& h) {
  return real_result(h.moments().variance(stats::Divisor::population));
}
Result histogram_width(const LinearHistogram& h) { return count_result(h.width()); }
Result histogram_dump(const LinearHistogram& h) { return Text{stats::art_dump(h)}; }
Result histogram_cumulative(const LinearHistogram& h) { return Text{stats::art_cumulative(h)}; }

Result histogram_percentile(const Arguments& arguments) {
  const double p = arguments.fraction(1);
  const bool has_method = arguments.size() > 2;
  const std::string_view method = has_method ? arguments.text(2) : "nearest";
  if (method != "nearest" && method != "floor") arguments.reject(2, "'nearest' or 'floor'");
  const auto blob = arguments.blob(0);
  if (!blob) return {};

  const auto histogram = Histogram::decode(*blob);
  if (const auto* const log = dynamic_cast<const LogHistogram*>(histogram.get())) {
    return method == "floor" ? log->floor_percentile(p)
                             : log->nearest_percentile(stats::Fraction(p));
  }
  if (has_method) arguments.reject(2, "left out for a linear histogram");
  return real_result(static_cast<const LinearHistogram&>(*histogram).percentile(p));
}

Result histogram_summary(const Arguments& arguments) {
  const std::string_view name = arguments.text(1);
  const double interval = arguments.size() > 2 ? arguments.fraction(2) : 0.99;
  const auto blob = arguments.blob(0);
  return blob ? Text{stats::art_summary(LinearHistogram(*blob), name, interval)} : Result();
}

Result histogram_memory(const Arguments& arguments) {
  const std::string_view name = arguments.text(1);
  const auto blob = arguments.blob(0);
  if (!blob) return Text{stats::art_memory(nullptr, name)};
  const LinearHistogram histogram(*blob);
  return Text{stats::art_memory(&histogram, name)};
}

}  // namespace

Family histogram_functions() {
  static constexpr Function functions[] = {
      scalar("histogram_bucket(x [, precision [, max_value_bits]])", histogram_bucket),
      scalar("histogram_bucket_min(i [, precision])", histogram_bucket_bound<&LogLayout::lower>),
      scalar("histogram_bucket_max(i [, precision])", histogram_bucket_bound<&LogLayout::upper>),
      aggregate<LogHistogramAggregate>("log_histogram(x [, precision [, max_value_bits]])"),
      aggregate<LinearHistogramAggregate>("linear_histogram(x, width [, max_buckets])"),
      aggregate<HistogramMergeAggregate>("histogram_merge(h)"),
      scalar("histogram_percentile(h, p [, method])", histogram_percentile),
      scalar("histogram_count(h)", of_histogram<histogram_count>),
      scalar("histogram_min(h)", of_histogram<histogram_min>),
      scalar("histogram_max(h)", of_histogram<histogram_max>),
      scalar("histogram_sum(h)", of_histogram<histogram_sum>),
      scalar("histogram_mean(h)", of_histogram<histogram_mean>),
      scalar("histogram_variance(h)", of_histogram<histogram_variance>),
      scalar("histogram_width(h)", of_linear<histogram_width>),
      scalar("histogram_summary(h, name [, interval])", histogram_summary),
      scalar("histogram_memory(h, name)", histogram_memory),
      scalar("histogram_dump(h)", of_linear<histogram_dump>),
      scalar("histogram_cumulative(h)", of_linear<histogram_cumulative>),
  };
  return functions;
}

}  // namespace latdb::ext
