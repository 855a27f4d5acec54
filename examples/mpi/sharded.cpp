// The likelihood of lifetimes.cpp, with the rows split among the ranks.
// Usage: mpirun -n 3 sharded FILE.csv
#include <variate/mpi.h>
#include <variate/variate.h>

#include <cstdio>

namespace vr = variate;

void print_likelihood(const char* csv, const std::shared_ptr<vr::Communicator>& world) {
  const vr::Program program;
  const vr::ProgramGuard guard(program);
  const vr::Expr days = vr::data("days", {-1}, vr::DType::float64);
  const vr::Expr died = vr::data("died", {-1}, vr::DType::boolean);
  const vr::LogNormal lifetime(5.5, 1);
  const vr::Expr total = sum(where(died, lifetime.log_prob(days), lifetime.log_survival_function(days)));

  const vr::Share own{world->rank(), world->size()};
  vr::Feeds rows;
  // If one rank cannot read its rows, all throw, and none is left waiting.
  world->together([&] { rows = vr::load_feeds(csv, program.inputs(), {{"days", own}, {"died", own}}); });

  vr::Executor executor(vr::Sharding{world, {days, died}});
  const vr::Tensor value = executor.run(program, rows, {total})[0];
  if (world->rank() == 0) std::printf("log-likelihood %.6f\n", value.item<double>());
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const auto world = std::make_shared<vr::MpiCommunicator>(MPI_COMM_WORLD);
  int status = 0;
  try {
    print_likelihood(argc == 2 ? argv[1] : "lifetimes.csv", world);
  } catch (const vr::Error& error) {
    if (world->rank() == 0) std::fprintf(stderr, "%s\n", error.what());
    status = 1;
  }
  MPI_Finalize();
  return status;
}
