#include "src/race/perf.hpp"

#include <algorithm>

#include "ext/base/error.hpp"
#include "ext/base/text.hpp"
#include "src/race/workshop.hpp"

namespace latdb {

void require_perf() {
  const Workshop workshop;
  if (workshop.output_of("command -v perf || true", "", "the shell").empty()) {
    throw Error(
        "--profile needs perf, which is not on PATH. Debian has it in linux-perf, and Ubuntu in "
        "linux-tools-generic");
  }
  workshop.output_of(under_perf("true", 1, workshop.path("trial")), "",
                     "--profile cannot record here: perf");
}

// cpu-clock works in virtual machines too, and its weights are time. Without the options that begin
// with --no, perf would keep copies of the programs in ~/.debug, and wait a second at the end.
std::string under_perf(const std::string& command, double cpu_s, const std::string& data) {
  constexpr double wanted_samples = 4000;
  return fmt::format(
      "exec perf record -e cpu-clock -F {:.0f} -g --no-buildid --no-buildid-cache --no-bpf-event "
      "-o {} -- /bin/sh -c -- {}",
      std::clamp(wanted_samples / cpu_s, 49.0, 19997.0), as_shell_word(data),
      as_shell_word(command));
}

std::string perf_script_of(const std::string& data) {
  return "exec perf script --no-inline -F comm,tid,time,period,event,ip,sym,dso -i " +
         as_shell_word(data);
}

}  // namespace latdb
