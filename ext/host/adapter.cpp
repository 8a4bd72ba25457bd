#include <new>
#include <stdexcept>

#include "ext/host/api.hpp"
#include "ext/stats/blob.hpp"

namespace latdb::ext {
namespace {

// SQLite's memory for a group, which starts zeroed and is freed without a destructor.
struct GroupSlot {
  Aggregate* state;
  const Function* function;
  bool has_failed;
};

const Function& function_of(sqlite3_context* context) {
  return *static_cast<const Function*>(sqlite3_user_data(context));
}

void report_current_error(sqlite3_context* context, int blob_parameter) noexcept {
  char* const message = current_error(function_of(context).signature, blob_parameter);
  if (message == nullptr) return sqlite3_result_error_nomem(context);
  sqlite3_result_error(context, message, -1);
  sqlite3_free(message);
}

// SQLite does not check the count for a function that is registered for any number of arguments.
void check_arity(const Signature& signature, int size) {
  if (size < signature.required() || (signature.allowed() >= 0 && size > signature.allowed())) {
    throw std::invalid_argument("wrong number of arguments for " + std::string(signature.text()));
  }
}

void call_scalar(sqlite3_context* context, int size, sqlite3_value** values) noexcept {
  const Function& function = function_of(context);
  const Arguments arguments(function.signature, size, values);
  try {
    check_arity(function.signature, size);
    set_result(context, function.call(arguments));
  } catch (...) {
    report_current_error(context, arguments.last_blob());
  }
}

// Calls `use(state, arguments)` on the group's state, which the first call creates.
template <class Use>
void with_group(sqlite3_context* context, int size, sqlite3_value** values, Use use) noexcept {
  auto* const slot = static_cast<GroupSlot*>(sqlite3_aggregate_context(context, sizeof(GroupSlot)));
  if (slot == nullptr) return sqlite3_result_error_nomem(context);
  if (slot->function == nullptr) slot->function = &function_of(context);
  const Arguments arguments(slot->function->signature, size, values);
  try {
    if (slot->state == nullptr) [[unlikely]] {
      if (size >= 0) check_arity(slot->function->signature, size);
      slot->state = slot->function->start().release();
    }
    use(*slot->state, arguments);
  } catch (...) {
    slot->has_failed = true;
    report_current_error(context, arguments.last_blob());
  }
}

void step_group(sqlite3_context* context, int size, sqlite3_value** values) noexcept {
  with_group(context, size, values,
             [](Aggregate& state, const Arguments& arguments) { state.step(arguments); });
}

void inverse_group(sqlite3_context* context, int size, sqlite3_value** values) noexcept {
  with_group(context, size, values, [](Aggregate& state, const Arguments& arguments) {
    static_cast<WindowAggregate&>(state).inverse(arguments);
  });
}

void current_of_group(sqlite3_context* context) noexcept {
  constexpr int no_row = -1;
  with_group(context, no_row, nullptr, [context](Aggregate& state, const Arguments&) {
    set_result(context, static_cast<WindowAggregate&>(state).current());
  });
}

// SQLite also calls this to clean up after an error.
void finish_group(sqlite3_context* context) noexcept {
  auto* const slot = static_cast<GroupSlot*>(sqlite3_aggregate_context(context, 0));
  std::unique_ptr<Aggregate> state(slot == nullptr ? nullptr : slot->state);
  if (slot != nullptr && slot->has_failed) return;
  try {
    if (!state) state = function_of(context).start();
    set_result(context, state->finish());
  } catch (...) {
    report_current_error(context, 0);
  }
}

}  // namespace

int create_function(sqlite3* db, const Function& function, int arity) noexcept {
  constexpr int flags = SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS;
  char name[64] = {};
  function.signature.name().copy(name, sizeof name - 1);
  void* const data = const_cast<Function*>(&function);
  if (function.call != nullptr) {
    return sqlite3_create_function(db, name, arity, flags, data, call_scalar, nullptr, nullptr);
  }
  return sqlite3_create_window_function(db, name, arity, flags, data, step_group, finish_group,
                                        function.is_window ? current_of_group : nullptr,
                                        function.is_window ? inverse_group : nullptr, nullptr);
}

void set_result(sqlite3_context* context, const Result& result) {
  const auto* const blob = std::get_if<Blob>(&result);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): SQLite's own constant.
  const sqlite3_destructor_type copy = SQLITE_TRANSIENT;
  if (const auto* const number = std::get_if<Number>(&result)) {
    if (number->is_integer()) return sqlite3_result_int64(context, number->as_integer());
    sqlite3_result_double(context, number->as_real());
  } else if (const auto* const text = std::get_if<Text>(&result)) {
    sqlite3_result_text64(context, text->bytes.data(), text->bytes.size(), copy, SQLITE_UTF8);
  } else if (blob != nullptr && !blob->bytes.empty()) {
    sqlite3_result_blob64(context, blob->bytes.data(), blob->bytes.size(), copy);
  } else {
    sqlite3_result_null(context);
  }
}

char* current_error(const Signature& signature, int blob_parameter) noexcept {
  const std::string_view name = signature.name();
  const auto name_size = static_cast<int>(name.size());
  try {
    throw;
  } catch (const std::bad_alloc&) {
    return nullptr;
  } catch (const stats::BlobError& error) {
    const std::string_view parameter = signature.parameter(blob_parameter);
    return sqlite3_mprintf("%.*s(): %.*s is %s", name_size, name.data(),
                           static_cast<int>(parameter.size()), parameter.data(), error.what());
  } catch (const std::exception& error) {
    return sqlite3_mprintf("%.*s(): %s", name_size, name.data(), error.what());
  } catch (...) {
    return sqlite3_mprintf("%.*s(): unknown error", name_size, name.data());
  }
}

}  // namespace latdb::ext
