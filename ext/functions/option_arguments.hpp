#pragma once

// Table-valued functions that take the options of a command, one to an argument: '--by host'.

#include <vector>

#include "ext/functions/table_function.hpp"

// The end of such a function's schema. The key is to be call_text() and the row's number.
#define LATDB_OPTION_COLUMNS                                                       \
  "argument_0 HIDDEN, argument_1 HIDDEN, argument_2 HIDDEN, argument_3 HIDDEN, "   \
  "argument_4 HIDDEN, argument_5 HIDDEN, argument_6 HIDDEN, argument_7 HIDDEN, "   \
  "argument_8 HIDDEN, argument_9 HIDDEN, argument_10 HIDDEN, argument_11 HIDDEN, " \
  "argument_12 HIDDEN, slice_key HIDDEN PRIMARY KEY) WITHOUT ROWID"

namespace latdb::ext {

constexpr int most_option_arguments = 13;

// Each option and its value, from the argument `first` on. NULLs are left out.
std::vector<std::pair<std::string_view, std::string_view>> option_arguments(
    const Arguments& arguments, int first);
// Differs for any two calls that differ.
std::string call_text(const Arguments& arguments);

}  // namespace latdb::ext
