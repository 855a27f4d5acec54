#include <fmt/format.h>

#include "tests/support/checks.h"
#include "tests/tools/command_line.h"
#include "variate/distributions/registry.h"

namespace variate::test {
namespace {

struct Seeing : CommandLine {
  /// Writes p.json, with the vector input x and the output y.
  void program(const std::string& nodes, const std::string& dtype = "float64") const {
    write("p.json",
          R"({"format": "variate.program", "version": 1, "inputs": {"x": {"shape": [-1], "dtype": ")" +
              dtype + R"("}}, "outputs": ["y"], "nodes": [)" + nodes + "]}");
  }
};

TEST_CASE_FIXTURE(Seeing, "a drawing has each node and edge, and names stay text") {
  program(R"({"name": "a\"]; \\N &lt;", "op": "exp", "args": ["x"]},
             {"name": "y", "op": "multiply", "args": ["a\"]; \\N &lt;", 2]})");
  CHECK(variate("show p.json --dot") == R"dot(digraph program {
  node [shape=box];
  n0 [label="x\nfloat64[-1]", shape=ellipse];
  n3 [label="output y", style=bold];
  subgraph cluster0 {
  label="\"node 'a\\\"]; \\\\N &amp;lt;'\"";
  n1 [label="exp(_)\nfloat64[-1]"];
  }
  subgraph cluster1 {
  label="node 'y'";
  n2 [label="multiply(_, 2)\nfloat64[-1]"];
  }
  n0 -> n1;
  n1 -> n2;
  n2 -> n3;
}
)dot");
}

TEST_CASE_FIXTURE(Seeing, "a summary has NumPy's statistics of the finite values") {
  program(R"({"name": "y", "op": "negative", "args": ["x"]})");
  const auto summary = [&](const std::string& x) {
    return variate("run p.json --summary --fetch x --feed 'x=" + x + "'");
  };
  CHECK(summary(R"([1, 2, 2, 4, "nan", "inf"])") == R"(x : float64[6]
  left out: 1 nan, 1 infinite
  mean 2.25, deviation 1.25831
  min 1, 2.5% 1.075, 25% 1.75, 50% 2, 75% 2.5, 97.5% 3.85, max 4
  1 |####################                     1
  2 |######################################## 2
  3 |                                         0
  4 |####################                     1
)");
  CHECK(summary("[]") == "x : float64[0]\n");
  CHECK(summary("[0.5]") == "x : float64[1] = [0.5]\n");
  check_holds(summary("[-1e308, 1e308]"), "mean 0, deviation 1.41421e+308");
  check_holds(summary("[1000000000.25, 1000000000.75]"), "mean 1000000000.5, deviation 0.353553");
  check_holds(summary("[0, 5e-324]"), "max 4.94066e-324");
}

TEST_CASE_FIXTURE(Seeing, "list and help describe what the registries hold") {
  check_holds(variate("list"), "transforms:\n  AbsTransform AffineTransform");
  check_holds(variate("list families"), "\nLogNormal\n");
  for (const auto& entry : distribution_registry().entries())
    CHECK(variate("help " + entry.first).starts_with(entry.first));
  check_holds(variate("help LogNormal"), "  scale: positive\nsupport: positive\nmethods:\n  log_prob");
  check_holds(variate("help Bernoulli"), "logits: a number (in place of the one above)");
  check_holds(variate("help Uniform"), "support: numbers within bounds that the parameters set");
  CHECK(variate("help mean") ==
        "mean(x) is a tensor op.\nattrs:\n  axis keepdim\nmean(distribution) is a method.\n");
  check_holds(variate("help lognormal", 1), "did you mean 'LogNormal'?");
  check_holds(variate("help run"), "--summary");
  check_holds(variate("help"), "check-grad");
  check_holds(variate("chek-grad p.json", 2), "did you mean 'check-grad'?");
}

TEST_CASE_FIXTURE(Seeing, "check-grad holds the noise, and keeps float64's digits for a float32 program") {
  program(
      R"({"name": "d", "op": "LogNormal", "args": [0, "x"]}, {"name": "y", "op": "rsample", "args": ["d"]})",
      "float32");
  CHECK(variate("check-grad p.json --seed 1 --feed x=[1e-6,0.5,3]") == "y by x: agrees at 3 of 3 elements\n");
  check_holds(variate("check-grad p.json --feed x=[-1]", 1), "scale[0] is -1");
  program(R"({"name": "d", "op": "Gamma", "args": ["x", 1]}, {"name": "y", "op": "rsample", "args": ["d"]})");
  check_holds(variate("check-grad p.json --seed 1 --feed x=[2]"), "not checked: it moves a draw");
}

TEST_CASE_FIXTURE(Seeing, "check-grad finds a wrong gradient, even where the plain sum is constant") {
  program(
      R"({"name": "s", "op": "stop_gradient", "args": ["x"]}, {"name": "y", "op": "softmax", "args": ["s"]})");
  CHECK(shell("\"$variate\" check-grad p.json --feed x=[1,2] >out 2>err") == 1);
  check_holds(read("out"), "y by x: DIFFERS at [0]: the gradient is 0,");
  program(
      R"({"name": "s", "op": "stop_gradient", "args": ["x"]}, {"name": "y", "op": "multiply", "args": ["s", "x"]})");
  CHECK(shell("\"$variate\" check-grad p.json --feed x=[3] >out 2>err") == 1);
  CHECK(read("out") == "y by x: DIFFERS: the gradient is 3, but differences give 6\n");
}

TEST_CASE_FIXTURE(Seeing, "results go to one file, which can be fed again") {
  program(R"({"name": "y", "op": "sum", "args": ["x"]})");
  const std::string run = "run p.json --fetch x --fetch y ";
  CHECK(variate(run + "--feed x=[0.1,2] --csv") == "x,y\n0.1,2.1\n2,2.1\n");
  for (const std::string file : {"r.csv", "r.json", "r.npz"}) {
    CHECK(variate(fmt::format("{}--feed x=[0.1,2] --out {}", run, file)).empty());
    CHECK(variate(fmt::format("{}--csv --feeds {}", run, file)) == "x,y\n0.1,2.1\n2,2.1\n");
  }
  check_holds(variate(run + "--feeds r.csv --out r.csv", 1), "would replace a file that this command uses");
  check_holds(variate(run + "--feeds r.csv --out r.xlsx", 1), "expected a .csv, .json or .npz file");
}

TEST_CASE_FIXTURE(Seeing, "a process that dies or fails as it writes leaves the old file, and no other") {
  program(R"({"name": "y", "op": "full", "args": [[100000], 1.5]})");
  for (const std::string file : {"r.csv", "r.npz"}) {
    write(file, "old");
    // Past this size a write raises a signal, or fails if that is ignored.
    const std::string command = "ulimit -c 0; ulimit -f 8; \"$variate\" run p.json --out " + file + " 2>err";
    CHECK(shell("exec 2>err; " + command) > 1);
    CHECK(shell("trap '' XFSZ; " + command) == 1);
    check_holds(read("err"), file + ": cannot write the file");
    CHECK(read(file) == "old");
  }
  CHECK(file_count() == 4);
}

}  // namespace
}  // namespace variate::test
