#pragma once

// A sample in latdb_sample, and back.

#include "src/transfer/cluster/link/row_binary.hpp"
#include "src/transfer/cluster/protocol/fields.hpp"

namespace latdb::cluster {

// The SampleColumns before `failed`. Each is a Float64, with two bytes in `exact`.
constexpr std::size_t real_columns = 6;

// What its Float64 holds.
double stored_real(const Numbers& numbers, std::size_t row);
// The number that a Float64 stands for, given the row's `exact`.
std::optional<Number> exact_number(double real, std::string_view exact, std::size_t column);
// Whether that is a real, as a condition.
std::string is_real_in_sql(std::size_t column);
// What the view `samples` adds to the positions of a part to give its ids.
std::int64_t first_id_of(std::uint64_t source, std::uint32_t part);

// Rows of latdb_sample in ClickHouse's format Native, which it reads column by column.
class SampleBlock {
 public:
  // What the samples of one part have in common.
  struct Origin {
    std::string_view run;
    std::uint64_t source;
    std::uint64_t push;
    std::uint32_t part;
    std::string_view name;
    const Value& seq_len;
    std::string_view labels;
  };
  // What the rows have besides their samples.
  struct Additions {
    std::int64_t position;  // These two are those of the first.
    std::int64_t untimed;
    Texts flat{};
    std::vector<Codes> codes{};
  };

  explicit SampleBlock(bool has_codes);

  // "(run, source, ...)", for an INSERT.
  std::string column_list() const;
  void add(const Origin& origin, const Columns& samples, const Additions& more);
  bool is_full() const {
    return rows_ >= Columns::block_rows || text_bytes_ >= Columns::block_text_bytes;
  }
  // Appends the rows to `out`, and forgets them.
  void move_to(RowEncoder& out);

 private:
  struct Column {
    std::string name;
    std::string_view type;
    RowEncoder values{};
  };

  std::vector<Column> columns_;
  RowEncoder lengths_;  // The values of seq_len, which follow its marks for NULL.
  std::size_t rows_ = 0;
  std::size_t text_bytes_ = 0;
};

}  // namespace latdb::cluster
