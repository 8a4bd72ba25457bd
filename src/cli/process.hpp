#pragma once

#include <exception>
#include <string>

// How the program starts and ends, whatever the command.
namespace latdb {

// Makes a file-size limit an error rather than a kill, and keeps files off closed standard streams.
void prepare_process();

// Keeps the memory of a long ingest flat.
void prepare_for_ingest();

// The message for the exception that ended a command.
std::string explain_failure(const std::exception& error, const std::string& database_path);

// If a signal asked the program to stop, ends it with that signal, so that a script stops too.
void end_if_stopped();

}  // namespace latdb
