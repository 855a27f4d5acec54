#include <fmt/format.h>

#include "tests/support/checks.h"
#include "tests/tools/command_line.h"

namespace variate::test {
namespace {

struct Cluster : CommandLine {
  Cluster() {
    write("model.json", R"({"format": "variate.program", "version": 1,
      "inputs": {"x": {"dtype": "float64", "shape": [-1]}, "scale": {"dtype": "float64", "shape": [-1]}},
      "parameters": {"loc": {"dtype": "float64", "shape": [], "init": 0}},
      "nodes": [{"name": "law", "op": "Normal", "args": ["loc", "scale"]},
                {"name": "each", "op": "log_prob", "args": ["law", "x"]},
                {"name": "total", "op": "sum", "args": ["each"]},
                {"name": "standard", "op": "Normal", "args": [0, 1]},
                {"name": "noise", "op": "sample", "args": ["standard"], "attrs": {"shape": [1001]}},
                {"name": "drift", "op": "mean", "args": ["noise"]}],
      "outputs": ["total", "drift"]})");
  }

  /// Standard output, or else the lines that Variate wrote to standard error. A hang counts as a failure.
  std::string on(int ranks, const std::string& arguments, int status = 0) const {
    return launch(ranks, "\"$variate\" " + arguments, status);
  }
  std::string launch(int ranks, const std::string& command, int status = 0) const {
    INFO(command);
    const int got = shell(fmt::format(
        "timeout 60 mpirun --allow-run-as-root --oversubscribe --mca pml ob1 --mca btl self,vader -n {} "
        "{} >out 2>all; status=$?; grep ^variate: all >err; exit $status",
        ranks, command));
    CHECK_MESSAGE(got == status, read("all"));
    return read(status == 0 ? "out" : "err");
  }
};

TEST_CASE_FIXTURE(Cluster, "1, 2 and 3 ranks give the censored likelihood that mpmath does") {
  for (const int ranks : {1, 2, 3}) {
    const std::string out = on(
        ranks, fmt::format("run '{}' --feeds '{}' --feed loc=5.5 --feed scale=1 --shard days,died",
                           project_file("examples/lifetimes.json"), project_file("examples/lifetimes.csv")));
    CHECK(number_at(out, "log_likelihood") == doctest::Approx(-1172.747011410).epsilon(1e-12));
    CHECK(number_at(out, "d_loc") == doctest::Approx(28.9397213045).epsilon(1e-11));
  }
}

TEST_CASE_FIXTURE(Cluster, "so does the example in C++") {
  const std::string example =
      "\"${variate%/*}/examples/sharded\" '" + project_file("examples/lifetimes.csv") + "'";
  CHECK(launch(3, example) == "log-likelihood -1172.747011\n");
}

TEST_CASE_FIXTURE(Cluster, "a rank may have no rows, a draw keeps its noise, and a name may repeat") {
  save_tensor(path("x.npy"), Numbers{1, 2});
  const std::string job = "run model.json --feed x=x.npy --feed 'scale=[1,3]' --seed 4";
  const std::string one = variate(job), three = on(3, job + " --shard x,scale,noise,x");
  for (const char* key : {"total", "drift"})
    CHECK(number_at(three, key) == doctest::Approx(number_at(one, key)).epsilon(1e-14));
}

TEST_CASE_FIXTURE(Cluster, "a size that is fed splits the paths of a loop") {
  const std::string job = " '" + project_file("examples/asian_option.json") +
                          "' --feed spot=100 --feed vol=0.2 --feed paths=1002 --seed 4";
  const std::string one = variate("run" + job), two = on(2, "run" + job + " --shard paths");
  for (const char* key : {"price", "vega"})
    CHECK(number_at(two, key) == doctest::Approx(number_at(one, key)).epsilon(1e-6));
  const std::string steps = on(2, "explain" + job + " --shard paths");
  check_holds(steps, "[501]");
  CHECK(steps.find("[1002]") == std::string::npos);
}

TEST_CASE_FIXTURE(Cluster, "a sharded fit finds the weighted mean") {
  write("rows.csv", "x,scale\n1,1\n2,1\n# a remark\n6,2\n\n4,1\n5,2\n");
  const std::string out = on(2, "fit model.json --maximize total --feeds rows.csv --shard x,scale --json");
  const double loc = io::tensor_from_json(io::parse_json(out).at("estimates").at("loc")).item<double>();
  CHECK(loc == doctest::Approx((7 + 11.0 / 4) / 3.5).epsilon(1e-9));
}

TEST_CASE_FIXTURE(Cluster, "a destination that the first rank cannot write ends all") {
  write("rows.csv", "x,scale\n1,1\n2,1\n");
  for (const std::string command : {"run", "fit --maximize total"}) {
    const std::string job = command + " model.json --feeds rows.csv --save nowhere/fit.npz";
    CHECK(on(2, job + " --shard x,scale", 1) == variate(job, 1));
  }
}

TEST_CASE_FIXTURE(Cluster, "bad input on one rank ends all with one message") {
  write("rows.csv", "x,scale\n1,1\n2,1\n3,1\n4,-1\n");
  CHECK(on(3, "run model.json --feeds rows.csv --shard x,scale", 1) ==
        "variate: model.json: node 'law': Normal: scale[3] is -1, expected positive\n");
  write("rows.csv", "x,scale\n1,1\n2,1\n3,1\nfour,1\n");
  CHECK(on(3, "run model.json --feeds rows.csv --shard x,scale", 1) ==
        variate("run model.json --feeds rows.csv", 1));
}

}  // namespace
}  // namespace variate::test
