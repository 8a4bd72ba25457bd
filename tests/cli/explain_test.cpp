#include <doctest/doctest.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <random>

#include "tests/support/sandbox.hpp"

using namespace latdb::testing;

namespace {

struct WebRequest {
  int second;  // From 09:00.
  std::string route;
  int host;
  std::string region;
  std::string customer;
  int bytes;
  std::int64_t latency_us;
  std::int64_t db_us;
};

// An hour of requests, each with a fixed 1 ms outside the database. /export is always slow.
struct Explaining : Sandbox {
  using Plant = std::function<void(WebRequest&)>;

  std::vector<WebRequest> store(const std::string& run, const Plant& plant,
                                unsigned seed = 1) const {
    constexpr int count = 18'000;
    std::mt19937 random(seed);
    const auto below = [&](unsigned limit) { return static_cast<int>(random() % limit); };
    std::vector<WebRequest> all;
    std::string log = "ts,route,host,ip,region,customer,bytes,latency_us,db_us,request_id\n";
    for (int i = 0; i < count; ++i) {
      const bool is_export = below(10) == 0;
      WebRequest request{i / 5,
                         is_export ? "/export" : "/search",
                         below(6),
                         below(3) == 0 ? "eu" : "us",
                         fmt::format("c{}", below(20)),
                         below(100'000),
                         10'000 + below(5000) + below(5000),
                         0};
      if (is_export) request.latency_us *= 30;
      plant(request);
      request.db_us = request.latency_us - 1000;
      log +=
          fmt::format("{},{},web-{},10.0.0.{},{},{},{},{},{},r{}\n", 1'772'355'600 + request.second,
                      request.route, request.host, request.host, request.region, request.customer,
                      request.bytes, request.latency_us, request.db_us, i);
      all.push_back(request);
    }
    write(run + ".csv", log);
    ok(fmt::format("latdb ingest {}.csv", run));
    return all;
  }

  // Each as "KIND CONDITION".
  std::vector<std::string> found(const std::string& arguments = "") const {
    std::vector<std::string> lines;
    for (const TsvRow& row : parse_tsv(ok("latdb explain --format tsv " + arguments)))
      lines.push_back(row.at("kind") + ' ' + row.at("condition"));
    return lines;
  }
};

using Found = std::vector<std::string>;

// By nearest rank.
std::int64_t p99_where(const std::vector<WebRequest>& all,
                       const std::function<bool(const WebRequest&)>& is_kept) {
  std::vector<std::int64_t> times;
  for (const WebRequest& request : all) {
    if (is_kept(request)) times.push_back(request.latency_us);
  }
  std::ranges::sort(times);
  return times[(times.size() * 99 + 99) / 100 - 1];
}

void slow_down(WebRequest& request, double factor) {
  request.latency_us = std::lround(static_cast<double>(request.latency_us) * factor);
}

void slow_host(WebRequest& request) { slow_down(request, request.host == 3 ? 1.2 : 1); }
void slow_payloads(WebRequest& request) { slow_down(request, request.bytes >= 95'000 ? 1.3 : 1); }

}  // namespace

TEST_CASE_FIXTURE(Explaining,
                  "a slow host is found once, with exact figures, its time and its samples") {
  const std::vector<WebRequest> all = store("prod", slow_host);
  const std::vector<TsvRow> rows = parse_tsv(ok("latdb explain --format tsv"));
  REQUIRE(rows.size() == 1);
  const TsvRow& row = rows[0];
  CHECK(row.at("condition") == "host=web-3");
  CHECK(row.at("same_as") == "ip=10.0.0.3");

  std::map<std::string, std::int64_t> limits;
  for (const std::string route : {"/export", "/search"})
    limits[route] = p99_where(all, [&](const WebRequest& each) { return each.route == route; });
  const auto is_slow = [&](const WebRequest& each) { return each.latency_us > limits[each.route]; };
  const auto on_host = [](const WebRequest& each) { return each.host == 3; };
  const auto slow = std::ranges::count_if(all, is_slow);
  const auto slow_on_host = std::ranges::count_if(
      all, [&](const WebRequest& each) { return is_slow(each) && on_host(each); });
  CHECK(std::stol(row.at("n_slow")) == slow_on_host);
  CHECK(std::stod(row.at("slow_pct")) ==
        doctest::Approx(100.0 * static_cast<double>(slow_on_host) / static_cast<double>(slow)));
  CHECK(std::stod(row.at("all_pct")) ==
        doctest::Approx(static_cast<double>(std::ranges::count_if(all, on_host)) / 180));
  // Nine in ten of the slow samples are those of /search, which is therefore the median series.
  for (const bool is_with : {true, false}) {
    CHECK(std::stol(row.at(is_with ? "with_us" : "without_us")) ==
          p99_where(all, [&](const WebRequest& each) {
            return each.route == "/search" && on_host(each) == is_with;
          }));
  }

  const TsvRow time = parse_tsv(ok("latdb explain --show times --format tsv")).at(0);
  CHECK(time.at("field") == "db_us");
  CHECK(std::stod(time.at("extra_pct")) == doctest::Approx(100));
  const auto slowest = std::ranges::max_element(all, {}, &WebRequest::latency_us);
  const TsvRow sample = parse_tsv(ok("latdb explain --show slowest --format tsv")).at(0);
  CHECK(query("SELECT wall_us FROM samples WHERE id = " + sample.at("id")) ==
        std::to_string(slowest->latency_us));
  const std::string text = ok("latdb explain");
  CHECK_CONTAINS(text, fmt::format("request_id=r{}\n", slowest - all.begin()));
  CHECK_CONTAINS(text, fmt::format("own p99: {} of 18,000 samples", slow));

  CHECK(query("PRAGMA trusted_schema = 0; CREATE VIEW why AS SELECT * FROM findings('prod'); "
              "SELECT condition, n_slow FROM why") == fmt::format("host=web-3|{}", slow_on_host));
  CHECK(ok("sqlite3 -header -csv latency.db \".load $LIB\" 'SELECT * FROM why' | head -n 1") ==
        ok("latdb explain --format csv | sed -n 1p"));
  CHECK(ok("latdb pack prod; latdb explain") == text);
}

TEST_CASE_FIXTURE(Explaining,
                  "pairs, ranges and stretches are spelled so that --where takes them") {
  Plant plant;
  std::string wanted;
  SUBCASE("a pair") {
    plant = [](WebRequest& each) {
      slow_down(each, each.host == 2 && each.region == "eu" ? 1.3 : 1);
    };
    wanted = "slow host=web-2 && region=eu";
  }
  SUBCASE("a range") {
    plant = slow_payloads;
    wanted = "slow bytes>=95000";
  }
  SUBCASE("a customer for five minutes") {
    plant = [](WebRequest& each) {
      slow_down(each, each.customer == "c7" && each.second / 300 == 4 ? 2 : 1);
    };
    wanted = "slow customer=c7 && ts>=2026-03-01T09:20Z && ts<2026-03-01T09:25Z";
  }
  SUBCASE("a value that looks like a condition") {
    plant = [](WebRequest& each) {
      if (each.customer == "c7") each.customer = "=a && b", slow_down(each, 1.3);
    };
    wanted = "slow customer=*a &* b";
  }
  SUBCASE("a value that looks like a pattern") {
    plant = [](WebRequest& each) {
      if (each.customer == "c7") each.customer = "c*", slow_down(each, 1.3);
    };
    wanted = "slow customer==c*";
  }
  SUBCASE("most values") {
    plant = [](WebRequest& each) { slow_down(each, each.host > 1 ? 1.3 : 1); };
    wanted = "slow host!=web-0 && host!=web-1";
  }
  SUBCASE("one value among many that come once") {
    plant = [count = 0](WebRequest& each) mutable {
      each.customer == "c7" ? slow_down(each, 1.3)
                            : void(each.customer = fmt::format("u{}", ++count));
    };
    wanted = "slow customer=c7";
  }
  SUBCASE("timeouts, which make the percentile the maximum") {
    plant = [](WebRequest& each) {
      if (each.host == 3 && each.bytes % 4 == 0) each.latency_us = 30'000'000;
    };
    wanted = "slow host=web-3";
  }
  SUBCASE("a host that is slow throughout, while all are slower for a time") {
    plant = [](WebRequest& each) {
      slow_down(each, (each.host == 3 ? 1.2 : 1) * (each.second / 1200 == 1 ? 1.1 : 1));
    };
    wanted = "slow host=web-3";
  }
  store("prod", plant);
  const TsvRow row = parse_tsv(ok("latdb explain --format tsv")).at(0);
  CHECK(row.at("kind") + ' ' + row.at("condition") == wanted);
  const TsvRow report = parse_tsv(ok("latdb report --by source --format tsv --where " +
                                     shell_quote(row.at("condition"))))
                            .at(0);
  CHECK(report.at("n") == row.at("n"));
}

TEST_CASE_FIXTURE(Explaining,
                  "an endpoint that is always slow explains nothing, unless slow is a fixed time") {
  store("prod", [](WebRequest&) {});
  CHECK(found().empty());
  CHECK_CONTAINS(ok("latdb explain"), "Nothing stands out");
  CHECK(found("--above 200ms") == Found{"slow name=/export"});
  CHECK(found("--by source") == Found{"slow name=/export"});
  CHECK_CONTAINS(ok("latdb explain --above 1h"), "no sample is slow");
}

TEST_CASE_FIXTURE(Explaining, "whoever is busy during a burst is not blamed for it") {
  store("prod", [](WebRequest& each) {
    if (each.second >= 1195 && each.second < 1225 && each.bytes % 4 > 0) each.customer = "busy";
    slow_down(each, each.second >= 1200 && each.second < 1220 ? 3 : 1);
  });
  CHECK(found() == Found{"stretch ts>=2026-03-01T09:20Z && ts<2026-03-01T09:20:20Z"});
}

TEST_CASE_FIXTURE(Explaining, "two series whose tails grew do not hide each other") {
  const auto in_three = [](WebRequest& each) {
    each.route = fmt::format("/page-{}", each.bytes % 3);
  };
  store("base", in_three);
  store(
      "head",
      [&](WebRequest& each) {
        in_three(each);
        if (each.route != "/page-0" && each.bytes / 3 % 25 == 0) each.latency_us = 900'000;
      },
      2);
  Found both = found("base head");
  std::ranges::sort(both);
  CHECK(both == Found{"slower name=/page-1", "slower name=/page-2"});
}

TEST_CASE_FIXTURE(Explaining, "a stall of all series names none, though a slow one hides it") {
  store("prod", [](WebRequest& each) {
    if (each.route != "/export") each.route = fmt::format("/page-{}", each.bytes % 4);
    if (each.second >= 1200 && each.second < 1220) each.latency_us += 15'000;
  });
  CHECK(found() == Found{"stretch ts>=2026-03-01T09:20Z && ts<2026-03-01T09:20:20Z"});
}

TEST_CASE_FIXTURE(Explaining,
                  "a value that holds for a long time is found, though it has no neighbours") {
  store("prod", [](WebRequest& each) {
    each.region = each.second < 2400 ? "old" : "new";
    slow_down(each, each.region == "new" ? 1.1 : 1);
  });
  const TsvRow row = parse_tsv(ok("latdb explain --format tsv")).at(0);
  CHECK(row.at("condition") == "region=new");
  CHECK_CONTAINS(row.at("same_as"), "ts>=2026-03-01T09:40");
}

TEST_CASE_FIXTURE(Explaining, "it takes selections, metrics and files") {
  store("prod", slow_host);
  CHECK(found("--where 'host!=web-3'").empty());
  CHECK(found("--by name,host") == Found{"slow host=web-3"});
  CHECK_CONTAINS(ok("latdb explain --by name,host"), "No field stands out within the groups");
  CHECK(found("prod.csv --since 30m --every 20m -p 0.9 --metric db_us --metric wall_us") ==
        Found{"slow host=web-3", "slow host=web-3"});
  CHECK_CONTAINS(run("latdb explain --by customer --every 1m -p 0.99").err,
                 "in series too small to have any above their p99");
  write("down.csv", "status,latency_ms\n200,1\n504,\n200,\n200,\n500,2\n");
  CHECK_CONTAINS(run("latdb explain down.csv").err,
                 "run 'down.csv' has 3 samples without a wall_us");
  CHECK_CONTAINS(error("latdb explain --where host=none"), "no sample of prod matches");
  CHECK_CONTAINS(error("latdb explain --metric dbx"), "is not a field");
  CHECK_CONTAINS(error("latdb explain --above 200"), "--above: wall_us is a time");
  CHECK_CONTAINS(error("latdb explain -p 99"), "-p takes a fraction");
  CHECK_CONTAINS(error("latdb explain --base-where host=web-1"), "need a base and a head");
}

TEST_CASE_FIXTURE(Explaining,
                  "two runs: a subgroup that got slower is told from a change in the mix") {
  store("base", slow_payloads);
  Plant plant = slow_payloads;
  Found wanted;
  SUBCASE("nothing changed") {}
  SUBCASE("everything got slower") {
    plant = [](WebRequest& each) { slow_payloads(each), slow_down(each, 1.5); };
  }
  SUBCASE("a host got slower") {
    plant = [](WebRequest& each) {
      slow_payloads(each), slow_down(each, each.host == 3 ? 1.4 : 1);
    };
    wanted = {"slower host=web-3"};
  }
  SUBCASE("a series got slower") {
    plant = [](WebRequest& each) {
      slow_payloads(each), slow_down(each, each.route == "/export" ? 1.4 : 1);
    };
    wanted = {"slower name=/export"};
  }
  SUBCASE("large payloads became commoner") {
    plant = [](WebRequest& each) {
      if (each.bytes < 10'000) each.bytes = 95'000 + each.bytes / 2;
      slow_payloads(each);
    };
    wanted = {"mix bytes>=95000"};
  }
  SUBCASE("the slow route became commoner") {
    plant = [](WebRequest& each) {
      if (each.route != "/export" && each.second % 4 == 0)
        each.route = "/export", slow_down(each, 30);
      slow_payloads(each);
    };
    wanted = {"mix name=/export"};
  }
  store("head", plant, 2);
  CHECK(found("base head") == wanted);
  CHECK(query("SELECT count(*) FROM findings('base', 'head', '-p 0.99')") ==
        std::to_string(wanted.size()));
}

TEST_CASE_FIXTURE(Explaining, "diff points to it after a regression, with a command that works") {
  store("prod",
        [](WebRequest& each) { slow_down(each, each.host == 3 && each.second >= 1800 ? 2 : 1); });
  constexpr std::string_view pointer = "to see which samples got slower: ";
  const std::string told =
      run("latdb diff prod prod --base-where 'ts<-30m' --head-where 'ts>=-30m'").err;
  REQUIRE(told.starts_with(pointer));
  CHECK_CONTAINS(ok(told.substr(pointer.size())), "host=web-3\n");
  CHECK(run("latdb diff prod prod --base-where host=web-1 --head-where host=web-2").err.empty());
}
