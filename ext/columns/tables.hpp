#pragma once

#include <functional>
#include <optional>

#include "ext/base/rows.hpp"

namespace latdb {

class DistantRuns;

// Reading a database without linking SQLite, which the loadable extension must not do.
class Tables {
 public:
  // A row of a result. It lasts for the call that gets it.
  class Record {
   public:
    virtual Value::Type type(int column) const = 0;
    virtual std::int64_t integer(int column) const = 0;
    virtual double real(int column) const = 0;
    // Or a blob's bytes. Empty for NULL.
    virtual std::string_view text(int column) const = 0;

    bool is_null(int column) const { return type(column) == Value::Type::null; }

   protected:
    ~Record() = default;
  };

  virtual ~Tables() = default;
  // The `parameters` are integers or text. `use` may run other statements, but not this one.
  virtual void for_each(const std::string& sql, const std::vector<Value>& parameters,
                        const std::function<void(const Record&)>& use) = 0;

  std::shared_ptr<DistantRuns> distant;  // If the database mirrors a cluster.
};

}  // namespace latdb
