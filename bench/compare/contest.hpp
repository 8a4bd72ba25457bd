#pragma once

#include <string>
#include <vector>

#include "bench/compare/process.hpp"

namespace latdb::bench {

// One program's way to do a piece of work.
struct Entry {
  Words command;         // A first word that is empty means that the program is missing.
  std::string output{};  // A file that the command makes, removed before each execution.
};

// The median time, the highest peak and the last output of an entry. Zero if it is missing.
using Score = Execution;

// Executes the entries in turn, `rounds` times over. Quick ones get more rounds.
std::vector<Score> hold_contest(const std::vector<Entry>& entries, int rounds);

// Throws unless two CSV answers with headers hold the same rows, in any order, going by the
// columns of `theirs`. Its first `key_columns` are the key. Numbers may differ by the fraction
// `tolerance` if that is given; otherwise only means and deviations may, in their last digits.
void check_agreement(const Score& ours, const Score& theirs, double tolerance = 0,
                     std::size_t key_columns = 1);

// Prints a line of the Markdown table of results. `other` is what latdb is set beside.
void print_heading(const std::string& title);
void print_result(const std::string& work, const Score& ours, const std::string& other_name,
                  const Score& other);

}  // namespace latdb::bench
