#pragma once
// A Communicator over MPI. The library itself does not use MPI; a program that includes this links it.

#include <mpi.h>

#include "variate/executor/communicator.h"

namespace variate {

/// The caller initializes MPI, and keeps `comm` for as long as this is in use.
class MpiCommunicator final : public Communicator {
 public:
  explicit MpiCommunicator(MPI_Comm comm = MPI_COMM_WORLD) : comm_(comm) {
    MPI_Comm_rank(comm, &rank_);
    MPI_Comm_size(comm, &size_);
  }

  int rank() const override { return rank_; }
  int size() const override { return size_; }
  void all_reduce(std::span<double> values) override { sum(values, MPI_DOUBLE); }
  void all_reduce(std::span<std::int64_t> values) override { sum(values, MPI_INT64_T); }

 private:
  template <class T>
  void sum(std::span<T> values, MPI_Datatype type) const {
    constexpr std::size_t most = 1 << 27;  // MPI counts in an int
    for (std::size_t done = 0; done < values.size(); done += most) {
      const auto count = static_cast<int>(std::min(most, values.size() - done));
      MPI_Allreduce(MPI_IN_PLACE, values.data() + done, count, type, MPI_SUM, comm_);
    }
  }

  MPI_Comm comm_;
  int rank_ = 0, size_ = 1;
};

}  // namespace variate
