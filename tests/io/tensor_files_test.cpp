#include "variate/io/tensor_files.h"

#include <limits>

#include "tests/io/scratch.h"
#include "variate/io/json_tensor.h"

namespace variate::test {
namespace {

Tensor from_json(const std::string& text) { return io::tensor_from_json(io::parse_json(text)); }

TEST_CASE("tensors come back from .npy and .json files with the same bits") {
  using Limits = std::numeric_limits<double>;
  const std::vector<Tensor> tensors{
      Tensor(std::vector{0.1, -0.0, 1e300, Limits::denorm_min(), -Limits::infinity(), Limits::quiet_NaN()},
             {2, 3}),
      std::vector{0.1F, 16777216.0F, 1e-45F},
      std::vector{std::numeric_limits<std::int64_t>::min(), std::numeric_limits<std::int64_t>::max()},
      Tensor(-7),
      std::vector{true, false},
      Tensor(DType::float64, {2, 0})};
  const Scratch scratch;
  for (const Tensor& tensor : tensors) {
    save_tensor(scratch.path("a.npy"), tensor);
    CHECK(same_bits(load_tensor(scratch.path("a.npy")), tensor));
    save_tensor(scratch.path("a.JSON"), tensor);
    CHECK(same_bits(load_tensor(scratch.path("a.JSON")).to(tensor.dtype()), tensor));
  }
  CHECK(scratch.file_count() == 2);
}

TEST_CASE("a write that fails leaves nothing behind") {
  const Scratch scratch;
  std::filesystem::create_directory(scratch.path("taken.npy"));
  check_refused([&] { save_tensor(scratch.path("taken.npy"), Tensor(1.0)); },
                "taken.npy: cannot write the file");
  check_refused([&] { save_tensor(scratch.path("a.txt"), Tensor(1.0)); },
                "expected a .npy, .json or .csv file");
  check_refused([&] { load_tensor(scratch.path("taken.npy")); }, "taken.npy: cannot read the file");
  check_refused([&] { load_tensor(scratch.path("none.npy")); }, "none.npy: cannot open the file");
  CHECK(scratch.file_count() == 1);
}

TEST_CASE("JSON numbers keep their kind") {
  CHECK(same_bits(from_json("[1, 2]"), std::vector<std::int64_t>{1, 2}));
  CHECK(same_bits(from_json("[0.5, 2] // a comment"), std::vector{0.5, 2.0}));
  CHECK(same_bits(from_json("\xEF\xBB\xBF[true, false]"), std::vector{true, false}));
  CHECK(same_bits(from_json(R"(["9007199254740993"])"), std::vector<std::int64_t>{9007199254740993}));
  CHECK(same_bits(from_json({"\xFF\xFE[\0"
                             "7\0]\0",
                             8}),
                  std::vector<std::int64_t>{7}));
  CHECK(same_bits(io::tensor_from_json(io::parse_json(R"(["0.5", null])"), -1), std::vector{0.5, -1.0}));
  CHECK(io::tensor_to_json(from_json(R"([[1.0, "nan"], [1e22, "-inf"]])")) ==
        R"([[1.0, "nan"], [1e+22, "-inf"]])");
}

TEST_CASE("JSON that is not a tensor is refused") {
  check_refused([] { from_json("[[1, 2], [3]]"); }, "ragged: element [1] is not a list of 2");
  check_refused([] { from_json("[1, [2]]"); }, "ragged: element [1] is a list");
  check_refused([] { from_json("[[1, null]]"); }, "element [0, 1]: got null, expected a number");
  check_refused([] { from_json(R"(["1,5"])"); }, "got the string '1,5', expected a number");
  check_refused([] { from_json("[1, NaN]"); }, R"(are the strings "nan")");
  check_refused([] { from_json("[1, 2,]"); }, "remove the comma");
  check_refused([] { from_json("[1,\n2"); }, "not valid JSON: parse error at line 2");
  check_refused([] { from_json("1e999"); }, "overflow");
  check_refused([] { from_json({"1\0 2", 4}); }, "zero byte");
  check_refused([] { from_json(std::string(13, '[') + std::string(13, ']')); }, "at most 12 dimensions");
  check_refused([] { from_json(std::string(1'000'000, '[')); }, "nested more than 32 deep");
}

TEST_CASE("files fill a program's inputs in their dtypes and ranks") {
  Program program;
  program.add_input("x", {-1}, DType::float32);
  program.add_input("n", {}, DType::int32);
  const std::vector<Program::Input>& inputs = program.inputs();
  const Scratch scratch;

  for (const std::string& path : {scratch.write("a.json", R"({"n": 3.0, "x": [2], "other": "?"})"),
                                  scratch.write("a.csv", "n,x,other\n3,2,?\n")}) {
    const Feeds feeds = load_feeds(path, inputs);
    REQUIRE(feeds.size() == 2);
    CHECK(same_bits(feeds[0].value, std::vector{2.0F}));
    CHECK(same_bits(feeds[1].value, Tensor(3)));
  }
  for (const char* text : {"y,x\n9,1\n9,2\n", "1\n2\n", "1,2\n", "heading\n1\n2\n"}) {
    CHECK(same_bits(load_feed(scratch.write("x.csv", text), inputs[0]).value, std::vector{1.0F, 2.0F}));
  }
  check_refused([&] { load_feed(scratch.write("n.json", "2.5"), inputs[1]); },
                "n.json: 2.5 does not fit int32");
  check_refused([&] { load_feeds(scratch.write("b.csv", "a,b\n1,2\n"), inputs); },
                "b.csv: no column is named");
  check_refused([&] { load_columns(scratch.path("b.csv"), {{"a"}, {"c"}}); }, "no column is named 'c'");
}

}  // namespace
}  // namespace variate::test
