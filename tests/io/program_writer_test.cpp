#include <cmath>
#include <regex>

#include "tests/io/scratch.h"
#include "tests/support/checks.h"
#include "variate/core/graph.h"
#include "variate/io/files.h"
#include "variate/ops/builtins.h"

namespace variate::test {
namespace {

const std::string saved_sample = project_file("tests/io/saved_by_0.1.json");

Exprs outputs_of(const Program& program) {
  Exprs values;
  for (const Program::Named& output : program.outputs()) values.push_back(output.value);
  return values;
}

std::vector<Tensor> run(const Program& program, const Feeds& feeds) {
  return Executor({}, 5).run(program, feeds, outputs_of(program));
}

void check_round_trip(const Program& program, const Feeds& feeds) {
  const Program loaded = program_from_json(program_to_json(program));
  const Exprs before = topological_order(outputs_of(program)), after = topological_order(outputs_of(loaded));
  const auto alike = [](const Expr& a, const Expr& b) { return &a->op == &b->op && a.type() == b.type(); };
  CHECK(std::equal(before.begin(), before.end(), after.begin(), after.end(), alike));
  const std::vector<Tensor> expected = run(program, feeds), got = run(loaded, feeds);
  CHECK(std::equal(expected.begin(), expected.end(), got.begin(), got.end(), same_bits));
}

TEST_CASE("every op that can be called on a matrix is saved, with its gradient") {
  const Feeds feeds{{"x", Tensor(std::vector{0.9F, 0.2F, 0.2F, 0.7F}, {2, 2})}};
  int saved = 0;
  for (const auto& entry : op_registry().entries()) {
    INFO(entry.first);
    Program program;
    const ProgramGuard guard(program);
    const Expr x = data("x", {-1, 2});
    try {
      const Expr y = entry.second(Exprs(std::max<std::size_t>(entry.second.signature.required, 1), x), {});
      program.add_output("y", y);
      if (is_float(y.dtype())) program.add_output("slope", gradients(y, {x})[0]);
      run(program, feeds);
    } catch (const Error&) {
      continue;  // it needs attrs, or other dtypes
    }
    check_round_trip(program, feeds);
    ++saved;
  }
  CHECK(saved > 80);
}

TEST_CASE("literals, constants, layout ops and awkward names are saved") {
  Program program;
  const Expr x = program.add_input("%1", {-1, 2}, DType::float32);
  const Expr count = program.add_input("\"n\"\n\u00e9", {}, DType::int64);
  program.add_input("unused", {}, DType::boolean);
  const Expr picked = gather(transpose(x, {1, 0}), std::vector{1, 1, 0}) * slice(x, {0}, {0}, {1});
  program.add_output("%1", gradients(concat({picked, x}), {x})[0]);
  program.add_output("weak", x * 0.1 + sqrt(Expr(2)));
  program.add_output("whole", count + std::int64_t{9007199254740993});
  program.add_output("floats", std::vector{7.038531e-26F, -0.0F, HUGE_VALF, NAN});
  program.add_output("empty", Tensor(DType::int32, {0, 3}));
  program.add_output("checked", after(x, {require(x > 0, x, "nan", "inf")}));
  program.add_output("the input", x);
  check_round_trip(program,
                   {{"%1", Tensor(std::vector{1.0F, 2.0F, 3.0F, 4.0F}, {2, 2})}, {"\"n\"\n\u00e9", 2}});
}

TEST_CASE("draws keep their noise, whatever else was built") {
  Program program;
  const ProgramGuard guard(program);
  const Expr loc = data("loc", {-1});
  random_normal({2});
  const Expr first = LogNormal(loc, 0.5).rsample({4}), second = random_uniform({3});
  program.add_output("second", second);
  program.add_output("slope", gradients(first, {loc})[0]);
  program.add_output("literal", Normal(0, 1).sample({2}));
  program.add_output("seeded", random_normal({2}, DType::float64, ~std::uint64_t{0}));
  program.add_output("fixed", random_normal({2}, DType::float64, Generator{1, 2}));
  check_round_trip(program, {{"loc", std::vector{0.0F, 1.0F}}});
}

TEST_CASE("subgraphs are saved, each once") {
  Program program;
  const ProgramGuard guard(program);
  const Expr x = data("x", {}, DType::float64);
  const auto count_to = [&](const Expr& end, const std::function<Expr(const Expr&)>& step) {
    return while_loop([&](const Exprs& v) { return v[0] < end; },
                      [&](const Exprs& v) { return Exprs{step(v[0])}; }, {x})[0];
  };
  const auto inner = [&](const Expr& v) {
    return count_to(v + 1, [](const Expr& w) { return w + random_uniform({}, DType::float64); });
  };
  program.add_output("walk", count_to(6.0, inner));
  const Expr rounded =
      custom_gradient(floor(x), {x}, [&](const Expr& g, const Expr&) { return Exprs{g * x}; });
  program.add_output("rounded", rounded + with_args(rounded, {ceil(x), x, x}));
  check_round_trip(program, {{"x", 1.5}});

  const std::string text = program_to_json(program);
  CHECK(text.find("subgraph2") != std::string::npos);
  CHECK(text.find("subgraph3") == std::string::npos);
  const Program loaded = program_from_json(text);
  const Expr slope = gradients(loaded.output("rounded"), {loaded.input("x")})[0];
  CHECK(Executor().run(loaded, {{"x", 1.5}}, {slope})[0].item<double>() == 3);
}

TEST_CASE("a long chain with shared nodes is saved in a line for each node") {
  constexpr int length = 30'000;
  Program program;
  Expr value = program.add_input("x", {}, DType::float64);
  for (int i = 0; i < length; ++i) value = maximum(value, value);
  program.add_output("y", value);
  const std::string text = program_to_json(program);
  CHECK(std::count(text.begin(), text.end(), '\n') == length + 12);
  CHECK(topological_order(outputs_of(program_from_json(text))).size() == length + 1);
}

TEST_CASE("what cannot be saved is refused, and the old file stays") {
  const Scratch scratch;
  const std::string path = scratch.write("program.json", "old");
  Program program;
  check_refused([&] { save_program(path, program); }, "program.json: the program has no outputs");
  program.add_output("y", exp(Program().add_input("stray", {}, DType::float64)));
  check_refused([&] { save_program(path, program); }, "'stray' is not an input of this program");
  CHECK(scratch.read("program.json") == "old");
}

// The file is never regenerated. Its outputs, of x and scale, are named after their formulas.
TEST_CASE("a file that version 0.1 saved still opens") {
  const Program program = load_program(saved_sample);
  const auto output = [&](const char* name, double scale = 2) {
    const Feeds feeds{{"x", std::vector{1.0, 3.0}}, {"scale", scale}};
    return Executor({}, 5).run(program, feeds, {program.output(name)})[0].item<double>();
  };
  const double log_density = -1.25 - std::log(8 * std::acos(-1.0));
  CHECK(output("sum of Normal(0, scale).log_prob(x)") == doctest::Approx(log_density).epsilon(1e-14));
  CHECK(output("its slope in scale") == doctest::Approx(0.25).epsilon(1e-14));
  CHECK(output("scale doubled until it reaches 100") == 128);
  CHECK(output("last of x, by a custom gradient") == 3);
  CHECK(output("a uniform draw") == [] {
    const Program fresh;
    const ProgramGuard guard(fresh);
    return Executor({}, 5).run(fresh, {}, {random_uniform({}, DType::float64)})[0].item<double>();
  }());
  check_refused([&] { output("its slope in scale", -1); }, "the model: Normal: scale is -1");
}

TEST_CASE("a saved file with any one name or number changed is planned or refused") {
  const std::string text(io::FileBytes(saved_sample).view());
  const std::regex token(R"re("%\d+"(?=[,\]])|"float64"|true|false|-?\d+(?=[,\]}]))re");
  const Feeds feeds{{"x", std::vector{1.0, 3.0}}, {"scale", 2.0}};
  int planned = 0, refused = 0;
  for (auto found = std::sregex_iterator(text.begin(), text.end(), token); found != std::sregex_iterator();
       ++found) {
    for (const char* other : {R"("x")", R"("%3")", R"("bool")", "true", "-2", "[]"}) {
      try {
        const Program program =
            program_from_json(std::string(text).replace(found->position(), found->length(), other));
        Executor().compile(program, feeds, outputs_of(program));
        ++planned;
      } catch (const Error&) {
        ++refused;
      }
    }
  }
  CHECK(planned > 50);
  CHECK(refused > 50);
}

}  // namespace
}  // namespace variate::test
