// Each packet that ping sent is one sample, and each that it counts as lost is a failure.

#include "tests/read/application_files.hpp"

using namespace latdb::testing;

namespace {

constexpr const char* linux_heading = "PING h (192.0.2.1) 56(84) bytes of data.\n";

std::string reply_line(int number, const std::string& rest = "time=1.5 ms") {
  return "64 bytes from 192.0.2.1: icmp_seq=" + std::to_string(number) + " ttl=64 " + rest + "\n";
}
std::string summary_line(int sent, int received) {
  return std::to_string(sent) + " packets transmitted, " + std::to_string(received) + " received\n";
}

}  // namespace

TEST_CASE_FIXTURE(ApplicationFiles, "ping's samples agree with its own summary") {
  const std::pair<const char*, const char*> counts[] = {
      {"ping-loss.log", "h|4|2|25500"},           {"ping-D.log", "127.0.0.1|10|4|71"},
      {"ping-O.log", "127.0.0.1|7|2|58"},         {"ping-busybox.log", "127.0.0.1|5|2|152"},
      {"ping-unreachable.log", "192.0.2.2|4|4|"}, {"ping-6.log", "::1|2|0|51"}};
  for (const auto& file : counts) {
    CAPTURE(file.first);
    check_appending(text_of(file.first));
    CHECK(totals("name, count(*), sum(failed), max(wall_us)") == file.second);
  }
  check_appending(in_cri_parts(text_of("ping-O.log")), 3);
  CHECK(totals("count(*), sum(failed)") == "7|2");
  ingest_file("ping-D.log");
  CHECK(totals("count(ts), sum(failed AND ts BETWEEN 1798766329.4 AND 1798766329.8)") == "10|2");
  CHECK_CONTAINS(refusal("$DATA/applications/ping-q.log"), "without -q");
}

TEST_CASE_FIXTURE(ApplicationFiles,
                  "a gap in ping's numbers is a loss, unless its reply comes late") {
  const std::string lost = "group_concat(extra ->> 'icmp_seq')";
  ingest_text(reply_line(7) + reply_line(10));
  CHECK(totals(lost, "failed") == "8,9");
  ingest_text(reply_line(65534) + reply_line(1));
  CHECK(totals(lost, "failed") == "65535,0");

  const std::string late = linux_heading + reply_line(2) + "no answer yet for icmp_seq=3\n" +
                           reply_line(4) + reply_line(3, "time=1500 ms") +
                           reply_line(4, "time=9 ms (DUP!)") + reply_line(4, "time=9 ms") +
                           reply_line(40) + reply_line(41) + summary_line(41, 5);
  check_appending(late);
  CHECK(totals("count(*), sum(failed), sum(wall_us)") == "41|36|1506000");

  // Runs one after another, with or without their headings.
  const std::string run = linux_heading + reply_line(2) + summary_line(3, 1);
  check_appending(run + run);
  CHECK(totals("count(*), sum(failed)") == "6|4");
  ingest_text(reply_line(1) + reply_line(1) + reply_line(2) + reply_line(1) + reply_line(3));
  CHECK(totals("count(*), sum(failed)") == "6|1");
  // Lines that were taken out of the file are no losses.
  CHECK_CONTAINS(ingest_text(linux_heading + reply_line(1) + reply_line(9) + summary_line(9, 9)),
                 "more replies than the file has");
  CHECK(totals("count(*), sum(failed)") == "2|0");
}

TEST_CASE_FIXTURE(ApplicationFiles, "ping on macOS and Windows") {
  ingest_text(
      "PING h (192.0.2.1): 56 data bytes\nRequest timeout for icmp_seq 0\n"
      "92 bytes from gw (192.0.2.9): Destination Host Unreachable\n"
      "Request timeout for icmp_seq 1\n" +
      reply_line(1, "time=1200.5 ms") + reply_line(2) +
      "4 packets transmitted, 2 packets received, 50.0% packet loss\n");
  CHECK(samples("wall_us, failed") == "|1\n|1\n1500|0\n1200500|0");

  const std::string windows =
      "Pinging h [192.0.2.1] with 32 bytes of data:\r\nRequest timed out.\r\n"
      "Reply from 192.0.2.1: bytes=32 time=24ms TTL=47\r\n"
      "Reply from 192.0.2.9: Destination host unreachable.\r\n"
      "Reply from 192.0.2.1: bytes=32 time<1ms TTL=47\r\n";
  check_appending(windows);
  CHECK(samples("name, wall_us, failed") == "h||1\nh||1\nh|0|0\nh|24000|0");
}

TEST_CASE_FIXTURE(ApplicationFiles, "ping's output is refused where its losses cannot be known") {
  CHECK_CONTAINS(refusal_of_text(std::string(linux_heading) +
                                 "PING g (192.0.2.7) 56(84) bytes of data.\n" + reply_line(1)),
                 "input:3: two pings write here at once");
  CHECK_CONTAINS(refusal_of_text(linux_heading + summary_line(2'000'000'000, 0)), "pass the limit");
}
