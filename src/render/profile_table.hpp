#pragma once

#include "src/render/row_writer.hpp"

// Prints what `profile report` and `profile diff` find.
namespace latdb {

// `rows` have the columns of profile_report, and `summary` those of profile_summary.
void write_profile_report(Output& out, OutputFormat format, const Rows& rows, const Row& summary);

struct ProfileComparison {
  Rows rows;    // Of profile_diff.
  Row changes;  // Of profile_summary_diff.
  Row base;     // Of profile_summary.
  Row head;
};
void write_profile_diff(Output& out, OutputFormat format, const ProfileComparison& comparison);

}  // namespace latdb
