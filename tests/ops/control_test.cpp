#include <cmath>

#include "tests/support/checks.h"
#include "tests/support/plain_evaluation.h"

namespace variate::test {
namespace {

using Body = std::function<Exprs(const Exprs&)>;
using Repeat = std::function<Exprs(int passes, const Body&, const Exprs&)>;

Exprs looped(int passes, const Body& body, const Exprs& start) {
  const Exprs last = while_loop([&](const Exprs& v) { return v[0] < passes; },
                                [&](const Exprs& v) {
                                  return joined({v[0] + 1}, body({v.begin() + 1, v.end()}));
                                },
                                joined({0}, start));
  return {last.begin() + 1, last.end()};
}

Exprs unrolled(int passes, const Body& body, Exprs values) {
  while (passes-- > 0) values = body(values);
  return values;
}

/// `y`, its gradients, those of their sines, and so on.
Exprs derivatives(Expr y, const Exprs& wrt, int orders) {
  Exprs all{y};
  for (int order = 0; order < orders; ++order) {
    const Exprs slopes = gradients(y, wrt);
    y = 0;
    for (const Expr& slope : slopes) y += sum(sin(slope));
    all = joined(all, slopes);
  }
  return all;
}

void check_same(const Exprs& got, const Exprs& want, double tolerance = 1e-10) {
  const std::vector<Tensor> values = Executor().run(Program(), {}, joined(got, want));
  for (std::size_t i = 0; i < got.size(); ++i) {
    CAPTURE(i);
    const Tensor& expected = values[got.size() + i];
    CHECK(holds(values[i], expected.shape(), expected.to_vector<double>(), tolerance));
  }
}

/// With a vector among the sources the loop is reversed, and with a few scalars alone it runs forward.
void check_against_unrolled(
    const std::function<Expr(const Repeat&, const Expr&, const Expr&, const Expr&)>& f, int orders = 2) {
  const Expr x = Numbers{0.3, -0.7, 1.1}, a = Tensor(0.8), b = Tensor(-0.4);
  for (const Exprs& wrt : {Exprs{x, a, b}, Exprs{a, b}})
    check_same(derivatives(f(looped, x, a, b), wrt, orders), derivatives(f(unrolled, x, a, b), wrt, orders));
}

TEST_CASE("a while loop runs one copy of its body, with fresh noise on each pass") {
  const Expr limit = Tensor(100.0);
  const auto doubling = [](const Exprs& v) { return Exprs{v[0] * 2, v[1] + 1}; };
  const auto under_limit = [&](const Exprs& v) { return all(v[0] < limit); };
  const Exprs last = while_loop(under_limit, doubling, {Numbers{1, 3}, Tensor(0)});
  CHECK(holds(last[0], {2}, {64, 192}));
  CHECK(holds(last[1], {}, {6}));
  CHECK(holds(while_loop(under_limit, doubling, {limit, Tensor(0)})[1], {}, {0}));

  const auto step = [](const Exprs& v) { return Exprs{v[0] + Noise(v[0], 1).normal()}; };
  const Expr walk = looped(1000, step, {full({20'000}, 0)})[0];
  CHECK(holds(var(walk), {}, {1000}, 0.04));
  CHECK(to_string(Program(), {walk}).size() < 1500);
}

TEST_CASE("a loop value that starts as a literal takes the type that the body gives it") {
  const Expr table = cast(array({1, 2, 3, 4, 5, 6}, {3, 2}), DType::float32);
  const Exprs last = while_loop([](const Exprs& v) { return v[0] < 3; },
                                [&](const Exprs& v) {
                                  return Exprs{v[0] + 1, v[1] + gather(table, v[0]), v[2] / 2, 7};
                                },
                                {0, 0, 1, Tensor(0.0F)});
  CHECK(last[0].type() == Type{DType::int64});
  CHECK(last[1].type() == Type{DType::float32, {2}});
  CHECK(holds(last[1], {2}, {9, 12}));
  CHECK(holds(last[2], {}, {0.125}));
  CHECK(holds(last[3], {}, {7}));
}

TEST_CASE("a loop that does not keep its values' types is refused") {
  const auto error = [](const Body& body, const Expr& start) {
    return error_of([&] { looped(2, body, {start}); });
  };
  CHECK(error([](const Exprs& v) { return Exprs{v[0] + 0.5}; }, Tensor(1)) ==
        "while_loop: the body turns int32[] into float64[]");
  CHECK(error([](const Exprs& v) { return Exprs{sum(v[0])}; }, Numbers{1, 2}) ==
        "while_loop: the body turns float64[2] into float64[]");
  CHECK(error([](const Exprs&) { return Exprs{}; }, 1) == "while_loop: the body turns 2 values into 1");
  CHECK(error_of([] {
          while_loop([](const Exprs& v) { return v[0] > 0; }, std::identity(), {Numbers{1, 2}});
        }) == "while_loop: the condition is bool[2], expected one bool");
}

TEST_CASE("a loop's derivatives are those of the same steps written out") {
  SUBCASE("to the third order, through values that feed each other and captures that depend on each other") {
    check_against_unrolled(
        [](const Repeat& repeat, const Expr& x, const Expr& a, const Expr& b) {
          const Expr c = a * b;
          const auto body = [&](const Exprs& v) {
            return Exprs{v[1], sin(v[0] * a) + c * x, v[2] + sum(v[0]), v[3]};
          };
          const Exprs last = repeat(5, body, {x * b, full_like(x, 1), Tensor(0.0), a});
          return last[2] * last[3] + a;
        },
        3);
  }
  SUBCASE("nested, and one after another") {
    check_against_unrolled([](const Repeat& repeat, const Expr& x, const Expr& a, const Expr& b) {
      const auto inner = [&](const Exprs& v) {
        return repeat(3, [&](const Exprs& w) { return Exprs{tanh(w[0] * a + v[0] * b)}; }, {v[0] + x});
      };
      return sum(repeat(
          2, [&](const Exprs& v) { return Exprs{cos(v[0]) * b}; }, repeat(4, inner, {x}))[0]);
    });
  }
  SUBCASE("reading a series along either axis, in passes that fill the notes of its gradient many times") {
    check_against_unrolled([](const Repeat& repeat, const Expr& x, const Expr& a, const Expr& b) {
      const Expr series = sin(unsqueeze(arange(0, 23, 1, DType::float64), 1) * x * b),
                 across = transpose(series, {1, 0});
      const auto step = [&](const Exprs& v) {
        const Expr change = gather(series, v[0]) * gather(series, -v[0]) + gather(across, v[0], 1);
        return Exprs{v[0] + 1, tanh(a * v[1] + change)};
      };
      return sum(repeat(23, step, {Tensor(0), x})[1]);
    });
  }
  SUBCASE("with no passes") {
    check_against_unrolled([](const Repeat& repeat, const Expr& x, const Expr& a, const Expr& b) {
      return sum(repeat(0, [&](const Exprs& v) { return Exprs{log(v[0]) * b}; }, {x * a * a})[0]);
    });
  }
  SUBCASE("with gradients, stop_gradient, a custom rule and a NaN that is not picked in the body") {
    check_against_unrolled([](const Repeat& repeat, const Expr& x, const Expr& a, const Expr& b) {
      const auto leapfrog = [&](const Exprs& v) {
        const Expr momentum = v[1] + 0.1 * gradients(StudentT(3, b, a).log_prob(v[0]), {v[0]})[0];
        return Exprs{v[0] + 0.1 * momentum * stop_gradient(a), where(v[0] > 0, sqrt(v[0]), momentum)};
      };
      const auto rounding = [&](const Exprs& v) {
        return Exprs{a * custom_gradient(floor(v[0]), {v[0]},
                                         [&](const Expr& g, const Expr&) { return Exprs{g * cos(v[0])}; })};
      };
      return sum(square(repeat(2, rounding, {repeat(4, leapfrog, {x, x * b})[0]})[0]));
    });
  }
}

TEST_CASE("a few scalars' gradients need no reverse loop") {
  const Expr a = Tensor(0.5), x = Numbers{1, 2};
  const Expr y = looped(3, [&](const Exprs& v) { return Exprs{sin(v[0] * a)}; }, {x})[0];
  CHECK(to_string(Program(), gradients(y, {a})).find("reverse_loop") == std::string::npos);
  CHECK(to_string(Program(), gradients(y, {x})).find("reverse_loop") != std::string::npos);
}

TEST_CASE("the number of passes may depend on the data") {
  const Program program;
  const ProgramGuard guard(program);
  const Expr x = data("x", {-1}, DType::float64);
  const Expr root = while_loop([&](const Exprs& v) { return max(abs(square(v[0]) / x - 1)) > 1e-15; },
                               [&](const Exprs& v) { return Exprs{(v[0] + x / v[0]) / 2}; }, {x})[0];
  const Expr slope = gradients(root, {x})[0];
  Executor executor;
  for (const Numbers& roots : {Numbers{2, 3, 5}, Numbers{1e4, 0.5, 7, 1e-3}, Numbers{4}}) {
    const Expr r = roots;
    const std::vector<Tensor> got =
        executor.run(program, {{"x", square(r).eval()}}, {slope, gradients(slope, {x})[0]});
    check_same({got[0], got[1]}, {0.5 / r, -0.25 / pow(r, 3)}, 1e-6);
  }
}

// With more passes than there are slots for states, the backward pass computes some of them again.
TEST_CASE("the backward pass sees the noise of the forward pass") {
  for (const auto& [size, passes] : {std::pair(2, 1), {2, 7}, {2, 5000}, {150'000, 25}}) {
    const Program program;
    const ProgramGuard guard(program);
    const Expr start = full({size}, 1, DType::float64), scale = Tensor(0.01);
    const int count = passes;
    const auto step = [&](const Exprs& v) {
      const Expr z = random_normal(start.shape(), DType::float64);
      return Exprs{v[0] * exp(scale * z), v[1] + z};
    };
    const Exprs last = looped(count, step, {start, 0});
    const Expr total = sum(last[0]), by_scale = gradients(total, {start, scale})[1];
    const std::vector<Tensor> got = Executor().run(
        program, {},
        {by_scale, gradients(total, {scale})[0], gradients(by_scale, {start, scale})[1], last[0], last[1]});
    const Expr end = got[3], z = got[4];
    check_same({got[0], got[1], got[2]}, {sum(end * z), sum(end * z), sum(end * square(z))}, 1e-9);
  }
}

// Quadratic time would make this take minutes.
TEST_CASE("the gradient of a long series that a loop reads step by step") {
  constexpr int length = 200'000;
  const Program program;
  const ProgramGuard guard(program);
  const Expr series = data("series", {-1}, DType::float64);
  const auto step = [&](const Exprs& v) { return Exprs{v[0] + 1, v[1] + square(gather(series, v[0]))}; };
  const Expr total = while_loop([&](const Exprs& v) { return v[0] < size(series); }, step, {0, 0})[1];
  const Expr slope = gradients(total, {series})[0], values = arange(0, length, 1, DType::float64);
  const std::vector<Tensor> got =
      Executor().run(program, {{"series", values.eval()}}, {slope, gradients(square(slope), {series})[0]});
  check_same({got[0], got[1]}, {2 * values, 8 * values}, 0);
}

TEST_CASE("a series that the body computes and then reads is computed once, and only if there is a pass") {
  const Program program;
  const ProgramGuard guard(program);
  const Expr series = data("series", {-1}, DType::float64), scale = data("scale", {}, DType::float64);
  const auto step = [&](const Exprs& v) {
    return Exprs{v[0] + 1, v[1] + gather(Normal(0, scale).log_prob(series), v[0])};
  };
  const Expr total = while_loop([&](const Exprs& v) { return v[0] < size(series); }, step, {0, 0})[1];
  const Exprs fetches = joined({total}, gradients(total, {series, scale}));
  const auto run = [&](const Expr& values, double s) {
    return Executor().run(program, {{"series", values.eval()}, {"scale", s}}, fetches);
  };
  const Expr values = sin(arange(0, 200'000, 1, DType::float64));
  const std::vector<Tensor> got = run(values, 2);
  check_same({got[1], got[2]}, {-values / 4, sum(square(values) / 8 - 0.5)});
  CHECK(holds(run(Numbers{}, -1)[2], {}, {0}));
  CHECK(error_of([&] { run(Numbers{1}, -1); }) == "Normal: scale is -1, expected positive");
}

TEST_CASE("a table that the body draws is fresh on each pass") {
  const Program program;
  const ProgramGuard guard(program);
  const auto step = [](const Exprs& v) {
    return Exprs{v[0], v[1] + gather(exp(random_normal({100}, DType::float64)), v[0])};
  };
  const Expr total = looped(4000, step, {Tensor(0), Tensor(0.0)})[1];
  CHECK(holds(Executor().run(program, {}, {total / 4000}, Generator{1})[0], {}, {std::exp(0.5)}, 0.1));
}

TEST_CASE("an update inside a branch is refused, since every run would make it") {
  const Program program, startup;
  const ProgramGuard guard(program, startup);
  const Expr weight = create_parameter("weight", {}, DType::float64, 1.0);
  const auto trains = [&] {
    SGD(0.1).minimize(square(weight));
    return Exprs{};
  };
  CHECK(
      error_of([&] { cond(weight > 0, trains, trains); }).starts_with("cond: a parameter cannot be updated"));
}

TEST_CASE("the memory of a reverse loop does not grow with its passes") {
  const Program program;
  const ProgramGuard guard(program);
  const Expr x = data("x", {250'000});
  const Expr y = looped(40, [](const Exprs& v) { return Exprs{v[0] * v[0]}; }, {x})[0];
  const Profile profile =
      Executor(CPUPlace{}).profile(program, {{"x", full(x.shape(), 1).eval()}}, gradients(y, {x}), 0);
  CHECK(profile.workspace_bytes > 16'000'000);
  CHECK(profile.workspace_bytes < 26'000'000);
}

TEST_CASE("cond runs only the branch taken, checks included") {
  const Program program;
  const ProgramGuard guard(program);
  const Expr x = data("x", {-1}, DType::float64), scale = data("scale", {}, DType::float64);
  const Expr y = cond(
      scale != 0, [&] { return Normal(0, scale).log_prob(x); }, [&] { return x * x * x; });
  const Exprs slopes = gradients(y, {x, scale}),
              fetches{y, slopes[0], slopes[1], gradients(slopes[0], {x})[0]};
  Executor executor;
  const auto run = [&](double s, const Exprs& wanted) {
    return executor.run(program, {{"x", Numbers{1, 2}}, {"scale", s}}, wanted);
  };
  const std::vector<Tensor> at_zero = run(0, fetches), at_two = run(2, fetches);
  CHECK(holds(at_zero[0], {2}, {1, 8}));
  CHECK(holds(at_zero[1], {2}, {3, 12}));
  CHECK(holds(at_zero[2], {}, {0}));
  CHECK(holds(at_zero[3], {2}, {6, 12}));
  CHECK(holds(at_two[1], {2}, {-0.25, -0.5}));
  CHECK(holds(at_two[2], {}, {5.0 / 8 - 1}));
  CHECK(holds(at_two[3], {2}, {-0.25, -0.25}));
  for (const Expr& fetch : fetches)
    CHECK(error_of([&] { run(-1, {fetch}); }) == "Normal: scale is -1, expected positive");
}

TEST_CASE("a loop or a branch that lends only its shape still makes its checks") {
  const Program program;
  const ProgramGuard guard(program);
  const Expr x = data("x", {-1}, DType::float64), scale = data("scale", {}, DType::float64);
  const auto density = [&] { return Normal(0, scale).log_prob(x); };
  const auto guarded = [&] { return cond(scale != 0, density, [&] { return 2 * x; }); };
  const Expr nested = cond(scale > -5, guarded, [&] { return 2 * x; });
  for (const Expr& y : {looped(2, [&](const Exprs& v) { return Exprs{v[0] + guarded()}; }, {x})[0], nested}) {
    const auto error = [&](double s) {
      return error_of([&] { Executor().run(program, {{"x", Numbers{1, 2}}, {"scale", s}}, {size(y)}); });
    };
    CHECK(error(-1) == "Normal: scale is -1, expected positive");
    CHECK(error(0) == "no error");
  }
  CHECK(holds(Executor().run(program, {{"x", Numbers{1, 2}}, {"scale", -9}}, {nested})[0], {2}, {2, 4}));
}

TEST_CASE("the branches of cond must agree, and a literal adapts") {
  const Program program;
  const ProgramGuard guard(program);
  const Expr x = data("x", {-1}), y = data("y", {-1}), flag = data("flag", {1}, DType::boolean);
  const auto either = [&](const Exprs& a, const Exprs& b) {
    return cond(
        flag, [&] { return a; }, [&] { return b; });
  };
  const Feeds feeds{{"x", std::vector<float>{1, 2}},
                    {"y", std::vector<float>{1, 2, 3}},
                    {"flag", full({1}, true, DType::boolean).eval()}};
  const std::vector<Tensor> got =
      Executor().run(program, feeds, either({0.5, y, 1}, {x, 0, cast(2, DType::int32)}));
  CHECK(holds(got[0], {2}, {0.5, 0.5}));
  CHECK(holds(got[1], {3}, {1, 2, 3}));
  CHECK(got[2].dtype() == DType::int32);
  CHECK(error_of([&] { either({x}, {x, y}); }) == "cond: true_fn gives 1 values, but false_fn gives 2");
  CHECK(error_of([&] { either({x}, {sum(x)}); }) ==
        "cond: value 0 is float32[-1] from true_fn, but float32[] from false_fn");
  CHECK(error_of([&] {
          Executor().run(program, feeds, either({x}, {y}));
        }).starts_with("cond_result: true_fn gives shape [2], but false_fn gives [3]"));
}

TEST_CASE("a cond inside a loop draws afresh on each pass, and its gradient sees that noise") {
  const Program program;
  const ProgramGuard guard(program);
  const Expr jump = Tensor(0.1);
  const auto step = [&](const Exprs& v) {
    return cond(
        random_uniform({}) < 0.25,
        [&] {
          return Exprs{v[0] + jump * random_normal({}, DType::float64), v[1] + 1};
        },
        [&] { return v; });
  };
  const Exprs last = looped(2000, step, {Tensor(0.0), 0});
  const Exprs fetches{last[0], last[1], gradients(last[0], {jump})[0]};
  const std::vector<Tensor> got = Executor().run(program, {}, fetches, Generator{5});
  CHECK(std::abs(got[1].item<double>() - 500) < 80);
  CHECK(holds(got[2], {}, {got[0].item<double>() / 0.1}, 1e-10));
  CHECK(holds(got[0], {}, {evaluate_plainly(program, {}, {last[0]}, {5})[0].item<double>()}, 1e-10));
}

TEST_CASE("a parameter that is made in a loop's body trains") {
  const Program program, startup;
  const ProgramGuard guard(program, startup);
  Expr growth;
  const auto step = [&](const Exprs& v) {
    growth = create_parameter("growth", {}, DType::float64, 1.0);
    return Exprs{v[0] * growth};
  };
  SGD(0.002).minimize(square(looped(3, step, {Tensor(1.0)})[0] - 8));
  Executor executor;
  executor.run(startup, {}, Exprs{});
  for (int i = 0; i < 100; ++i) executor.run(program, {}, Exprs{});
  CHECK(holds(executor.run(program, {}, {growth})[0], {}, {2}, 1e-9));
}

TEST_CASE("a size is fed as a number") {
  const Program program;
  const ProgramGuard guard(program);
  const Expr n = data_size("n"), rows = replicate(Numbers{1, 2}, n);
  Executor executor;
  for (const int count : {3, 4, 0, 1, 3, 1000}) {
    const std::vector<Tensor> got =
        executor.run(program, {{"n", count}}, {sum(rows, 0), n, replicate(n, size(rows, 1))});
    const auto number = static_cast<double>(count);
    CHECK(holds(got[0], {2}, {number, 2 * number}));
    CHECK(holds(got[1], {}, {number}));
    CHECK(holds(got[2], {2}, {number, number}));
  }
  const auto error = [&](const Feed& feed) {
    return error_of([&] { executor.run(program, {feed}, {rows}); });
  };
  CHECK(error({"n", -1}) == "feed 'n': got -1, expected a whole number from 0 to 2^53");
  CHECK(error({"n", 2.5}) == "feed 'n': got 2.5, expected a whole number from 0 to 2^53");
  CHECK(error({"n", Numbers{1, 2}}) == "feed 'n': got shape [2], expected one whole number");
  CHECK(error_of([&] { replicate(1, n + 1); }).starts_with("replicate: the count must be"));
}

}  // namespace
}  // namespace variate::test
