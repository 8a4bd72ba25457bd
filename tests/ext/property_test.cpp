#include <doctest/doctest.h>
#include <fmt/format.h>
#include <rapidcheck.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <limits>

#include "tests/ext/connection.hpp"
#include "tests/support/sandbox.hpp"

using namespace latdb::testing;
using latdb::stats::Number;

namespace {

// The first four are never negative.
enum class Shape { few, integer, decimal, noisy, negative, wide, wide_real, any_real, null, end };

// One generator of integers serves for everything, which keeps this file quick to compile.
std::int64_t pick(std::int64_t least, std::int64_t end) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, end));
}

Cell cell_of(Shape shape, std::int64_t seed) {
  constexpr std::int64_t largest = std::numeric_limits<std::int64_t>::max();
  const auto small = static_cast<double>(seed % 100'000);
  switch (shape) {
    case Shape::few:
      return Number::integer(seed % 4 * 250);
    case Shape::integer:
      return Number::integer(seed >> seed % 40);
    case Shape::decimal:
      return Number::real(small / std::pow(10, seed % 7));
    case Shape::noisy:
      return Number::real(small / 7);
    case Shape::negative:
      return seed % 3 == 0 ? Number::integer(-(seed % 50))
                           : Number::real(-std::fmod(small, 50) / 4);
    case Shape::wide:
      return Number::integer(std::array{(std::int64_t{1} << 53) - 3, largest - 6, -largest - 1}.at(
                                 static_cast<std::size_t>(seed % 3)) +
                             seed % 7);
    case Shape::wide_real:
      return Number::real(std::ldexp(seed % 3 == 0 ? -1 : 1, seed % 2 == 0 ? 53 : 63));
    case Shape::any_real:
      return Number::real(std::ldexp(small - 50'000, static_cast<int>(seed % 800) - 400));
    default:
      return std::nullopt;
  }
}

// Cells of up to three shapes before `end`, so that lists of one shape and mixtures both occur.
std::vector<Cell> pick_cells(std::int64_t max_size, Shape end = Shape::end) {
  std::vector<Shape> shapes(static_cast<std::size_t>(pick(1, 4)));
  for (Shape& shape : shapes) shape = static_cast<Shape>(pick(0, static_cast<int>(end)));
  std::vector<Cell> cells(static_cast<std::size_t>(pick(1, max_size + 1)));
  for (Cell& cell : cells) {
    const std::int64_t seed = pick(0, std::int64_t{1} << 44);
    cell = cell_of(shapes[static_cast<std::size_t>(seed % 16) % shapes.size()], seed / 16);
  }
  return cells;
}

// The plain definitions, on a sorted list. A long double holds every integer and double exactly.
class Reference {
 public:
  explicit Reference(const std::vector<Cell>& cells) {
    static_assert(std::numeric_limits<long double>::digits >= 64);
    for (const Cell& cell : cells) {
      if (!cell) continue;
      has_integer_ |= cell->is_integer();
      sorted_.push_back(exact(*cell));
    }
    std::sort(sorted_.begin(), sorted_.end());
  }

  std::int64_t count() const { return std::ssize(sorted_); }

  Number nearest(std::int64_t per_mille) const {
    return typed(std::max<std::int64_t>(1, (per_mille * count() + 999) / 1000) - 1);
  }

  double linear(double p) const {
    const double k = static_cast<double>(count() - 1) * p;
    const double below = typed(std::lround(std::floor(k))).as_real();
    const double above = typed(std::lround(std::ceil(k))).as_real();
    if (below == above) return below;
    return below * (std::ceil(k) - k) + above * (k - std::floor(k));
  }

  double share_up_to(Number bound) const {
    const auto end = std::upper_bound(sorted_.begin(), sorted_.end(), exact(bound));
    return static_cast<double>(end - sorted_.begin()) / static_cast<double>(count());
  }

  double population_variance() const {
    long double sum = 0;
    for (const long double a : sorted_) {
      for (const long double b : sorted_) sum += (a - b) * (a - b);
    }
    return static_cast<double>(sum / static_cast<long double>(2 * count() * count()));
  }

 private:
  static long double exact(Number number) {
    return number.is_integer() ? static_cast<long double>(number.as_integer()) : number.as_real();
  }

  Number typed(std::int64_t index) const {
    const long double value = sorted_.at(static_cast<std::size_t>(index));
    const bool is_whole = value == std::floor(value) && value >= -0x1p63L && value < 0x1p63L;
    return has_integer_ && is_whole ? Number::integer(static_cast<std::int64_t>(value))
                                    : Number::real(static_cast<double>(value));
  }

  std::vector<long double> sorted_;
  bool has_integer_ = false;
};

class Properties : public Connection {
 public:
  static void check(void (*property)(const Properties&)) {
    setenv("RC_PARAMS", "seed=1 max_success=60 noshrink=1", /*overwrite=*/0);
    const Properties db;
    CHECK(rc::check([&] { property(db); }));
  }

  std::string of_rows(std::string_view columns) const {
    return query(fmt::format("SELECT {} FROM t", columns));
  }
  // Evaluates `columns` on blobs that `maker` makes of `parts` interleaved parts of the rows.
  std::string of_parts(std::string_view columns, std::string_view maker, std::int64_t parts) const {
    return query(fmt::format("SELECT {} FROM (SELECT {} AS x FROM t GROUP BY -(i % {}))", columns,
                             maker, parts));
  }
  double real(std::string_view column) const { return std::stod(of_rows(column)); }
};

void require_same(const std::string& got, const std::string& want) { RC_ASSERT(got == want); }

void require_between(double least, double value, double greatest) {
  RC_ASSERT(value >= least);
  RC_ASSERT(value <= greatest);
}

void require_near(double got, double want) {
  const double slack = std::abs(want) * 1e-14;
  require_between(want - slack, got, want + slack);
}

// Every percentile and deviation aggregate, each followed by `suffix`.
std::string all_aggregates(std::int64_t per_mille, std::int64_t row, std::string_view suffix) {
  return fmt::format(
      "percentile(x, {0}e-3) {2}, percentile_cont(x, {0}e-3) {2}, median(x) {2}, stddev(x) {2},"
      " var_pop(x) {2}, percentile_rank(x, (SELECT x FROM t WHERE i = {1})) {2}",
      per_mille, row, suffix);
}

}  // namespace

TEST_CASE("each aggregate agrees with a sort-based reference") {
  Properties::check([](const Properties& db) {
    const std::vector<Cell> cells = pick_cells(150);
    const Reference reference(cells);
    if (reference.count() < 2) return;
    db.fill(cells);
    for (const std::int64_t per_mille : {0L, pick(0, 1001), pick(0, 1001), 1000L}) {
      const std::string p = fmt::format("{} / 1000.0", per_mille);
      require_same(db.of_rows("percentile(x, " + p + ")"), show(reference.nearest(per_mille)));
      require_near(db.real("percentile_cont(x, " + p + ")"),
                   reference.linear(static_cast<double>(per_mille) / 1000));
      const double share = reference.share_up_to(reference.nearest(per_mille));
      require_near(db.real("percentile_rank(x, (SELECT percentile(x, " + p + ") FROM t))"), share);
    }
    const auto n = static_cast<double>(reference.count());
    const double variance = reference.population_variance();
    require_near(db.real("var_pop(x)"), variance);
    require_near(db.real("stddev_pop(x)"), std::sqrt(variance));
    require_near(db.real("var_samp(x)"), variance * n / (n - 1));
    require_near(db.real("stddev_samp(x)"), std::sqrt(variance * n / (n - 1)));
  });
}

TEST_CASE("merged distributions give the same bytes and answers as the rows") {
  Properties::check([](const Properties& db) {
    const std::vector<Cell> cells = pick_cells(300);
    db.fill(cells);
    const std::string columns = all_aggregates(pick(0, 1001), pick(0, std::ssize(cells)), "") +
                                ", hex(distribution(x)), hex(summarize(x, 0.1, 0.5, 0.99))";
    const std::string want = db.of_rows(columns);
    for (const std::int64_t parts : {1L, 2L, pick(3, 40)}) {
      require_same(db.of_parts(columns, "distribution(x)", parts), want);
    }
    const auto blobs_and_numbers =
        "(SELECT distribution(x) AS x FROM t WHERE i % 3 UNION ALL SELECT x FROM t WHERE i % 3 = "
        "0)";
    require_same(db.query("SELECT " + columns + " FROM " + blobs_and_numbers), want);
    // Many repeats are merged with their counts instead of being sorted anew.
    const std::string repeats =
        "SELECT hex(distribution(x)) FROM (VALUES (1), (2), (3), (4), (5)), ";
    require_same(
        db.query(repeats + "(SELECT distribution(x) AS x FROM t, (VALUES (1), (2), (3), (4),"
                           " (5)) GROUP BY i % 3)"),
        db.query(repeats + "(SELECT x FROM t, (VALUES (1), (2), (3), (4), (5)))"));
  });
}

TEST_CASE("a window gives what recomputing each frame gives") {
  Properties::check([](const Properties& db) {
    const std::vector<Cell> cells = pick_cells(90);
    db.fill(cells);
    db.query("DROP TABLE IF EXISTS w");
    db.query(pick(0, 4) == 0 ? "CREATE TABLE w AS SELECT i / 3 AS i, distribution(x) AS x FROM t"
                               " GROUP BY 1"
                             : "CREATE TABLE w AS SELECT * FROM t");

    // Rows are numbered from 0 and peers come in fours, so a frame is a range of a distance.
    struct Unit {
      const char* frame;
      const char* distance;
    };
    const Unit unit =
        std::array{Unit{"i ROWS", "o.i - w.i"}, Unit{"i / 4 GROUPS", "o.i / 4 - w.i / 4"},
                   Unit{"i / 4 * 3 RANGE", "o.i / 4 * 3 - w.i / 4 * 3"}}
            .at(static_cast<std::size_t>(pick(0, 3)));
    const auto bound = [](std::int64_t offset) {
      if (offset == 0) return std::string("CURRENT ROW");
      return fmt::format("{} {}",
                         std::abs(offset) == 999 ? "UNBOUNDED" : std::to_string(std::abs(offset)),
                         offset < 0 ? "PRECEDING" : "FOLLOWING");
    };
    const std::int64_t near = pick(-6, 4);
    const std::int64_t first = pick(0, 5) == 0 ? -999 : near - pick(0, 2) * 40;
    const std::int64_t last = pick(0, 5) == 0 ? 999 : near + pick(0, 8);
    const bool excludes = pick(0, 5) == 0;
    const bool filters = pick(0, 4) == 0;
    const std::int64_t per_mille = pick(0, 1001);

    const std::string window = fmt::format(
        "{} OVER (ORDER BY {} BETWEEN {} AND {} {})", filters ? "FILTER (WHERE i % 3)" : "",
        unit.frame, bound(first), bound(last), excludes ? "EXCLUDE CURRENT ROW" : "");
    const auto got =
        db.query("SELECT " + all_aggregates(per_mille, 0, window) + " FROM w ORDER BY i");
    const auto want =
        db.query(fmt::format("SELECT {} FROM (SELECT w.i, o.x FROM w LEFT JOIN w AS o ON {} "
                             "BETWEEN {} AND {} AND {} AND {})"
                             " GROUP BY i",
                             all_aggregates(per_mille, 0, ""), unit.distance, first, last,
                             excludes ? "o.i != w.i" : "1", filters ? "o.i % 3" : "1"));
    require_same(got, want);
  });
}

TEST_CASE("histograms are the same from rows, from distributions and merged") {
  Properties::check([](const Properties& db) {
    db.fill(pick_cells(200, Shape::negative));
    for (const std::string& maker :
         {fmt::format("log_histogram(x, {})", pick(0, 31)),
          fmt::format("log_histogram(x, {}, {})", pick(0, 8), pick(1, 30)),
          fmt::format("linear_histogram(x, {}, {})", pick(1, 50), 2 * pick(4, 60))}) {
      const std::string want = db.of_rows("hex(" + maker + ")");
      require_same(db.of_parts("hex(" + maker + ")", "distribution(x)", pick(1, 9)), want);
      require_same(db.of_parts("hex(histogram_merge(x))", maker, pick(1, 40)), want);
    }
  });
}

TEST_CASE("a log histogram's percentile is within its stated error") {
  Properties::check([](const Properties& db) {
    const std::vector<Cell> cells = pick_cells(200, Shape::negative);
    db.fill(cells);
    const std::int64_t per_mille = pick(0, 1001);
    const auto precision = static_cast<int>(pick(0, 12));
    const double truth = Reference(cells).nearest(per_mille).as_real();
    require_between(std::nextafter(truth, 1e300),
                    db.real(fmt::format("histogram_percentile(log_histogram(x, {}), {}e-3)",
                                        precision, per_mille)),
                    truth + std::max(1.0, std::ldexp(truth, -precision)));
  });
}

TEST_CASE("a linear histogram's width and percentile are within their stated bounds") {
  Properties::check([](const Properties& db) {
    const std::vector<Cell> cells = pick_cells(200, Shape::negative);
    db.fill(cells);
    const std::int64_t per_mille = pick(1, 1001);
    const auto first_width = static_cast<double>(pick(1, 50));
    const auto limit = static_cast<double>(2 * pick(4, 60));
    const std::string maker = fmt::format("linear_histogram(x, {}, {})", first_width, limit);
    const double width = db.real("histogram_width(" + maker + ")");
    require_between(first_width, width, std::max(first_width, 2 * db.real("max(x)") / limit));

    // From the greatest value in an earlier bucket, or else the minimum, to the true bucket's end.
    const double lower = std::floor(Reference(cells).nearest(per_mille).as_real() / width) * width;
    require_between(db.real(fmt::format("coalesce(max(x) FILTER (WHERE x < {}), min(x))", lower)),
                    db.real(fmt::format("histogram_percentile({}, {} / 1000.0)", maker, per_mille)),
                    lower + width);
  });
}
