// The coding of blocks, on seeded random samples.

#include "ext/columns/block.hpp"

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <random>

#include "ext/columns/extra.hpp"
#include "ext/columns/json_leaves.hpp"
#include "ext/stats/blob.hpp"

using namespace latdb;

namespace {

class RandomSamples {
 public:
  explicit RandomSamples(std::uint64_t seed) : random_(seed) {}

  Columns make(std::size_t size) {
    Columns samples;
    const std::uint64_t id_gaps = below(3);
    samples.row_count = size;
    for (auto id = static_cast<std::int64_t>(below(1000)); samples.ids.size() < size;) {
      samples.ids.push_back(id += 1 + static_cast<std::int64_t>(below(1 + id_gaps * id_gaps * 50)));
    }
    for (Numbers& numbers : samples.numbers) fill(numbers, size);
    const std::uint64_t first_shape = below(13);
    const std::uint64_t shapes = 1 + below(2) * below(13);
    for (std::size_t row = 0; row < size; ++row) samples.extra.push(object(first_shape, shapes));
    return samples;
  }

 private:
  std::uint64_t below(std::uint64_t end) { return random_() % end; }

  Number number(std::uint64_t shape, std::size_t row) {
    const auto small = static_cast<std::int64_t>(below(100'000));
    switch (shape) {
      case 0:
        return Number::integer(small);
      case 1:
        return Number::integer(small % 4 * 1000);
      case 2:
        return Number::narrowest(static_cast<double>(small) / 100);
      case 3:
        return Number::narrowest(static_cast<double>(1'772'323'200'000 + row * 7 + below(9)) /
                                 1000);
      case 4:
        return Number::real(static_cast<double>(small) / 7);
      case 5:
        return Number::real(static_cast<double>(small % 3 - 1) * 0.0);
      case 6:
        return Number::integer(static_cast<std::int64_t>(random_()));
      case 7:
        return Number::integer(std::array{INT64_MIN, INT64_MAX}.at(row % 2));
      default:
        return Number::real(
            std::ldexp(static_cast<double>(small - 50'000), static_cast<int>(below(1900)) - 1000));
    }
  }

  void fill(Numbers& numbers, std::size_t size) {
    const std::uint64_t shape = below(9);
    const std::uint64_t other_shape = below(3) == 0 ? below(9) : shape;
    const std::uint64_t nulls_in_four = below(2) * below(5);
    for (std::size_t row = 0; row < size; ++row) {
      if (below(4) < nulls_in_four) continue;
      numbers.resize(size);
      numbers.set(row, number(below(5) == 0 ? other_shape : shape, row));
    }
  }

  std::string leaf() {
    constexpr std::array spellings{"0",
                                   "-0",
                                   "0.0",
                                   "-0.50",
                                   "3.10",
                                   "3.1",
                                   "007",
                                   "1e5",
                                   "2.5E-3",
                                   "true",
                                   "null",
                                   "999999999999999999",
                                   "0.0000000000000001",
                                   "18446744073709551616",
                                   R"("")",
                                   R"("a\"b\\")",
                                   R"("0")",
                                   R"("a: {b}, [c]")",
                                   R"("\u00e9 and more than eight")"};
    return below(3) == 0 ? fmt::format("{}.{:03}", below(500), below(1000))
                         : spellings.at(below(spellings.size()));
  }

  std::string object(std::uint64_t first_shape, std::uint64_t shapes) {
    switch ((first_shape + below(shapes)) % 13) {
      case 0:
        return "";
      case 1:
        return "{}";
      case 2:
        return fmt::format(R"({{"db_ms":{}.{},"host":"h{}"}})", below(90), below(1000), below(3));
      case 3:
        return fmt::format(R"({{"id":"{:016x}"}})", random_());
      case 4:
        return fmt::format(R"({{"a":{},"b":{}}})", leaf(), leaf());
      case 5:
        return fmt::format(" {{ \"a\" :\n{} , \"c\": [ ] , \"d\" : {{ }} }} ", leaf());
      case 6:
        return fmt::format(R"({{"a":{{"b":[{},[{}],{{"c":{}}}]}}}})", leaf(), leaf(), leaf());
      case 7:
        return fmt::format(R"({{"a":{},"a":{},"a#2":{}}})", leaf(), leaf(), leaf());
      case 8:
        return fmt::format(R"({{"a.b":{},"a":{{"b":{}}},"":{}}})", leaf(), leaf(), leaf());
      case 9:
        return fmt::format(R"({{"key{}":{}}})", below(2000), leaf());
      case 10:
        return fmt::format(R"({{"k\"\\":{}}})", leaf());
      case 11:
        return below(40) == 0 ? R"({"cut":"sho)" : R"({"a":1})";
      default:
        return below(40) == 0 ? "[1] 2" : R"({a: 'json5', b: 0x1f,})";
    }
  }

  std::mt19937_64 random_;
};

std::vector<std::string> texts_of(const Texts& texts, std::size_t size) {
  std::vector<std::string> all(size);
  for (std::size_t i = 0; i < size; ++i) all[i] = texts[i];
  return all;
}

}  // namespace

TEST_CASE("a packed block unpacks to the very samples that it was made from") {
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    CAPTURE(seed);
    const std::size_t size = seed % 150 == 3  ? Columns::block_rows
                             : seed % 10 == 0 ? 1000
                                              : 1 + seed % 70;
    const Columns samples = RandomSamples(seed).make(size);
    const StoredBlock stored = encode_block(samples, BlockUse::packed);
    CHECK(stored.last_id == samples.ids.back());
    const Columns back = decode_block(stored, ColumnChoice::whole_rows());
    CHECK(back.ids == samples.ids);
    CHECK(back.numbers == samples.numbers);
    CHECK(texts_of(back.extra, size) == texts_of(samples.extra, size));
  }
}

TEST_CASE("columns that are printed and cut again are the same columns") {
  const FieldFilter all = [](const std::string&) { return true; };
  int cut_whole = 0;
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    CAPTURE(seed);
    const std::size_t size = 1 + seed % 70;
    Columns first = RandomSamples(seed).make(size);
    if (cut_extra(first, all)) continue;
    ++cut_whole;
    const Texts written = std::exchange(first.extra, {});
    Columns second{size};
    second.extra = printed_extra(first);
    REQUIRE(texts_of(second.extra, size) == texts_of(written, size));
    const std::vector<std::uint32_t> sizes = extra_sizes(first, consecutive_rows(0, size));
    for (std::size_t row = 0; row < size; ++row) CHECK(sizes[row] == written[row].size());

    REQUIRE_FALSE(cut_extra(second, all));
    REQUIRE(second.fields.size() == first.fields.size());
    const auto check_same = [](const FieldColumn& one, const FieldColumn& other) {
      CHECK(one.forms == other.forms);
      CHECK(one.values == other.values);
      CHECK(texts_of(one.tokens.texts(), one.tokens.size()) ==
            texts_of(other.tokens.texts(), other.tokens.size()));
    };
    check_same(first.layouts, second.layouts);
    for (const auto& [name, field] : first.fields) check_same(field, second.fields.at(name));
  }
  CHECK(cut_whole > 200);
}

TEST_CASE("rows keep their extra among others, whether that is cut or text") {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    CAPTURE(seed);
    std::mt19937_64 random(seed);
    Columns joined;
    std::vector<std::string> wanted;
    for (std::uint64_t part = 0; part < 4; ++part) {
      Columns samples = RandomSamples(seed * 4 + part).make(50);
      samples.ids.clear();
      std::vector<std::uint32_t> rows(random() % 120);
      for (std::uint32_t& row : rows) {
        row = static_cast<std::uint32_t>(random() % 50);
        wanted.emplace_back(samples.extra[row]);
      }
      if (Columns cut = samples;
          part % 2 == 0 && !cut_extra(cut, [](const std::string&) { return true; }))
        (samples = std::move(cut)).extra = {};
      joined.append(samples, rows);
    }
    joined.pad();
    CHECK(texts_of(printed_extra(joined), joined.size()) == wanted);
    const StoredBlock block = encode_block(joined, BlockUse::cache);
    CHECK(texts_of(decode_block(block, {.has_text = true}).extra, joined.size()) == wanted);
  }
}

TEST_CASE("a cache holds every field, and gives only those that are asked for") {
  Columns samples{3000};
  for (std::int64_t i = 0; i < 3000; ++i)
    samples.extra.push(fmt::format(R"({{"id":"r{}","host":"h{}"}})", i, i % 3));
  const StoredBlock cache = encode_block(samples, BlockUse::cache);
  const Columns ids =
      decode_block(cache, {.fields = [](const std::string& name) { return name == "id"; }});
  REQUIRE(ids.fields.size() == 1);
  CHECK(ids.fields.at("id").json(2999) == R"("r2999")");
  CHECK(decode_block(cache, {.has_text = true}).extra[2999] == R"({"id":"r2999","host":"h2"})");
}

TEST_CASE("any changed byte of a block is found") {
  const StoredBlock stored = encode_block(RandomSamples(4).make(20), BlockUse::packed);
  for (std::size_t i = 0; i < stored.data.size(); ++i) {
    StoredBlock damaged = stored;
    damaged.data[i] ^= 0x10;
    CHECK_THROWS_AS(decode_block(damaged, {}), stats::BlobError);
  }
}

// The bytes were worked out by hand from docs/blobs.md. Stored blocks rely on them.
TEST_CASE("a block has the layout of docs/blobs.md") {
  Columns samples{3, {7, 8, 9}};
  Numbers& wall = samples.numbers.front();
  wall.resize(3);
  wall.set(0, Number::real(1.5));
  wall.set(2, Number::integer(4));
  for (const char* extra : {R"({"a":"x"})", R"({"a":2.50})", ""}) samples.extra.push(extra);
  using namespace std::string_literals;
  std::string wanted = "latB\1\3"s;
  // One place; real, NULL, real; no differences, least 15, step 25, one plane of 0 and 1.
  wanted += "\7wall_us\15\1\0\3\2\0\2\0\36\31\1\2\0\1"s;
  // No places; token, token, absent; one token of length 7, unquoted; indexes all 0.
  wanted += "\6layout\27\0\0\3\1\1\0\1\0\34\1\0\7{\"a\":0}\0\0\1\0"s;
  // Two places; token, decimal, absent; one quoted token of length 1; its index; 250.
  wanted += "\2.a\26\2\0\3\1\4\0\1\0\6\1\0\1x\0\0\1\0\0\364\3\1\0"s;
  stats::append_checksum(wanted);
  CHECK(encode_block(samples, BlockUse::packed).data == wanted);
}

TEST_CASE("leaves are named as users type them, and lose their escapes") {
  CHECK(flat_members(R"({"a":{"b":[1,{"c":"x"}]}, "d":null, "e":[], "a.b[0]":2})") ==
        StringMap{{"a.b[0]", "1"}, {"a.b[1].c", "x"}, {"d", "null"}, {"a.b[0]#2", "2"}});
  CHECK(leaf_text(R"("\"\\\/\n\t \u0041\u00e9\u20ac\ud83d\ude00")") ==
        "\"\\/\n\t A\u00e9\u20ac\U0001f600");
  for (const char* text : {"[1]", R"({"a":1)", R"({"a":1}})", R"({"a":"b)"})
    CHECK_FALSE(leaf_names(text));
}
