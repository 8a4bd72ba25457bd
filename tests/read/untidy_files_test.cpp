#include "tests/read/ingested_file.hpp"

using namespace latdb::testing;

TEST_CASE("the way a file is encoded makes no difference") {
  const Sandbox sandbox;
  sandbox.write("a.csv", "op,wall_us\ndécode,5\n");
  sandbox.write("a.jsonl", "{\"op\":\"décode\",\"wall_us\":5}\n");
  sandbox.write("a.log", "op=décode wall_us=5\n");
  for (const std::string filter :
       {"iconv -f UTF-8 -t UTF-16", "iconv -f UTF-8 -t UTF-32", R"(sed 's/$/\r/')",
        R"(tr '\n' '\r')", R"(sed '1s/^/\xef\xbb\xbf/')", R"(sed 's/5/\x1b[1;32m5\x1b[0m/')"}) {
    sandbox.ok("for f in a.*; do " + filter +
               " < $f > in-$f; done; latdb ingest --run r --replace in-*");
    CHECK_MESSAGE(
        sandbox.query("SELECT name, wall_us, count(*) FROM samples GROUP BY 1, 2") == "décode|5|3",
        filter);
  }
}

TEST_CASE("a table is read through what people and spreadsheets put around it") {
  for (const char* content :
       {"Latency (ms),\n\nop,latency_ms\nget,1\n,\n\nput,2\n",
        "sep=;\n OP ; Latency MS \n\"get\";\"1\"\nput;2;;\n",
        "# op,latency_ms\nget,1\n# paused\nput,2\n", "op,latency_ms\nget,1\nop,latency_ms\nput,2\n",
        "op,latency_ms\nget,1\n\nlatency_us,host,op\n2000,a,put\n",
        "op,latency\n,ms\nget,1\nop,latency\n,s\nput,0.002\n",
        "op,note,latency_ms\nget,\"two\nlines, \"\"quoted\"\"\",1\nput,,2\n",
        "op\tlatency_ms\tmeta\nget\t1\t{\"a\":1}\nput\t2\t{\"a\":2}\n",
        " op  | latency_ms\n-----+-----------\n get | 1\n put | 2\n(2 rows)\n"}) {
    CHECK_MESSAGE(IngestedFile(content).rows() == "get|1000 put|2000", std::string(content));
  }
}

TEST_CASE("a list's heading may come again with another unit") {
  CHECK(IngestedFile("latency (ms)\n1\nlatency (us)\n2\n").rows("wall_us") == "2 1000");
}

TEST_CASE("rows that sum up a table are no samples") {
  for (const char* content :
       {"id,wall_us\n1,4\nSubtotal,4\n2,6\nMean,5\n",
        "op,wall_us\na,4\nb,6\n\nTotal:,10\nAverage,5\n", "host,wall_us\na,4\nb,6\nmax,6\n",
        "op,id,wall_us\na,1,4\nb,2,6\nsum,,10\n"}) {
    const IngestedFile file(content);
    CHECK(file.rows("wall_us") == "4 6");
    CHECK_CONTAINS(file.receipt(), "sum up the table and were skipped");
  }
}

TEST_CASE("an operation called total or sum is a series like any other") {
  CHECK(IngestedFile("op,wall_us\nadd,1\nsum,2\n").rows() == "add|1 sum|2");
  CHECK(IngestedFile("op,wall_us\nadd,1\ntotal,2\nadd,3\ntotal,4\n").rows() ==
        "add|1 total|2 add|3 total|4");
  CHECK(IngestedFile("op,wall_us\nadd,1\ntotal,2\ntotal,3\n").rows() == "add|1 total|2 total|3");
}

TEST_CASE("a file's numbers show its decimal mark") {
  for (const char* content :
       {"id;latency_ms\n1;1.234\n2;0,5\n", "id,latency_ms\n1,\"1,234\"\n2,0.5\n",
        "id;latency_ms\n1;1\u202f234\n2;0.5\n", "latency_ms=1.234,0\nlatency_ms=0,5\n",
        "latency_ms\n1'234\n0,500\n", "took=\"1.234 ms\"\ntook=0,5 ms\n",
        "load;wall_us\n0,25;1.234.000\n0,5;500\n"}) {
    CHECK_MESSAGE(IngestedFile(content).rows("wall_us") == "500 1234000", std::string(content));
  }
  CHECK(IngestedFile("load;wall_us\n0,25;1.234\n").rows("wall_us") == "1234");
  CHECK(IngestedFile("seq_len;wall_us\n2.048;1.234\n").rows("seq_len, wall_us") == "2048|1234");
  CHECK(IngestedFile("cpus=0,1 wall_us=1.234\ncpus=2,3 wall_us=2.345\n").rows("wall_us") ==
        "1.234 2.345");
}

TEST_CASE("a number that could be either of two stops the ingest, even with --skip-bad") {
  const std::string commas = "id,wall_us\n1,7\n2,\"1,234\"\n";
  const std::string points = "id;wall_us\n1;7\n2;1.234\n";
  CHECK_CONTAINS(IngestedFile(commas, "--skip-bad").refusal(),
                 "in:3: '1,234' is ambiguous: pass --decimal-mark");
  CHECK_CONTAINS(IngestedFile(points).refusal(), "in:3: '1.234' is ambiguous");
  CHECK_CONTAINS(IngestedFile("version=1.2 wall_us=1,234\n").refusal(), "is ambiguous");
  CHECK(IngestedFile(commas, "--decimal-mark point").rows("wall_us") == "7 1234");
  CHECK(IngestedFile(commas, "--decimal-mark comma").rows("wall_us") == "1.234 7");
  CHECK(IngestedFile(points, "--decimal-mark comma").rows("wall_us") == "7 1234");
  CHECK_CONTAINS(IngestedFile("id;wall_us\n1;1,5\n2;2.5\n").refusal(),
                 "in:3: wall_us '2.5' does not have the file's decimal mark");
}

TEST_CASE("a comma that could part two columns is not taken for a decimal mark") {
  CHECK_CONTAINS(IngestedFile("0,1204\n", "--unit us").refusal(),
                 "in:1: '0,1204' could be one number or several columns");
  CHECK(IngestedFile("0,1204\n", "--unit us --decimal-mark comma").rows("wall_us") == "0.1204");
  CHECK_CONTAINS(IngestedFile("get 12,5\n", "--columns op,wall_us").refusal(), "--decimal-mark");
  CHECK(IngestedFile("get 12,5\n", "--columns op,wall_us --decimal-mark comma").rows() ==
        "get|12.5");
}

TEST_CASE("numbers in extra follow the file's decimal mark") {
  CHECK(IngestedFile("wall_us;bytes;load;ip\n1,5;1.234;0,5;192.168.100.200\n").rows("extra") ==
        R"({"bytes":1234,"load":0.5,"ip":"192.168.100.200"})");
  CHECK(IngestedFile("wall_us;bytes\n1;1.234\n").rows("extra") == R"({"bytes":"1.234"})");
}

TEST_CASE("one date shows the order of day and month for the whole file") {
  const std::string moment = "datetime(ts, 'unixepoch')";
  CHECK(
      IngestedFile("date,time,wall_us\n01/02/2026,09:30,1\n13/02/2026,1:05 PM,2\n").rows(moment) ==
      "2026-02-01 09:30:00 2026-02-13 13:05:00");
  CHECK(
      IngestedFile("01/02/2026 09:30:00 wall_us=1\n01/13/2026 09:30:00 wall_us=2\n").rows(moment) ==
      "2026-01-02 09:30:00 2026-01-13 09:30:00");
}

TEST_CASE("an ambiguous or unreadable date stays in extra, with a note") {
  const IngestedFile ambiguous("date,wall_us\n01/02/2026,1\n");
  CHECK(ambiguous.rows("ts, extra") == R"(|{"date":"01/02/2026"})");
  CHECK_CONTAINS(ambiguous.receipt(),
                 "line 2: date '01/02/2026' could have the day or the month first");
  const IngestedFile unreadable("timestamp,wall_us\nyesterday,1\n");
  CHECK(unreadable.rows("ts, extra") == R"(|{"timestamp":"yesterday"})");
  CHECK_CONTAINS(unreadable.receipt(), "is not a date");
}

TEST_CASE("a second list under another heading is refused") {
  for (const std::string heading : {"write latency (us)", "# p99 of writes [us]:", "write_us"}) {
    const std::string lists = "read latency (ms)\n1\n\n" + heading + "\n100\n";
    for (const char* options : {"--skip-bad", "--value 'read latency (ms)'"}) {
      CHECK_CONTAINS(IngestedFile(lists, options).refusal(),
                     "in:4: '" + heading + "' starts a list");
    }
  }
  CHECK(IngestedFile("latency_us\n1\nwill try once more (5 s)\n2 # slow\nwrite latency (us)\n")
            .rows("wall_us") == "1 2");
}

TEST_CASE("a failure without a time is no header, title or row of units") {
  for (const std::string name : {"/time", "latency", "get"}) {
    for (const std::string rest : {",,eu,error\n", ",,us,timeout\n", ",null,eu,refused\n"}) {
      for (const std::string& rows : {name + rest + "a,1,eu,\n", "a,1,eu,\n" + name + rest}) {
        CHECK_MESSAGE(IngestedFile("op,wall_us,region,error\n" + rows + "a,2,eu,\n")
                              .rows("name, wall_us, failed") == name + "||1 a|1|0 a|2|0",
                      rows);
      }
    }
  }
}

TEST_CASE("summaries in several words, and repeated subtotals, are no samples") {
  for (const char* content :
       {"iter,wall_us\n1,4\n2,6\np99,6\nTotal time,10\nMean (us),5\n99th percentile,6\n",
        "host,wall_us\na,4\nSubtotal,4\nb,6\nSubtotal,6\nMean latency,5\n",
        "query,wall_us\ntotal sales,4\ncount users,6\n"}) {
    CHECK_MESSAGE(IngestedFile(content).rows("wall_us") == "4 6", std::string(content));
  }
}

TEST_CASE("--name-field keeps a last row called total") {
  const std::string csv = "op,wall_us\nparse,1\ntotal,3\n";
  CHECK_CONTAINS(IngestedFile(csv).receipt(), "--totals keep reads them");
  CHECK(IngestedFile(csv, "--totals keep").rows() == "parse|1 total|3");
  CHECK(IngestedFile(csv, "--name-field op").rows() == "parse|1 total|3");
}

TEST_CASE("a damaged record is not passed over as chatter") {
  for (const char* content :
       {"ms,op\n1,a\n#N/A,b\n", "ms,op\n1,a\n#DIV/0!,b\n", "id,ms\n1,1\n#2,5\n",
        "op,ms,status\nget,1,200\nput,timeout\n", "op,host,ms\nget,a,1\nget,b\n",
        "op ms host\nget 1 a\nput 900\nget 2 a\n", "op ms host\nget 1 a\nget user 900 a\nget 2 a\n",
        "latency_ms\n1\n>5000\n", "latency_ms\n1\n< 1\n", "latency_ms\n1\n#N/A\n",
        "I {\"ms\":1}\n\nI {\"ms\":9\n", "I {\"ms\":1}\n\nI {\"id\":1} {\"ms\":9}\n"}) {
    CHECK_CONTAINS(IngestedFile(content).refusal(), "in:3: ");
  }
}

TEST_CASE("a name may start with #, and comments and chatter stay skipped") {
  CHECK(IngestedFile("op,wall_us\n#general,1\n# get,2\n#paused,\n#a,b\nb,3\n").rows() ==
        "#general|1 b|3");
  CHECK(IngestedFile("op,id,wall_us\na,1,1\nDone, exiting\n").rows() == "a|1");
  CHECK(IngestedFile("op wall_us host\na 1 x\nran for 5 seconds\nErrors: 0\na 2 x\na 3 x\n")
            .rows("wall_us") == "1 2 3");
}
