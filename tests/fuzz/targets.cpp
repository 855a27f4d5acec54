#include "tests/fuzz/targets.h"

#include "tests/support/scratch_folder.h"
#include "variate/core/graph.h"
#include "variate/core/op.h"
#include "variate/executor/scope.h"
#include "variate/fit/parameters.h"
#include "variate/io/checkpoint.h"
#include "variate/io/csv.h"
#include "variate/io/files.h"
#include "variate/io/npy.h"
#include "variate/io/npz.h"
#include "variate/io/paddle/import.h"
#include "variate/io/program_file.h"

namespace variate::test {
namespace {

/// A sound program may run for ever or fill the memory, so only those with small values and no loop are run.
bool is_quick(const Program& program) {
  Exprs roots;
  for (const Program::Named& output : program.outputs()) roots.push_back(output.value);
  for (const Program::Named& update : program.updates()) roots.push_back(update.value);
  for (const Program::Input& input : program.inputs()) roots.push_back(input.value);
  for (const Parameter& parameter : program.parameters()) roots.push_back(parameter.initial);
  return std::ranges::all_of(topological_order(roots), [](const Expr& node) {
    double size = 1;
    for (const std::int64_t dim : node.shape()) size *= static_cast<double>(std::max<std::int64_t>(dim, 1));
    return size <= 1000 && node->op.kind != Kind::loop;
  });
}

void run_on_ones(const Program& program) {
  if (!is_quick(program)) return;
  Feeds feeds;
  for (const Program::Input& input : program.inputs()) {
    Shape shape = input.value.shape();
    std::replace(shape.begin(), shape.end(), dynamic, std::int64_t{3});
    feeds.emplace_back(input.name, Tensor(std::vector(shape.size(), 1.0), shape).to(input.value.dtype()));
  }
  const ScopeGuard guard{Scope()};
  Executor executor;
  executor.run(program.startup());
  executor.run(program, feeds, Exprs(), Generator{1, 0});
}

void read_program(std::string_view bytes) {
  const Scratch scratch;
  program_to_json(load_program(scratch.write("program", std::string(bytes))));
}

void run_program(std::string_view bytes) { run_on_ones(program_from_json(bytes)); }

void read_npy(std::string_view bytes) {
  io::parse_npy(bytes);
  io::parse_npy(bytes, {1, 3});
}

void read_csv(std::string_view bytes) {
  const std::vector<Column> columns{{"days", DType::float32},
                                    {"died", DType::boolean},
                                    {"by", DType::float64, 0.5, {1, 3}},
                                    {"parts", DType::int32, 0}};
  if (io::parse_csv_columns(bytes, columns).empty()) io::parse_csv_matrix(bytes, {});
}

/// Checksums would hide an archive's heading from the fuzzer, so bytes that are no archive are taken as that.
void read_parameters(std::string_view bytes) {
  const Scratch scratch;
  const std::string path = scratch.write("saved.npz", std::string(bytes));
  if (!io::is_npz(bytes))
    io::write_npz(path, {"checkpoint.json", std::string(bytes), {{"w", std::vector{1.0F, 2.0F}}}});
  const Program program;
  const ProgramGuard building(program);
  const ScopeGuard guard{Scope()};
  if (bytes.find("weights.npy") == std::string_view::npos) {
    create_parameter("w", {2}, DType::float32, {}, "positive");
  } else {
    create_parameter("weights", {2, 2});
  }
  load_parameters(path, program);
}

/// A zero byte parts the program from its weights.
void read_paddle(std::string_view bytes) {
  const Scratch scratch;
  const std::size_t end = std::min(bytes.find('\0'), bytes.size());
  scratch.write("model.pdiparams", std::string(bytes.substr(std::min(end + 1, bytes.size()))));
  program_to_json(import_paddle(scratch.write("model.json", std::string(bytes.substr(0, end)))));
}

}  // namespace

std::vector<FuzzTarget> fuzz_targets(const std::string& root) {
  const auto file = [&](const std::string& path) {
    return std::string(io::FileBytes(root + "/" + path).view());
  };
  const std::string from_numpy = file("tests/io/saved_by_numpy.npz");
  const std::string checkpoint = file("tests/io/checkpoint_0.1.npz");
  const io::NpzReader numpy_entries(from_numpy), checkpoint_entries(checkpoint);
  return {
      {"program",
       read_program,
       {file("examples/motors.json"), file("examples/asian_option.json"), file("tests/io/saved_by_0.1.json"),
        file("tests/io/model_0.1.npz")}},
      {"run", run_program, {file("examples/lifetimes.json"), file("examples/motors.json")}},
      {"npy",
       read_npy,
       {numpy_entries.text("weights.npy"), numpy_entries.text("scale.npy"),
        checkpoint_entries.text("w.npy")}},
      {"csv",
       read_csv,
       {file("examples/lifetimes.csv"), file("examples/cracks.csv"), file("examples/motors.csv"),
        "\xEF\xBB\xBFWard 3\r\n\r\nName;Days;Died\r\n# note\r\n\"Roth; A.\";306,5;yes\r\n"}},
      {"parameters", read_parameters, {checkpoint, from_numpy, checkpoint_entries.text("checkpoint.json")}},
      {"paddle",
       read_paddle,
       {file("examples/paddle_model.json") + '\0' + file("examples/paddle_model.pdiparams")}},
  };
}

}  // namespace variate::test
