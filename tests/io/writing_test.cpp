#include "tests/io/scratch.h"
#include "variate/io/csv_writer.h"
#include "variate/io/tensor_files.h"

namespace variate::test {
namespace {

namespace fs = std::filesystem;

TEST_CASE("a table has a column for each element of a row") {
  const Tensor cube(std::vector{1, 2, 3, 4}, {2, 1, 2});
  CHECK(io::csv_table({{"a", std::vector{true, false}}, {"b", cube}, {"c", Tensor(0.1F)}}) ==
        "a,\"b[0, 0]\",\"b[0, 1]\",c\ntrue,1,2,0.1\nfalse,3,4,0.1\n");
  check_refused(
      [&] {
        io::csv_table({{"a", std::vector{1.0}}, {"b", cube}});
      },
      "'a' has 1 rows and 'b' has 2");

  const Scratch scratch;
  const Tensor matrix(std::vector{0.1, -0.0, 1e300, 5e-324}, {2, 2});
  save_tensor(scratch.path("m.csv"), matrix);
  CHECK(same_bits(load_tensor(scratch.path("m.csv")), matrix));
}

TEST_CASE("headings stay text in a spreadsheet, and are read back") {
  const Scratch scratch;
  Feeds tensors;
  std::vector<Column> columns;
  for (const char* name : {"=1+1", "-x", "1-2", "TRUE", "a;@b", "say \"a,b\""}) {
    tensors.emplace_back(name, std::vector{static_cast<double>(columns.size())});
    columns.push_back({name});
  }
  save_tensors(scratch.path("t.csv"), tensors);
  CHECK(scratch.read("t.csv") == "'=1+1,'-x,'1-2,'TRUE,\"a;'@b\",\"say \"\"a,b\"\"\"\n0,1,2,3,4,5\n");
  const Feeds found = load_columns(scratch.path("t.csv"), columns);
  for (std::size_t i = 0; i < tensors.size(); ++i) CHECK(same_bits(found[i].value, tensors[i].value));
}

TEST_CASE("a file that is replaced keeps its permissions and the links to it") {
  const Scratch scratch;
  const fs::perms own = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(scratch.write("real.json", "old"), own);
  fs::create_symlink("real.json", scratch.path("link.json"));
  save_tensor(scratch.path("link.json"), Tensor(7));
  CHECK(scratch.read("real.json") == "7\n");
  CHECK(fs::is_symlink(scratch.path("link.json")));
  CHECK(fs::status(scratch.path("real.json")).permissions() == own);
}

}  // namespace
}  // namespace variate::test
