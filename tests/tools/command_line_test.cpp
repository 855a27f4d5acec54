#include "tests/tools/command_line.h"

#include "tests/support/checks.h"
#include "variate/executor/place.h"
#include "variate/io/tensor_files.h"

namespace variate::test {
namespace {

const std::string lifetimes = "'" + project_file("examples/lifetimes.json") + "' --feeds '" +
                              project_file("examples/lifetimes.csv") + "' --feed loc=5.5 ";

/// A folder that holds two small programs.
struct Shell : CommandLine {
  Shell() {
    write("twice.json", R"({"format": "variate.program", "version": 1,
        "inputs": {"x": {"dtype": "float32", "shape": [-1]}},
        "nodes": [{"name": "twice", "op": "multiply", "args": ["x", 2]}, {"name": "top", "op": "max", "args": ["x"]}],
        "outputs": {"y": "twice", "../y": "twice"}})");
    write("draw.json", R"({"format": "variate.program", "version": 1,
        "nodes": [{"name": "z", "op": "random_normal", "attrs": {"shape": [1000001]}},
                  {"name": "total", "op": "sum", "args": ["z"]}],
        "outputs": ["total"]})");
  }
};

TEST_CASE_FIXTURE(Shell, "the censored likelihood equals mpmath's on every instruction set") {
  const std::string command = "run " + lifetimes + "--feed scale=1 --instruction-set ";
  for (const std::string& set : instruction_sets()) {
    const std::string printed = variate(command + set);
    CHECK(number_at(printed, "log_likelihood") == doctest::Approx(-1172.7470114107733).epsilon(1e-14));
    CHECK(number_at(printed, "d_loc") == doctest::Approx(28.939721304544465).epsilon(1e-13));
    CHECK(number_at(printed, "d_scale") == doctest::Approx(29.411161835795409).epsilon(1e-13));
  }
}

TEST_CASE_FIXTURE(Shell, "a feed is inline JSON or a file") {
  save_tensor(path("x.npy"), std::vector{1.0, 2.5});
  write("x.json", "[1, 2.5]");
  write("x.csv", "id;X\r\na;1\r\nb;2,5\r\n");
  write("all.json", R"({"x": [1, 2.5]})");
  save_tensors(path("all.npz"), {{"w", 0}, {"x", std::vector{1.0, 2.5}}});
  write("other.csv", "x\n7\n");
  for (const std::string feed : {"--feed x=[1,2.5]", "--feed x=x.npy", "--feed x=x.json", "--feed x=x.csv",
                                 "--feeds x.csv", "--feeds all.json", "--feed x=all.json", "--feed x=all.npz",
                                 "--feeds /dev/stdin <x.csv", "--feeds other.csv --feed x=x.npy"}) {
    CHECK(variate("run " + feed + " twice.json --fetch y") == "{\n  \"y\": [2.0, 5.0]\n}\n");
  }
  check_holds(variate("run twice.json --feeds x.csv --feeds all.json", 1),
              "feed 'x' is in both x.csv and all.json");
}

TEST_CASE_FIXTURE(Shell, "a parameter's value is typed freely, but its key is not") {
  write("p.json", R"({"format": "variate.program", "version": 1, "nodes": [], "outputs": ["scale"],
      "inputs": {"n": {"dtype": "bool", "shape": []}}, "parameters": {"scale": {"dtype": "float64", "shape": []}}})");
  CHECK(number_at(variate("run p.json --feed scale=.5 --feed n=True"), "scale") == 0.5);
  write("all.json", R"({"n": 1, "scael": 2})");
  check_holds(variate("run p.json --feeds all.json", 1),
              "all.json: unknown key 'scael'; did you mean 'scale'?");
}

TEST_CASE_FIXTURE(Shell, "--fetch reaches any node, and numbers that JSON lacks are strings") {
  CHECK(variate(R"(run twice.json --feed 'x=["-inf", 0.1]' --fetch top --fetch x)") ==
        "{\n  \"top\": 0.1,\n  \"x\": [\"-inf\", 0.1]\n}\n");
}

TEST_CASE_FIXTURE(Shell, "--out-dir gets a file for each output, and none lands outside it") {
  CHECK(variate("run twice.json --feed x=[1,2] --fetch y --out-dir a/b").empty());
  CHECK(same_bits(load_tensor(path("a/b/y.npy")), std::vector{2.0F, 4.0F}));
  check_holds(variate("run twice.json --feed x=[1,2] --out-dir a", 1),
              "output '../y' cannot be the name of a file");
  CHECK_FALSE(std::filesystem::exists(path("y.npy")));
  check_holds(variate("run draw.json --out-dir draw.json", 1), "draw.json: cannot make the folder");
  check_holds(variate("run twice.json --feed x=a/b/y.npy --fetch y --out-dir a/b", 1),
              "a/b/y.npy: saving would replace a file that this command uses");
}

TEST_CASE_FIXTURE(Shell, "a .npy file that changes during a run gives an error, not other numbers") {
  // The command has mapped x.npy by the time that it opens the pipe.
  const auto run_after = [&](const std::string& change) {
    save_tensor(path("x.npy"), std::vector<float>(10'000, 1));
    return shell("rm -f y.json; mkfifo y.json; touch -d yesterday x.npy; ({ " + change +
                 "; echo 1; } >y.json &); " +
                 "$variate run add.json --feed x=x.npy --feed y=y.json >out 2>err");
  };
  write("add.json", R"({"format": "variate.program", "version": 1, "outputs": ["total"],
      "inputs": {"x": {"dtype": "float32", "shape": [-1]}, "y": {"dtype": "float32", "shape": []}},
      "nodes": [{"name": "each", "op": "add", "args": ["x", "y"]}, {"name": "total", "op": "sum", "args": ["each"]}]})");
  CHECK(run_after("rm x.npy") == 0);
  CHECK(number_at(read("out"), "total") == 20'000);
  CHECK(run_after("printf 1 1<>x.npy") == 1);
  check_holds(read("err"), "x.npy: the file was written to while it was being read");
  CHECK(run_after(": >x.npy") == 1);
  check_holds(read("err"), "a file was cut short");
}

TEST_CASE_FIXTURE(Shell, "a misspelt column or key is pointed out") {
  const std::string command =
      "run '" + project_file("examples/lifetimes.json") + "' --feed loc=0 --feed scale=1 ";
  write("one.csv", "Ward 3\ndayz;died\n1;1\n");
  write("both.csv", "dayz,dead\n1,1\n");
  save_tensors(path("one.npz"), {{"dayz", std::vector{1.0}}, {"died", std::vector{true}}});
  for (const char* feeds : {"--feeds one.csv", "--feeds both.csv", "--feeds one.npz"})
    check_holds(variate(command + feeds, 1), "; the nearest is 'dayz'");
}

TEST_CASE_FIXTURE(Shell, "a seed fixes the draws on any number of threads") {
  const std::string first = variate("run draw.json --seed 18446744073709551615 --threads 1");
  CHECK(variate("run draw.json --seed 18446744073709551615 --threads 7") == first);
  CHECK(variate("run draw.json --seed 2") != first);
  CHECK(variate("run draw.json") != variate("run draw.json"));
}

TEST_CASE_FIXTURE(Shell, "bench and explain report on the run") {
  const std::string report = variate("bench draw.json --seconds 0 --json");
  CHECK(number_at(report, "runs") == 1);
  CHECK(number_at(report, "median_seconds") >= number_at(report, "min_seconds"));
  CHECK(number_at(report, "first_run_seconds") > 0);
  check_holds(variate("bench draw.json --seconds 0"), "of 1 run;");

  const std::string plan = variate("explain draw.json --seconds 0 --threads 7");
  for (const char* words : {"loop over [1000001]", "on 7 threads", "random_normal", "% ("})
    check_holds(plan, words);
}

TEST_CASE_FIXTURE(Shell, "bad input gets one line and status 1") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"none.json", "none.json: cannot open the file"},
      {"'two\nlines.json'", "two?lines.json"},
      {"twice.json", "'x'"},
      {"twice.json --feed x=3", "'x'"},
      {"twice.json --feed xx=[1]", "unknown feed 'xx'; did you mean 'x'?"},
      {"twice.json --feed x=[1] --feed x=[2]", "feed 'x' is given twice"},
      {"twice.json --feed x=[1,", "feed 'x': '[1,'"},
      {"twice.json --feed x=[1e300]", "feed 'x': 1e+300 at [0] does not fit float32"},
      {"twice.json --feed x=a.xlsx", "feed 'x': a.xlsx: expected a .npy"},
      {"twice.json --feed x=[1] --fetch tpo", "unknown name 'tpo'; did you mean 'top'?"},
      {lifetimes, "feed 'scale' is missing: no --feed gives it, nor a column or key of"},
      {"twice.json --feed x=1,2", "feed 'x': got '1,2', expected a number such as 0.5, a list"},
      {"draw.json >/dev/full", "cannot write to standard output"},
      {lifetimes + "--feed scale=-2", "node 'lifetime': LogNormal: scale is -2"},
  };
  for (const auto& each : cases) {
    const std::string message = variate("run " + each.first, 1);
    check_holds(message, each.second);
    CHECK(message.find('\n') == message.size() - 1);
  }
}

TEST_CASE_FIXTURE(Shell, "bad usage gets status 2") {
  for (const char* arguments :
       {"", "walk draw.json", "run", "run draw.json --json", "run draw.json --feed x",
        "run draw.json --seed -1", "run draw.json --threads 0", "run draw.json --device tpu",
        "run draw.json --instruction-set mmx", "bench draw.json --seconds nan"}) {
    CHECK_FALSE(variate(arguments, 2).empty());
  }
  check_holds(variate("run draw.json --sed=1", 2), "unknown option '--sed'; did you mean '--seed'?");
  check_holds(variate("rnu draw.json", 2), "unknown command 'rnu'; did you mean 'run'?");
  check_holds(variate("run --help"), "--out-dir");
}

}  // namespace
}  // namespace variate::test
