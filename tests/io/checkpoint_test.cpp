#include "tests/fit/static_mode.h"
#include "tests/io/scratch.h"
#include "variate/core/names.h"
#include "variate/io/npz.h"

namespace variate::test {
namespace {

bool same_values(const Scope& a, const Scope& b) {
  return a.names() == b.names() && std::ranges::all_of(a.names(), [&](const std::string& name) {
           return same_bits(a.get(name), b.get(name));
         });
}

/// Training that depends on its noise, its optimizer's state and a constraint.
struct Noisy : StaticMode, Scratch {
  Noisy() {
    main.add_output("prediction", prediction);
    Adam(0.1).minimize(square(Normal(prediction, scale).rsample() - data("target", {})));
  }

  Expr weights = create_parameter("weights", {2, 2}),
       scale = create_parameter("scale", {}, DType::float32, 2, "positive");
  Expr x = data("x", {-1, 2}), prediction = matmul(x, weights);
  Feeds feeds{{"x", Tensor(std::vector{1.0F, 0.0F, 0.0F, 1.0F}, {2, 2})}, {"target", 3}};
};

TEST_CASE_FIXTURE(Noisy, "a resumed run continues bit for bit, from the program's saved file too") {
  train(3, feeds);
  save_checkpoint(path("state"), main, executor);
  save_program(path("main.json"), main);
  save_program(path("main.npz"), main);
  for (int i = 0; i < 3; ++i) executor.run(main, feeds);
  const Scope unbroken = global_scope();
  for (const Program& program : {main, load_program(path("main.json")), load_program(path("main.npz"))}) {
    const ScopeGuard fresh({});
    Executor other;
    load_checkpoint(path("state.npz"), program, other);
    for (int i = 0; i < 3; ++i) other.run(program, feeds);
    CHECK(same_values(global_scope(), unbroken));
  }
}

TEST_CASE_FIXTURE(Noisy, "a saved program keeps its initializers, constraints, seed and missing values") {
  main.set_seed(~std::uint64_t{0});
  main.add_input("gappy", {}, DType::float64, -inf);
  create_parameter("empty", {0, 3}, DType::float32, Tensor(DType::float32, {0, 3}));
  create_parameter("long", {100}, DType::float32, std::vector<float>(100, 0.1F));
  Executor().run(main.startup());
  const Scope expected = global_scope();
  for (const char* file : {"main.json", "main.npz"}) {
    save_program(path(file), main);
    const Program loaded = load_program(path(file));
    const ScopeGuard fresh({});
    Executor().run(loaded.startup());
    CHECK(same_values(global_scope(), expected));
    CHECK(loaded.inputs().back().missing == -inf);
    CHECK(loaded.parameter("scale").constraint == "positive");
    CHECK_FALSE(loaded.parameter("scale.moment1").trainable);
  }
}

TEST_CASE_FIXTURE(Noisy, "a load that fails changes nothing") {
  train(1, feeds);
  save_checkpoint(path("good"), main, executor);
  const Scope::Values good = global_scope().get_all(names_of(main.parameters()));
  const auto with = [&](std::size_t index, const Tensor& value, const char* heading = "") {
    io::NpzContents contents{*heading != 0 ? "checkpoint.json" : "notes", heading, good};
    contents.arrays[index].second = value;
    io::write_npz(path("bad.npz"), contents);
    return read("bad.npz");
  };
  const std::string bytes = read("good.npz");
  std::string flipped = bytes, renamed = bytes;
  flipped[flipped.rfind("\x93NUMPY") + 128] ^= 1;
  renamed.replace(renamed.rfind("scale.npy"), 1, "S");
  const std::vector<std::pair<std::string, const char*>> cases{
      {with(1, Tensor(-1.0F)), "bad.npz: parameter 'scale': the value is -1, expected positive"},
      {with(1, std::vector{1.0F}), "parameter 'scale': the value has shape [1], expected []"},
      {with(1, Tensor(1.0F), R"({"format": "variate.checkpoint", "version": 2})"), "version 2"},
      {renamed, "no value for parameter 'scale'"},
      {flipped, "checksum"},
      {bytes.substr(0, bytes.size() - 30), "damaged or cut short"},
      {"", "not a .npz file"}};

  executor.run(main, feeds);
  save_checkpoint(path("before"), main, executor);
  for (const auto& each : cases)
    check_refused([&] { load_checkpoint(write("bad.npz", each.first), main, executor); }, each.second);
  save_checkpoint(path("after"), main, executor);
  CHECK(read("after.npz") == read("before.npz"));
}

TEST_CASE_FIXTURE(Noisy, "a save that cannot be whole writes nothing") {
  check_refused([&] { save_checkpoint(path("state"), main, executor); }, "run the startup program");
  train(0);
  check_refused([&] { save_checkpoint(path("none/state"), main, executor); },
                "state.npz: cannot write the file");
  check_refused([&] { save_inference_model(path("model"), main, {}, {main.input("target")}); },
                "the outputs need 'x', which is not among the inputs");
  CHECK(file_count() == 0);
}

TEST_CASE_FIXTURE(Noisy, "inference models are pruned, and disturb neither each other nor the Scope") {
  train(1, feeds);
  const Tensor first = stored("weights");
  save_inference_model(path("first"), main);
  executor.run(main, feeds);
  const Tensor second = stored("weights");
  save_inference_model(path("second.json"), main, {{"y", prediction}}, {x});
  executor.run(main, feeds);
  const Tensor third = stored("weights");

  const Program a = load_inference_model(path("first")), b = load_inference_model(path("second.json"));
  CHECK(names_of(a.inputs()) == Names{"x"});
  CHECK(same_bits(executor.run(a, {feeds[0]}, {"prediction"})[0], first));
  CHECK(same_bits(executor.run(b, {feeds[0]}, {"y"})[0], second));
  CHECK(same_bits(stored("weights"), third));
  CHECK(names_of(load_program(path("first.npz")).parameters()) == Names{"weights"});
  save_program(path("main.npz"), main);
  check_refused([&] { load_inference_model(path("main")); }, "not an inference model");
}

TEST_CASE_FIXTURE(Noisy, "large weights and constants take their own size on disk, and keep every bit") {
  const Tensor numbers = random_normal({500, 500}, DType::float32, Generator{}).eval();
  const Expr large = create_parameter("large/w", {500, 500}, DType::float32, numbers);
  train(0);
  save_inference_model(path("model"), main, {{"parameter", large}, {"constant", Expr(numbers)}});
  CHECK(std::ssize(read("model.npz")) < 2 * numbers.byte_size() + 2000);
  for (const Tensor& got : executor.run(load_inference_model(path("model")), {}, {"parameter", "constant"}))
    CHECK(same_bits(got, numbers));
}

// It is numpy.savez_compressed of a big-endian float64 matrix in Fortran order, a scalar and an array of
// strings.
TEST_CASE_FIXTURE(Noisy, "NumPy's archives give parameters and feeds") {
  const std::string file = project_file("tests/io/saved_by_numpy.npz");
  Program plain;
  for (const char* name : {"weights", "scale"}) plain.add_parameter(main.parameter(name));
  CHECK_FALSE(load_parameters(file, plain).has_value());
  CHECK(same_bits(stored("weights"), Tensor(std::vector{1.5F, 3.0F, -2.0F, 4.0F}, {2, 2})));
  const Feeds found = load_feeds(file, {{{"scale", scale}}, {{"x", x}}});
  REQUIRE(found.size() == 1);
  CHECK(same_bits(found[0].value, Tensor(2.0F)));
}

// Both come from one step of Momentum(0.25) on sum(w x), from w = [1, 2] with x = [2, -4].
TEST_CASE_FIXTURE(StaticMode, "the checkpoint and the model that version 0.1 saved still open") {
  const Expr w = create_parameter("w", {2});
  Momentum().minimize(w);
  load_checkpoint(project_file("tests/io/checkpoint_0.1.npz"), main, executor);
  CHECK(holds(stored("w"), {2}, {0.5, 3}));
  CHECK(holds(stored("w.velocity"), {2}, {2, -4}));
  CHECK(executor.generator().seed == 12345678901234567890U);
  CHECK(executor.generator().run == 2);
  const Program model = load_inference_model(project_file("tests/io/model_0.1.npz"));
  CHECK(holds(executor.run(model, {{"x", std::vector{2.0F, 1.0F}}}, {"total"})[0], {}, {4}));
}

}  // namespace
}  // namespace variate::test
