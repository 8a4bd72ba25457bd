#include "bench/compare/contest.hpp"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <map>

#include "ext/base/error.hpp"
#include "ext/base/text.hpp"

namespace latdb::bench {
namespace {

using Record = std::map<std::string_view, std::string_view>;

std::map<std::string, Record> by_key(std::string_view csv, std::span<const std::string_view> key) {
  const std::vector<std::string_view> lines = split(trim(csv), '\n');
  const std::vector<std::string_view> names = split(trim(lines.front()), ',');
  std::map<std::string, Record> records;
  for (std::size_t i = 1; i < lines.size(); ++i) {
    const std::vector<std::string_view> cells = split(trim(lines[i]), ',');
    Record record;
    for (std::size_t c = 0; c < std::min(names.size(), cells.size()); ++c)
      record[names[c]] = cells[c];
    std::string identity;
    for (const std::string_view column : key)
      (identity += identity.empty() ? "" : " ") += record.at(column);
    records[identity] = record;
  }
  return records;
}

std::string seconds_text(double seconds) {
  return seconds < 1 ? fmt::format("{:.3g} ms", seconds * 1000) : fmt::format("{:.3g} s", seconds);
}

}  // namespace

std::vector<Score> hold_contest(const std::vector<Entry>& entries, int rounds) {
  constexpr int rounds_if_quick = 21;
  std::vector<std::vector<double>> times(entries.size());
  std::vector<Score> scores(entries.size());
  for (int round = 0; round < std::max(rounds, rounds_if_quick); ++round) {
    for (std::size_t i = 0; i < entries.size(); ++i) {
      const Entry& entry = entries[i];
      if (entry.command.front().empty() || (round >= rounds && times[i].front() > 0.1)) continue;
      if (!entry.output.empty()) {
        std::remove(entry.output.c_str());
        sync();  // Or this execution would pay for writing out the one before.
      }
      Execution execution = execute(entry.command);
      times[i].push_back(execution.seconds);
      scores[i].peak_megabytes = std::max(scores[i].peak_megabytes, execution.peak_megabytes);
      scores[i].output = std::move(execution.output);
    }
  }
  for (std::size_t i = 0; i < entries.size(); ++i) {
    std::sort(times[i].begin(), times[i].end());
    if (!times[i].empty()) scores[i].seconds = times[i][times[i].size() / 2];
  }
  return scores;
}

void check_agreement(const Score& ours, const Score& theirs, double tolerance,
                     std::size_t key_columns) {
  if (ours.seconds == 0 || theirs.seconds == 0) return;
  std::vector<std::string_view> key = split(split(theirs.output, '\n').front(), ',');
  key.resize(key_columns);
  const auto our_records = by_key(ours.output, key);
  const auto their_records = by_key(theirs.output, key);
  if (our_records.size() != their_records.size() || our_records.empty()) {
    throw Error("the answers have {} and {} rows", our_records.size(), their_records.size());
  }
  for (const auto& [name, record] : their_records) {
    for (const auto& [column, text] : record) {
      const std::string_view our_text = our_records.at(name).at(column);
      if (our_text == text) continue;
      const bool is_moment = column.starts_with("mean") || column.starts_with("std");
      const double a = std::stod(std::string(our_text));
      const double b = std::stod(std::string(text));
      if (std::abs(a - b) > std::abs(b) * std::max(tolerance, is_moment ? 1e-9 : 0)) {
        throw Error("the answers differ: {} of {} is {} and {}", column, name, our_text, text);
      }
    }
  }
}

void print_heading(const std::string& title) {
  fmt::print("\n| {} | latdb | Peak | Beside | Time | Peak | latdb is |\n", title);
  fmt::print("|---|--:|--:|---|--:|--:|---|\n");
}

void print_result(const std::string& work, const Score& ours, const std::string& other_name,
                  const Score& other) {
  if (ours.seconds == 0) return;
  fmt::print("| {} | {} | {:.0f} MB | {} | ", work, seconds_text(ours.seconds), ours.peak_megabytes,
             other_name);
  if (other.seconds == 0) {
    fmt::print("skipped | | |\n");
  } else {
    const double ratio =
        std::max(ours.seconds, other.seconds) / std::min(ours.seconds, other.seconds);
    fmt::print("{} | {:.0f} MB | {:.{}f}x {} |\n", seconds_text(other.seconds),
               other.peak_megabytes, ratio,
               ratio < 2    ? 2
               : ratio < 10 ? 1
                            : 0,
               ours.seconds < other.seconds ? "faster" : "slower");
  }
  std::fflush(stdout);
}

}  // namespace latdb::bench
