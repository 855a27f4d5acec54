#include "ranks.h"

#include "variate/core/fail.h"

#ifdef VARIATE_WITH_MPI
#include <variate/mpi.h>

namespace variate::cli {

bool join_ranks(Options& options) {
  int granted = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &granted);
  options.ranks.reset(new MpiCommunicator, [](const MpiCommunicator* world) {
    delete world;
    MPI_Finalize();
  });
  if (options.ranks->rank() == 0) return true;
  options.out = options.out_dir = options.save = options.save_model = "";
  return false;
}

}  // namespace variate::cli
#else
bool variate::cli::join_ranks(Options& /*options*/) {
  fail("--shard needs a build with MPI: configure with -DVARIATE_WITH_MPI=ON");
}
#endif
