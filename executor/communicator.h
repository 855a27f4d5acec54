#pragma once
// Running one program on several processes, each with its own rows of the data.

#include <functional>
#include <memory>
#include <span>

#include "variate/core/expr.h"

namespace variate {

/// `count` consecutive rows.
struct RowRange {
  std::int64_t first = 0, count = 0;

  bool operator==(const RowRange&) const = default;
};

/// What one rank gets when rows are dealt out in order, as evenly as can be. By default, all.
struct Share {
  int rank = 0, ranks = 1;

  RowRange of(std::int64_t total) const;
  /// Of a tensor's first axis.
  Tensor of(const Tensor& whole) const;
};

/// The processes that run a program together. <variate/mpi.h> makes one from an MPI communicator.
class Communicator {
 public:
  virtual ~Communicator() = default;

  virtual int rank() const = 0;
  virtual int size() const = 0;
  /// Replaces each value with its sum over all ranks. Every rank must get the same bits.
  virtual void all_reduce(std::span<double> values) = 0;
  virtual void all_reduce(std::span<std::int64_t> values) = 0;

  /// Every rank calls this. If `work` throws on any, all throw the Error of the lowest such rank.
  void together(const std::function<void()>& work);
  /// Every rank calls this, and gets the text of `root`.
  std::string broadcast(int root, std::string_view text);
};

/// What to split among the ranks, along its first axis.
struct Sharding {
  std::shared_ptr<Communicator> communicator;
  /// Inputs, of which each rank feeds its own rows; draws; and the inputs of `data_size`.
  Exprs values;
};

}  // namespace variate
