#include "variate/io/csv.h"

#include <cmath>

#include "tests/io/scratch.h"

namespace variate::test {
namespace {

using Cases = std::vector<std::pair<std::string, std::string>>;

Feeds lifetimes(const std::string& text) {
  return io::parse_csv_columns(text, {{"time"}, {"failed", DType::boolean}});
}

Tensor column(const std::string& text, DType dtype = DType::float64) {
  return io::parse_csv_columns(text, {{"x", dtype}}).at(0).value;
}

TEST_CASE("a column may say what a cell with no value stands for") {
  using Numbers = std::vector<double>;
  const Feeds table = io::parse_csv_columns("a,b\n1,\n,NA\n\n,\n3,4\n",
                                            {{"a", DType::int32, -1}, {"b", DType::float32, INFINITY}});
  CHECK(table[0].value.to_vector<double>() == Numbers{1, -1, 3});
  CHECK(table[1].value.to_vector<double>() == Numbers{INFINITY, INFINITY, 4});
  CHECK(io::parse_csv_matrix("1,\n,4\n", {"", DType::float64, 0}).to_vector<double>() == Numbers{1, 0, 0, 4});
  for (const char* text : {"x\n\n1\n\n\n2\n\n", "x\r\n\r\n1\r\n\"\"\r\n\r\n2\r\n"}) {
    const Tensor alone = io::parse_csv_columns(text, {{"x", DType::float64, 7}})[0].value;
    CHECK(alone.to_vector<double>() == Numbers{7, 1, 7, 7, 2});
  }
  check_refused(
      [] {
        io::parse_csv_columns("x\n1\n", {{"x", DType::int64, 0.5}});
      },
      "the missing value of 'x'");
}

TEST_CASE("a table reads the same however it was saved") {
  const Cases cases{
      {"plain", "time,failed\n1.5,1\n-20,0\n"},
      {"no last line break", "time,failed\n1.5,1\n-20,0"},
      {"byte-order mark and CRLF", "\xEF\xBB\xBFtime,failed\r\n1.5,1\r\n-20,0\r\n"},
      {"CR", "time,failed\r1.5,1\r-20,0\r"},
      {"semicolons and decimal commas", "time;failed\n1,5;1\n-20;0\n"},
      {"semicolons and decimal points", "time;failed\n1.5;1\n-20;0\n"},
      {"quoted decimal commas", "time,failed\n\"1,5\",1\n-20,0\n"},
      {"tabs", "time\tfailed\n1.5\t1\n-20\t0\n"},
      {"bars", "time|failed\n1.5|1\n-20|0\n"},
      {"quotes and spaces", " \"time\" , failed \n \" 1.5\" ,\"1\"\n-20 , 0 \n"},
      {"spaces that do not break", "time\u00A0,failed\n \u00A0 1.5,1\n-20,0\u00A0\n"},
      {"letter case", "TIME,Failed\n1.5,TRUE\n-20,False\n"},
      {"empty rows", "\ntime,failed\n\n1.5,1\n,\n  \n-20,0\n\n"},
      {"a title that names a column", "Time, in days\nsep=;\ntime;failed\n1,5;1\n-20;0\n"},
      {"other columns", ",note,failed,time\n1,\"a, \"\"b\"\"\nc\",yes,1.5\n2,,no,-20\n"},
      {"separators at the ends of lines", "time,failed,\n1.5,1,,\n-20,0\n"},
      {"comments", "# time,failed\n1.5,1\n# a remark\n# and, more\n-20,0\n# 7,1"},
      {"quotes in comments", "# a, \"b\ntime,failed\n# c, \"d\n1.5,1\n# e\"\n# f, \"g\" h\n-20,0\n"},
      {"a quote in a cell with none around it", "time,failed,note\n1.5,1,5\" pipe\n-20,0,\n"},
      {"a title that leaves a quote open", "\"Time study\ntime,failed\n1.5,1\n-20,0\n"},
      {"the same above quoted headings", "\"Time study\n\"time\",\"failed\"\n1.5,1\n-20,0\n"},
      {"a title with quotes", "\"Time\" study\ntime,failed\n1.5,1\n-20,0\n"},
      {"other spellings", "time,failed\n+15E-1,1.0\n\u221220.,0.0\n"},
  };
  for (const auto& each : cases) {
    INFO(each.first);
    const Feeds feeds = lifetimes(each.second);
    REQUIRE(feeds.size() == 2);
    CHECK(same_bits(feeds[0].value, std::vector{1.5, -20.0}));
    CHECK(same_bits(feeds[1].value, std::vector{true, false}));
  }
}

TEST_CASE("a bad or doubtful cell is refused with its place") {
  const Cases cases{
      {"time,failed\r\n1,1\r\n,0\r\n", "line 3, column 1 (time): the cell is empty"},
      {"title\n\ntime,failed\nNA,1\n", "line 4, column 1 (time): 'NA' is not a number"},
      {"time,failed\n1.5 days,1\n", "'1.5 days' is not a number"},
      {"time,failed\n1e999,1\n", "'1e999' does not fit float64"},
      {"time,failed\n1,2\n", "line 2, column 2 (failed): 2 does not fit bool"},
      {"time,failed\n1,5,1\n", "line 2: the row has 3 cells, expected 2"},
      {"time,failed\n1\n", "line 2: the row has 1 cell, expected 2"},
      {"time,failed\n\"1,1\n2,0\n", "line 2: a quote is left open"},
      {"time,failed\n\"1\"5,1\n", "line 2: a quote is left open, or is closed inside a cell"},
      {"time,failed\n1\"5,1\n", "line 2, column 1 (time): '1\\\"5' is not a number"},
      {"id,time,failed\n# 4,1,1\n", "line 2: the line may be a comment or a row"},
      {"time,failed\n7,1\n\"1,234\",1\n",
       "line 3, column 1 (time): '1,234' may have a decimal mark or a thousands separator"},
      {"time;failed\n1.234;1\n", "line 2, column 1 (time): '1.234' may have a decimal mark"},
      {"time;failed\n0,5;1\n1.234;1\n",
       "line 3, column 1 (time): '1.234' is among numbers with both points and commas"},
      {"time;failed\n1.234,5;1\n", "'1.234,5' is not a number; write it with no thousands separator"},
      {"time,failed,time\n1,1,1\n", "columns 1 and 3 are both named 'time'"},
      {"\xFF\xFEt", "UTF-16"},
  };
  for (const auto& each : cases) check_refused([&] { lifetimes(each.first); }, each.second);
  check_refused([] { column("x\n1\n\"\"\n2\n"); }, "line 3, column 1 (x): the cell is empty");
}

TEST_CASE("a quoted header gives its separator, even if only its first column is wanted") {
  CHECK(same_bits(column("\"x\",\"y\"\n306,1\n"), std::vector{306.0}));
}

TEST_CASE("a stray quote above a table with no header loses no row") {
  const auto matrix = [](const char* text) { return io::parse_csv_matrix(text, {.name = ""}); };
  for (const char* text :
       {"\"Ward 3\ntime\n3\n\"4\"\n5\n", "\"Ward 3\n\"3\"\n\"4\"\n\"5\"\n", "\"\n3\n4\n5\n"})
    CHECK(matrix(text).to_vector<double>() == std::vector{3.0, 4.0, 5.0});
  check_refused([&] { matrix("\"1,2,3\n4,5,\"6\"\n7,8,9\n"); }, "line 1: a quote is left open");
}

TEST_CASE("one cell settles the decimal mark for the others") {
  CHECK(same_bits(column("x\n1,234\n0,5\n"), std::vector{1.234, 0.5}));
  CHECK(same_bits(column("x;y\n1.234;0\n1.25;0\n"), std::vector{1.234, 1.25}));
  CHECK(same_bits(column("x\n1.234\n"), std::vector{1.234}));
}

TEST_CASE("a cell must fit its dtype") {
  CHECK(column("x\n9007199254740993\n", DType::int64).item<std::int64_t>() == 9007199254740993);
  CHECK(column("x\n3.0\n", DType::int32).item<int>() == 3);
  CHECK(column("x\n0.1\n", DType::float32).item<float>() == 0.1F);
  CHECK(std::isinf(column("x\n-inf\n", DType::float32).item<float>()));
  CHECK(column("x\n").size() == 0);
  check_refused([] { column("x\n2.5\n", DType::int64); }, "2.5 does not fit int64");
  check_refused([] { column("x\n9007199254740993.0\n", DType::int64); }, "does not fit int64 exactly");
  check_refused([] { column("x\n3000000000\n", DType::int32); }, "3000000000 does not fit int32");
  check_refused([] { column("x\n1e300\n", DType::float32); }, "does not fit float32");
}

TEST_CASE("names that differ only in case keep their own columns") {
  const Feeds feeds = io::parse_csv_columns("x,other\n1,2\n", {{"X"}, {"x"}});
  REQUIRE(feeds.size() == 1);
  CHECK(feeds[0].name == "x");
}

TEST_CASE("a large table keeps its order, with or without line breaks inside quotes") {
  for (const std::string note : {"plain", "\"1\n2,3\n4,5\n6,7\""}) {
    std::string text = "x,note\n";
    std::vector<std::int64_t> numbers;
    for (int row = 0; row < 100'000; ++row)
      text += std::to_string(numbers.emplace_back(row)) + "," + note + "\n";
    CHECK(same_bits(column(text, DType::int64), numbers));
    const std::string line = note == "plain" ? "line 100002" : "line 400002";
    check_refused([&] { column(text + "oops,\n"); }, line + ", column 1 (x)");
  }
}

TEST_CASE("a table without a known header is a matrix") {
  const Tensor expected(std::vector{1.5, 2.0, 3.0, 4.0}, {2, 2});
  for (const char* text :
       {"1.5,2\n3,4\n", "a,b\n1.5,2\n3,4\n", "Title\n\na;b\n1,5;2\n3;4\n", "# 2 rows\n1.5\t2\n3\t4"}) {
    CHECK(same_bits(io::parse_csv_matrix(text, {}), expected));
  }
  const Cases refused{{",a\n0,1.5\n1,2.5\n", "may hold row labels"},
                      {"NA\n1\n", "line 1, column 1: 'NA' is not a number"},
                      {"a,1\n2,3\n", "line 1, column 1: 'a' is not a number"},
                      {"a,b\n", "there are no numbers"}};
  for (const auto& each : refused) check_refused([&] { io::parse_csv_matrix(each.first, {}); }, each.second);
}

}  // namespace
}  // namespace variate::test
