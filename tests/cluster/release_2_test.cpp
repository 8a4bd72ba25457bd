// Tables that release 2 filled, from tests/data/cluster-v2.
#include <doctest/doctest.h>

#include "tests/cluster/two_shards.hpp"

using namespace latdb::testing;

namespace {

struct Release2 : TwoShards {
  Release2() : TwoShards(Start::empty) {
    sh(R"sh(zcat "$DATA/cluster-v2/pushed.db.gz" >latency.db; requests 1 200 >app.log
        for node in 1 2; do
          ask $node 'CREATE DATABASE latdb'
          while read -r statement; do ask $node "$statement"; done <"$DATA/cluster-v2/tables.sql"
          for table in sample piece commit format; do
            { echo "INSERT INTO latdb.latdb_$table FORMAT RowBinary"; zcat "$DATA/cluster-v2/$table-$node.gz"; } | ask $node @-
          done
          ask $node "ALTER TABLE latdb.latdb_format UPDATE nodes = ['$URL', '$URL2'] WHERE 1 SETTINGS mutations_sync = 1"
        done)sh");
  }

  // The requests have 1 to `last` milliseconds, and h1 has the odd ones.
  void check_holds(int last) const {
    TsvRow odd = parse_tsv(sh("there report prod --by host --format tsv")).at(1);
    CHECK(odd["host"] + ' ' + odd["n"] + ' ' + odd["mean_us"] ==
          "h1 " + std::to_string(last / 2) + ' ' + std::to_string(last * 500) + ".0");
    for (const char* const arguments :
         {"report prod --format csv | cut -d, -f1-9", "export prod | cut -d, -f1-14"})
      check_same(arguments);
    check_same_but_ids("slowest prod --where host=h0");
  }

  std::string append(int first, int last) const {
    return sh("requests " + std::to_string(first) + ' ' + std::to_string(last) +
              " >>app.log; latdb ingest --append --run prod app.log; latdb push $URL");
  }
};

}  // namespace

TEST_CASE_FIXTURE(Release2, "they open whole, and a log goes on from where it was pushed") {
  check_holds(200);
  CHECK(sh("there runs --format csv | cut -d, -f1,6") == "name,samples\nprod,200\nsmall,20\n");
  for (const char* const arguments : {"budget", "profile report small", "export small"})
    check_same(arguments);

  const std::string said = append(201, 300);
  CHECK_CONTAINS(said, "1 source with 100 samples");
  CHECK_CONTAINS(said, "removed on the cluster: 'gone'");
  check_holds(300);

  sh("latdb remote init --cluster lat $URL $URL2; there rm --keep 9");
  CHECK_CONTAINS(append(301, 400), "1 source with 100 samples");
  check_holds(400);
  CHECK(sh("ask 1 \"SELECT count() FROM latdb.samples WHERE run = 'prod'\"") == "400\n");

  // A new source has codes, now that the tables have room for them.
  sh("requests 501 510 | latdb ingest - --run new; latdb push $URL");
  CHECK(sh("ask 2 'SELECT DISTINCT run FROM latdb.latdb_sample_all WHERE code_1 > 0'") == "new\n");
  check_same("report new --by host");
}
