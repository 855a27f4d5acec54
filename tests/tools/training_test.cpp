#include <cmath>

#include "tests/support/checks.h"
#include "tests/tools/command_line.h"

namespace variate::test {
namespace {

/// A folder with a program that fits a Normal, and one whose training depends on its noise.
struct Trainer : CommandLine {
  Trainer() {
    write_normal(R"("optimizer": {"name": "Adam", "maximize": "fit", "learning_rate": 0.05},)");
    write("noisy.json", R"({"format": "variate.program", "version": 1, "seed": 3,
        "parameters": {"w": {"dtype": "float32", "shape": [3], "init": {"name": "Normal", "std": 2}},
                       "count": {"dtype": "int64", "shape": []}},
        "nodes": [{"name": "d", "op": "Normal", "args": ["w", 1]}, {"name": "z", "op": "rsample", "args": ["d"]},
                  {"name": "loss", "op": "square", "args": ["z"]}, {"name": "next", "op": "add", "args": ["count", 1]}],
        "updates": {"count": "next"},
        "optimizer": {"name": "Momentum", "minimize": "loss"},
        "outputs": ["count", "w", "z"]})");
  }

  void write_normal(const std::string& more, const std::string& scale = R"("constraint": "positive")") const {
    write("normal.json", R"({"format": "variate.program", "version": 1,
        "inputs": {"x": {"dtype": "float64", "shape": [-1]}},
        "parameters": {"loc": {"dtype": "float64", "shape": []}, "scale": {"dtype": "float64", "shape": [], )" +
                             scale + R"(}},
        "nodes": [{"name": "d", "op": "Normal", "args": ["loc", "scale"]},
                  {"name": "each", "op": "log_prob", "args": ["d", "x"]}, {"name": "fit", "op": "mean", "args": ["each"]}],
        )" + more + R"("outputs": ["fit", "loc", "scale"]})");
  }

  const std::string normal = "run normal.json --feed x=[1,2,6] ";
};

TEST_CASE_FIXTURE(Trainer, "--steps trains to the closed-form estimates, and the saved model runs alone") {
  const std::string trained = variate(normal + "--steps 2000 --save-model model");
  CHECK(number_at(trained, "loc") == doctest::Approx(3).epsilon(1e-6));
  CHECK(number_at(trained, "scale") == doctest::Approx(std::sqrt(14.0 / 3)).epsilon(1e-6));
  CHECK(number_at(variate("run model.npz --feed x=[0] --steps 5"), "loc") == number_at(trained, "loc"));
  check_holds(variate("show model.npz"), "parameter scale : float64[], positive\n");
}

TEST_CASE_FIXTURE(Trainer,
                  "a parameter starts from its set's centre, or from a feed but not a table's column") {
  CHECK(number_at(variate(normal + "--steps 0"), "scale") == 1);
  // Adam's first steps are as long as its learning rate.
  CHECK(number_at(variate(normal + "--feed loc=-9 --steps 2"), "loc") == doctest::Approx(-8.9).epsilon(1e-3));
  write("start.json", R"({"loc": 7})");
  write("table.csv", "x,scale\n1,5\n2,5\n");
  const std::string start = variate("run normal.json --feeds table.csv --feeds start.json --steps 0");
  CHECK(number_at(start, "loc") == 7);
  CHECK(number_at(start, "scale") == 1);
}

TEST_CASE_FIXTURE(Trainer, "training that is saved and loaded equals training that is not") {
  for (const std::string seed : {"", " --seed 9"}) {
    const std::string whole = variate("run noisy.json --steps 7 --save whole" + seed);
    CHECK(number_at(whole, "count") == 7);
    variate("run noisy.json --steps 3 --save part" + seed);
    variate("run noisy.json --steps 0 --load part --save part");
    CHECK(variate("run noisy.json --steps 4 --load part --save part") == whole);
    CHECK(read("part.npz") == read("whole.npz"));
  }
  CHECK(variate("run noisy.json --seed 9") != variate("run noisy.json"));
}

TEST_CASE_FIXTURE(Trainer, "the command line draws as C++ does") {
  const ScopeGuard scope({});
  const Program program = load_program(path("noisy.json"));
  Executor executor;
  executor.run(program.startup());
  check_holds(variate("run noisy.json"), io::tensor_to_json(executor.run(program, {}, {"z"})[0]));
}

TEST_CASE_FIXTURE(Trainer, "a checkpoint outlives a full disk, a run that diverges and one that fails") {
  variate(normal + "--save state");
  const std::string saved = read("state.npz");
  const std::ptrdiff_t files = file_count();
  CHECK(shell("trap '' XFSZ; ulimit -f 1; \"$variate\" 2>err " + normal + "--load state --save state") == 1);
  check_holds(read("err"), "state.npz: cannot write the file");
  check_holds(variate(R"(run normal.json --feed 'x=["nan"]' --steps 9 --save state)", 1),
              "normal.json: step 1: ");
  write_normal(R"("optimizer": {"name": "SGD", "maximize": "fit", "parameters": ["loc"]},)");
  check_holds(variate(R"(run normal.json --feed 'x=["nan"]' --save state)", 1), "'loc' has become nan");
  CHECK(read("state.npz") == saved);
  CHECK(file_count() == files);
}

TEST_CASE_FIXTURE(Trainer, "a terminal gets a progress bar, and an interruption saves the steps so far") {
  write("watch.py", R"(
import os, pty, signal, subprocess
ours, theirs = pty.openpty()
command = [os.environ["variate"], *"run noisy.json --steps 9999999999 --save state".split()]
process = subprocess.Popen(command, stderr=theirs)
print(os.read(ours, 200))
process.send_signal(signal.SIGINT)
print("status", process.wait(), os.read(ours, 9999))
)");
  REQUIRE(shell("python3 watch.py >seen") == 0);
  const auto count =
      static_cast<std::int64_t>(number_at(variate("run noisy.json --load state --steps 0"), "count"));
  for (const char* words : {"/9999999999, ", " s left, 'count' is ", "status 1"})
    check_holds(read("seen"), words);
  check_holds(read("seen"), "interrupted after " + std::to_string(count) + " of");
}

TEST_CASE_FIXTURE(Trainer, "a bad path is refused before the first step") {
  variate(normal + "--save-model model");
  const std::string endless = "--feed x=[1] --steps 9999999999 ";
  check_holds(variate("run normal.json " + endless + "--save none/state", 1), "none/state.npz: cannot write");
  check_holds(variate("run model.npz " + endless + "--save ./model", 1),
              "would replace a file that this command");
  check_holds(variate("run normal.json " + endless + "--save-model normal.json", 1), "would replace");
  check_holds(variate("run normal.json " + endless + "--save a --save-model a.npz", 1), "would replace");
  check_holds(variate("run normal.json " + endless + "--load model", 1),
              "no value for parameter 'loc.moment1'");
  variate(normal + "--steps -1", 2);
}

TEST_CASE_FIXTURE(Trainer, "a bad parameter, update or optimizer is named") {
  check_holds(variate(normal + "--feed scale=0", 1), "parameter 'scale': the value is 0, expected positive");
  const auto refusal = [&](const std::string& more, const std::string& scale = R"("init": 1)") {
    write_normal(more, scale);
    return variate(normal, 1);
  };
  check_holds(refusal("", R"("init": -1, "constraint": "positive")"),
              "normal.json: parameter 'scale': the initial value is -1, expected positive");
  check_holds(refusal("", R"("init": {"name": "Normal", "sd": 1})"), "init: Normal: unknown attr 'sd'");
  check_holds(refusal("", R"("init": "fit")"), "the initial value of 'scale' depends on");
  check_holds(refusal(R"("updates": {"x": "x"},)"), "update 'x': unknown parameter 'x'");
  check_holds(refusal(R"("updates": {"loc": "x"},)"),
              "parameter 'loc' is float64[], but its update is float64[-1]");
  check_holds(refusal(R"("optimizer": {"name": "SGD"},)"), R"(optimizer: expected either "minimize" or)");
  check_holds(refusal(R"("optimizer": {"name": "SGD", "minimize": "fit", "lr": 1},)"), "'lr'");
}

}  // namespace
}  // namespace variate::test
