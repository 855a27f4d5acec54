#include "variate/executor/cuda/compiler.h"

#include <cstdlib>
#include <filesystem>

#include "tests/cuda/cases.h"
#include "tests/io/scratch.h"
#include "tests/support/checks.h"
#include "variate/executor/cuda/listing.h"

namespace variate::test {
namespace {

namespace fs = std::filesystem;

/// Feeds for planning alone: they have a shape, and no elements behind it.
Feeds feeds_of_size(const Program& program, std::int64_t size) {
  Feeds feeds;
  for (const Program::Input& input : program.inputs()) {
    Shape shape = input.value.shape();
    std::replace(shape.begin(), shape.end(), dynamic, size);
    feeds.emplace_back(input.name, DeviceTensor::view(input.value.dtype(), shape, nullptr, {}));
  }
  return feeds;
}

std::string source_of(const Program& program, const Feeds& feeds, const Exprs& fetches) {
  return cuda::list_kernels({program, feeds, fetches})[0].source;
}

void check_compiles(const std::string& source) {
  setenv("VARIATE_CUDA_CACHE", "", 1);
  CHECK(cuda::compile(source, "sm_90").starts_with("\177ELF"));
}

void check_compiles(const Case& each) { check_compiles(source_of(each.program, each.feeds, each.fetches)); }

TEST_CASE("NVRTC compiles every elementwise op and every draw") {
  for (const DType dtype : {DType::float32, DType::float64, DType::int32, DType::int64, DType::boolean})
    check_compiles(every_lanewise_op(dtype));
}

TEST_CASE("NVRTC compiles every other op") {
  for (const auto make : {reductions, gathers_and_scatters, row_ops, products}) check_compiles(make());
}

TEST_CASE("NVRTC compiles the benchmark programs, whose source does not depend on the batch's size") {
  for (const fs::directory_entry& entry : fs::directory_iterator(project_file("benchmarks/programs"))) {
    const fs::path& file = entry;
    CAPTURE(file);
    const Program program = load_program(file);
    Exprs fetches;
    for (const Program::Named& output : program.outputs()) fetches.push_back(output.value);
    const std::string source = source_of(program, feeds_of_size(program, 1'000'003), fetches);
    check_compiles(source);
    CHECK((source == source_of(program, feeds_of_size(program, 2'000'003), fetches)));
  }
}

TEST_CASE("names stay out of the source, and a huge tensor has wide indices") {
  const Program program;
  const ProgramGuard guard(program);
  const std::string name = "*/ \"marker\"\n#error";
  const OriginScope origin(name);
  const Expr x = data(name, {-1, 3}),
             total = sum(after(gather(x, argmax(x, 1)), {require(x > 0, x, name, name)}), 0);
  const std::string source = source_of(program, feeds_of_size(program, 3'000'000'000), {total});
  CHECK(source.find("marker") == std::string::npos);
  CHECK(source.starts_with("#define VARIATE_INDEX unsigned long"));
  check_compiles(source);
}

TEST_CASE("the cache keeps whole entries, by source and architecture") {
  const Scratch scratch;
  const fs::path folder = scratch.path("cache");
  setenv("VARIATE_CUDA_CACHE", folder.c_str(), 1);
  const std::string source = "extern \"C\" __global__ void nothing() {}",
                    binary = cuda::compile(source, "sm_90");
  const fs::path entry = *fs::directory_iterator(folder);
  const fs::file_time_type long_ago = fs::last_write_time(entry) - std::chrono::hours(1);
  const auto is_from_cache = [&] {
    fs::last_write_time(entry, long_ago);
    CHECK((cuda::compile(source, "sm_90") == binary));
    return fs::last_write_time(entry) == long_ago;
  };
  CHECK(is_from_cache());
  fs::resize_file(entry, fs::file_size(entry) - 1);
  CHECK(!is_from_cache());
  CHECK(is_from_cache());
  CHECK((cuda::compile(source, "sm_80") != binary));
  CHECK(error_of([] {
          cuda::compile("not code", "sm_90");
        }).starts_with("NVRTC failed to compile the kernels: "));
  CHECK(std::distance(fs::directory_iterator(folder), fs::directory_iterator()) == 2);

  setenv("VARIATE_CUDA_CACHE", (entry / "not a folder").c_str(), 1);
  CHECK((cuda::compile(source, "sm_90") == binary));
}

}  // namespace
}  // namespace variate::test
