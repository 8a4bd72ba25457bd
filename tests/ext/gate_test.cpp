#include <doctest/doctest.h>
#include <fmt/format.h>

#include <cmath>

#include "tests/ext/connection.hpp"

using namespace latdb::testing;

namespace {

struct Sides : Connection {
  // SQL for a side whose executions each measured one value of `list`.
  static std::string executions(std::string_view list, std::string_view p = "0.5") {
    return fmt::format(
        "(SELECT evidence(x, i, {}) FROM (SELECT x, row_number() OVER () AS i FROM {}))", p,
        rows_of(list));
  }
  // For one execution that measured `value` for each x from 1 to `n`.
  static std::string samples(std::string_view value, long n, std::string_view p = "0.5") {
    return fmt::format("(SELECT evidence({}, 1, {}) FROM {})", value, p, range_of(1, n));
  }
  // For executions of `n` samples each, of which each x of `list` failed.
  static std::string failures(std::string_view list, long n) {
    return fmt::format(
        "(SELECT evidence(5, i, 0.5, 0.95, NULL, {}, x) "
        "FROM (SELECT x, row_number() OVER () AS i FROM {}))",
        n, rows_of(list));
  }

  std::string change(std::string_view columns, const std::string& base, const std::string& head,
                     std::string_view rest = "0.5") const {
    return query(fmt::format("SELECT {} FROM (SELECT percentile_change({}, {}, {}) AS c)", columns,
                             base, head, rest));
  }
  std::string verdict(const std::string& base, const std::string& head,
                      std::string_view rest = "0.5") const {
    return change("change_value(c, 'verdict')", base, head, rest);
  }
  std::string note(const std::string& base, const std::string& head,
                   std::string_view rest = "0.5") const {
    return change("change_value(c, 'note')", base, head, rest);
  }
  std::string interval(const std::string& base, const std::string& head) const {
    return change(
        "printf('%.3f %.3f %.3f %s', change_value(c, 'delta_pct'), change_value(c, 'low_pct'), "
        "change_value(c, 'high_pct'), change_value(c, 'method'))",
        base, head);
  }

  // The rows at which a history has steps, with their sizes.
  std::string steps(std::string_view list) const {
    return query(
        fmt::format("SELECT coalesce(group_concat(x || ':' || round(step_pct(s, x))), '') "
                    "FROM (SELECT lasting_steps(x) AS s FROM {}), {}",
                    rows_of(list), range_of(1, 30)));
  }

  const std::string steady = executions("100, 102, 98, 101, 99");
  const std::string slower = executions("110, 113, 108, 111, 109");
};

}  // namespace

TEST_CASE_FIXTURE(Sides, "a percentile's interval has the binomial's ranks, and is never clamped") {
  const auto ranks = [&](const char* p, long n) {
    return query(fmt::format("SELECT percentile_low(x, {0}), percentile_high(x, {0}) FROM {1}", p,
                             range_of(1, n)));
  };
  CHECK(ranks("0.5", 10) == "2|9");
  CHECK(ranks("0.5", 100) == "40|61");
  CHECK(ranks("0.5", 1000) == "469|532");
  CHECK(ranks("0.99", 368) == "360|368");
  CHECK(ranks("0.99", 1000) == "983|997");
  CHECK(ranks("0.99", 10000) == "9880|9920");
  CHECK(ranks("0.99", 367) == "359|NULL");
  CHECK(ranks("0.5", 5) == "NULL|NULL");
  CHECK(ranks("0.5, 0.99", 100) == "37|64");
  CHECK(ranks("0", 100) == "NULL|1");
  CHECK(ranks("1", 100) == "100|NULL");
  CHECK(over("percentile_low(x, 0.5)", "NULL") == "NULL");
}

TEST_CASE_FIXTURE(Sides, "the method follows from the numbers of executions") {
  CHECK(interval(steady, slower) == "10.101 6.931 13.265 hodges_lehmann");
  const auto method = [&](const char* base, const char* head) {
    return change("change_value(c, 'method'), change_value(c, 'evidence')", executions(base),
                  executions(head));
  };
  CHECK(method("1, 2, 3, 4", "1, 2, 3, 4") == "hodges_lehmann|sources");
  CHECK(method("1, 2, 3", "1, 2, 3, 4") == "welch|sources");
  CHECK(method("1, 2", "1, 2") == "welch|sources");
  CHECK(method("1, 2, 3", "1") == "prediction|sources");
  CHECK(method("1", "1, 2") == "order_statistics|samples");
  CHECK(method("1", "1") == "order_statistics|samples");
}

// Base is 50 in [40, 61] and head 150 in [140, 161].
TEST_CASE_FIXTURE(Sides, "single executions combine their own intervals") {
  const double low = 300 * std::exp(-std::hypot(std::log(150.0 / 140), std::log(61.0 / 50))) - 100;
  const double high = 300 * std::exp(std::hypot(std::log(161.0 / 150), std::log(50.0 / 40))) - 100;
  CHECK(interval(samples("x", 100), samples("x + 100", 100)) ==
        fmt::format("200.000 {:.3f} {:.3f} order_statistics", low, high));
}

TEST_CASE_FIXTURE(Sides, "the verdict weighs the interval against the budget") {
  CHECK(verdict(steady, slower) == "regressed");
  CHECK(verdict(slower, steady) == "improved");
  CHECK(verdict(steady, steady) == "ok");
  CHECK(verdict(steady, slower, "0.5, '12%'") == "inconclusive");
  CHECK(verdict(steady, slower, "0.5, '14%'") == "ok");
  CHECK(verdict(slower, steady, "0.5, '14%'") == "ok");
  CHECK(verdict(steady, slower, "0.5, '+9us'") == "regressed");
  CHECK(verdict(steady, slower, "'p50', '+0.014ms'") == "ok");
  CHECK(verdict("NULL", slower) == "added");
  CHECK(verdict(steady, "NULL") == "removed");
  CHECK(verdict("NULL", "NULL") == "NULL");
  // A change of exactly the budget is within it.
  CHECK(verdict(samples("1000", 20), samples("1050", 20)) == "ok");
  CHECK(verdict(samples("1000", 20), samples("1051", 20)) == "slower");
}

TEST_CASE_FIXTURE(Sides,
                  "one execution a side proves a regression only at 2.5 times, or with its noise") {
  for (const long n : {1, 3, 50}) {
    CAPTURE(n);
    CHECK(verdict(samples("1000", n), samples("2500", n)) == "regressed");
    CHECK(verdict(samples("2500", n), samples("1000", n)) == "improved");
    CHECK(verdict(samples("1000", n), samples("2499", n)) ==
          (n < 6 ? "too_few_samples" : "slower"));
    CHECK(verdict(samples("2499", n), samples("1000", n)) ==
          (n < 6 ? "too_few_samples" : "faster"));
    CHECK(verdict(samples("1000", n), samples("2500", n), "0.5, '200%'") != "regressed");
    CHECK(verdict(samples("1000", n), samples("1201", n), "0.5, '5%', 'time', 10") == "regressed");
    CHECK(verdict(samples("1000", n), samples("1201", n), "0.5, '5%', 'time', 25") ==
          "inconclusive");
  }
  // 1.2 / 1.1 and 1.2 * 1.1.
  CHECK(change("printf('%.2f %.2f', change_value(c, 'low_pct'), change_value(c, 'high_pct'))",
               samples("1000", 50), samples("1200", 50), "0.5, '5%', 'time', 10") == "9.09 32.00");
  // Half the samples take 1 ms and half 9, so the median is either.
  CHECK(verdict(samples("iif(x <= 51, 1000, 9000)", 100),
                samples("iif(x <= 49, 1000, 9000)", 100)) == "inconclusive");
  // Too few executions for an interval still know as much as one.
  CHECK(verdict(executions("100, 190"), executions("500, 990")) == "regressed");
  CHECK(verdict(executions("100, 190"), executions("400, 990")) == "inconclusive");
}

TEST_CASE_FIXTURE(Sides, "a rate is judged as the mirror of a time") {
  const std::string full = executions("1000, 1010, 990, 1005, 995");
  const std::string less = executions("920, 930, 910, 925, 915");
  CHECK(verdict(full, less, "0.5, '5%', 'rate'") == "regressed");
  CHECK(verdict(less, full, "0.5, '5%', 'rate'") == "improved");
  CHECK(verdict(full, less, "0.5, '5%', 'rate:lower'") == "improved");
  CHECK(verdict(full, less, "0.5, '12%', 'rate'") == "ok");
  CHECK(verdict(full, less, "0.5, '-50', 'rate'") == "regressed");
  CHECK(verdict(full, less, "0.5, '-120', 'rate'") == "ok");
  CHECK(note(full, less, "0.5, '950', 'rate'") == "under the limit of 950");
  CHECK(verdict(full, less, "0.5, '900', 'rate'") == "ok");
  const char* const figures =
      "printf('%.6f %.6f %.6f', change_value(c, 'delta_pct'), change_value(c, 'low_pct'), "
      "change_value(c, 'high_pct'))";
  CHECK(change(figures, full, less, "0.5, '5%', 'rate'") == change(figures, full, less));
}

TEST_CASE_FIXTURE(Sides, "a limit bounds head's own value") {
  CHECK(verdict(steady, slower, "0.5, '120us'") == "ok");
  CHECK(verdict(steady, slower, "0.5, '111us'") == "inconclusive");
  CHECK(verdict(steady, slower, "0.5, '109us'") == "regressed");
  CHECK(note(steady, slower, "0.5, '0.109ms'") == "over the limit of 109us");
  CHECK(note(steady, steady, "0.5, '90us'") == "over the limit of 90us, as base was");
  CHECK(verdict(slower, steady, "0.5, '90us'") == "regressed");
  CHECK(verdict(slower, steady, "0.5, '105us'") == "improved");
  CHECK(verdict(steady, steady, "0.5, '0s'") == "regressed");
  CHECK(verdict(samples("x", 3), samples("x", 3), "0.5, '1s'") == "too_few_samples");
}

// At 95%, the median of ten values lies between the 2nd and the 9th.
TEST_CASE_FIXTURE(Sides, "a limit bounds the median of the executions, whatever one of them took") {
  const auto against_limit = [&](const char* list) {
    return change("change_value(c, 'verdict'), change_value(c, 'over_budget')", executions(list),
                  executions(list), "0.5, '250us'");
  };
  CHECK(against_limit("235, 235, 235, 235, 235, 235, 235, 235, 235, 500") == "ok|0");
  CHECK(against_limit("235, 235, 235, 235, 235, 235, 235, 235, 500, 500") == "inconclusive|0");
  CHECK(against_limit("300, 300, 300, 300, 300, 300, 300, 300, 300, 40") == "regressed|1");
  CHECK(against_limit("235, 235, 235, 235, 500") == "inconclusive|0");
  CHECK(against_limit("300, 300, 300, 300, 40") == "inconclusive|1");
  CHECK(against_limit("200, 200, 310, 310") == "inconclusive|1");
}

TEST_CASE_FIXTURE(Sides, "one tick of the clock is no regression") {
  const std::string base = samples("iif(x <= 700, 4000, 5000)", 1000);
  const std::string head = samples("iif(x <= 300, 4000, 5000)", 1000);
  CHECK(verdict(base, head) == "inconclusive");
  CHECK(note(base, head) == "needs a finer clock: one tick, 1ms, is over budget");
  CHECK(verdict(head, base) == "ok");
  CHECK(verdict(base, samples("iif(x <= 300, 4000, 6000)", 1000)) == "slower");
  CHECK(verdict(samples("0.0014", 20), samples("0.0019", 20)) == "slower");
  CHECK(verdict(samples("100", 20), samples("150", 20)) == "slower");
}

TEST_CASE_FIXTURE(Sides, "times of zero are compared by difference") {
  const std::string zero = samples("0", 50);
  CHECK(change("change_value(c, 'verdict'), change_value(c, 'delta_pct')", zero, zero) == "ok|0.0");
  CHECK(change("change_value(c, 'verdict'), change_value(c, 'delta_pct')", zero,
               samples("x + 100", 50)) == "regressed|NULL");
  CHECK(verdict(zero, samples("1000", 50)) == "inconclusive");
  CHECK(interval(executions("10, 10, 10, 10"), executions("0, 5, 5, 5")) ==
        "-50.000 -100.000 -50.000 hodges_lehmann");
}

TEST_CASE_FIXTURE(Sides, "thin evidence says what would settle it") {
  const std::string hundred = samples("x", 100, "0.99");
  CHECK(verdict(hundred, samples("x * 9", 100, "0.99"), "0.99") == "too_few_samples");
  CHECK(note(hundred, hundred, "0.99") == "p99 needs 368 samples, has 100");
  CHECK(note(executions("100, 104, 96"), executions("105, 97, 101"))
            .find(" executions a side, has 3") != std::string::npos);
  CHECK(note(steady, executions("NULL")) == "head has no times");
}

TEST_CASE_FIXTURE(Sides, "maxima of unlike numbers of samples are not compared") {
  const auto side = [&](long n) {
    return fmt::format("(SELECT evidence(x * 7919 % 1009, x % 5, 0.99) FROM {})",
                       range_of(1, 5 * n));
  };
  CHECK(verdict(side(3), side(200), "0.99") == "too_few_samples");
  CHECK(note(side(3), side(200), "0.99") == "p99 needs 100 samples an execution, has 3");
  CHECK(verdict(side(100), side(1000), "0.99") == "ok");
}

TEST_CASE_FIXTURE(Sides, "failures count when they are new or clearly more frequent") {
  const auto fails = [&](const char* base, const char* head, long n) {
    return verdict(failures(base, n), failures(head, n)) == "now_failing";
  };
  CHECK(fails("0", "1", 1000));
  CHECK(fails("10", "100", 1000));
  CHECK(fails("10, 12, 9", "100, 90, 110", 1000));
  CHECK(fails("950", "1000", 1000));
  CHECK_FALSE(fails("1", "0", 1000));
  CHECK_FALSE(fails("10", "14", 1000));
  CHECK_FALSE(fails("1000", "1000", 1000));
  CHECK_FALSE(fails("100000", "102000", 10'000'000));
  CHECK_FALSE(fails("10, 12, 9", "10, 300, 11", 1000));
  CHECK(note(failures("0", 1000), failures("3", 1000)) ==
        "3 of 1,000 failed, against 0 of 1,000 in base");
}

TEST_CASE_FIXTURE(Sides, "uneven failures fail the gate, and one burst is never ok") {
  const auto judged = [&](const char* base, const char* head) {
    return verdict(failures(base, 1000), failures(head, 1000));
  };
  CHECK(judged("1, 0, 0", "1000, 1000, 100") == "now_failing");
  CHECK(judged("1, 0, 0, 0, 0, 0, 0, 0, 0, 0", "1000, 1000, 1000, 0, 0, 0, 0, 0, 0, 0") ==
        "now_failing");
  CHECK(judged("0, 0, 0", "0, 0, 1") == "now_failing");
  CHECK(judged("10, 12, 9", "10, 300, 11") == "inconclusive");
  CHECK(judged("1, 1, 1", "1, 2, 300") == "inconclusive");
  CHECK(judged("10, 200, 9", "150, 300, 11") == "inconclusive");
  CHECK(note(failures("10, 12, 9", 1000), failures("10, 300, 11", 1000)) ==
        "321 of 3,000 failed, against 31 of 3,000 in base, but the executions disagree");
}

TEST_CASE_FIXTURE(Sides, "the gate's functions name a bad argument") {
  const auto refusal = [&](const std::string& call, const std::string& part) {
    const std::string message = error("SELECT " + call);
    CHECK_MESSAGE(message.find(part) != std::string::npos, message);
  };
  refusal("percentile_low(1, 0.5, 95)", "did you mean 0.95?");
  refusal("percentile_low(1, 0.5, 1)", "confidence must be");
  refusal("evidence(1, 1, 99)", "did you mean 0.99?");
  refusal("evidence(1, 1, 'p50,')", "p must be");
  refusal("evidence(1, 1, 1)", "p must be");
  refusal("evidence(1, 1, 0.5, 0.95, NULL, -1)", "n_samples must be");
  refusal("evidence(1, 1, x) FROM " + rows_of("0.5, 0.6"), "the same in every row");
  refusal(fmt::format("percentile_change({0}, {0}, 0.99)", steady), "given to evidence()");
  refusal(fmt::format("percentile_change({0}, {0}, 0.5, 5)", steady), "budget must be");
  refusal(fmt::format("percentile_change({0}, {0}, 0.5, '-5%')", steady), "budget must be");
  refusal(fmt::format("percentile_change({}, {}, 0.5)", steady, executions("1", "0.5, 0.9")),
          "the same confidence");
  refusal("percentile_change(distribution(1), NULL, 0.5)", "base is a distribution");
  refusal(fmt::format("change_value(percentile_change({0}, {0}, 0.5), 'x')", steady),
          "key must be");
  refusal("lasting_steps(-1)", "x must be");
  refusal("step_pct(x'00', 1)", "steps is a foreign blob");
}

TEST_CASE_FIXTURE(Sides, "a step is marked where a new level begins and lasts") {
  CHECK(steps("100, 101, 99, 100, 120, 121, 119, 120") == "5:20.0");
  CHECK(steps("100, 100, 100, 50, 50, 50") == "4:-50.0");
  CHECK(steps("100, 101, 99, 150, 151, 149, 150, 100, 99, 101") == "4:50.0,8:-33.0");
  CHECK(steps("100, NULL, 101, 99, NULL, 120, 121, 119") == "6:20.0");
  CHECK(steps("100, 101, 99, 100, 100, 200, 101, 200, 201, 199, 200, 200") == "8:100.0");
  CHECK(steps("100, 100, 100, 100, 100, 100, 200, 200") == "7:100.0");
  CHECK(steps("0, 0, 0, 5, 5, 5") == "4:Inf");
}

TEST_CASE_FIXTURE(Sides, "outliers, noise and small moves are no steps") {
  for (const char* history :
       {"100, 101, 99, 100, 900, 100, 101, 99", "900, 101, 99, 100, 100, 100, 101, 99",
        "100, 101, 99, 100, 100, 100, 101, 900", "100, 100, 100, 100, 200, 200, 100, 100, 100",
        "100, 100, 100, 100, 103, 103, 103, 103", "100, 130, 85, 110, 95, 125, 105, 140, 100, 120",
        "100, 100, 200, 200, 200", "NULL", "0, 0, 0, 0, 0, 0, 0"}) {
    CHECK_MESSAGE(steps(history).empty(), history);
  }
}
