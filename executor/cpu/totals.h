#pragma once
// Where accumulations keep their totals.

#include <vector>

#include "variate/executor/cpu/kernels.h"
#include "variate/executor/cpu/stage.h"

namespace variate::cpu {

enum class Totals {
  /// The member is no accumulation, or just reduces consecutive runs of elements.
  none,
  /// Apart from the result, with more precision. Across rows, each chunk has its own.
  wide,
  /// The result itself, where that loses little precision and no two chunks meet in one total.
  in_place,
  /// The same for a reduction along the first of a loop's dimensions, whose chunks then take every row of
  /// that dimension and a part of the others.
  in_place_by_columns,
};

/// `row_rank` is the number of dimensions that the member's loop runs over.
Totals totals_of(const Node& node, const Member& member, int row_rank);

/// The slot through which a member that crosses rows finds its totals.
struct TotalsSlot {
  int slot;
  const Member* member;
};

/// The accumulations across the rows of one loop.
class Accumulators {
 public:
  Accumulators(const std::vector<TotalsSlot>& slots, const Step& step, const Context& context);

  /// The scratch memory that each chunk needs: whole cache lines.
  std::int64_t chunk_bytes() const { return chunk_bytes_; }
  bool needs_column_chunks() const { return needs_column_chunks_; }
  void attach(std::byte* scratch) { scratch_ = scratch; }
  void resize(const Sizes& sizes);

  bool has_totals_in_place() const { return !in_place_.empty(); }
  /// Starts one of `parts` parts of the totals that are in place. All must be done before the first chunk.
  void start_in_place(std::int64_t part, std::int64_t parts) const;
  void start_chunk(std::int64_t chunk, std::byte** slots) const;
  /// Merges the chunks' totals, in order, into the results.
  void finish(std::int64_t chunks) const;

 private:
  struct Accumulator {
    int slot;
    const Type* type;
    const Buffer* result;
    ReductionKernels kernels;
    /// Where its totals lie among a chunk's.
    std::int64_t offset;
    std::int64_t count;
  };

  std::vector<Accumulator> wide_, in_place_;
  std::int64_t chunk_bytes_ = 0;
  bool needs_column_chunks_ = false, is_dynamic_ = false;
  std::byte* scratch_ = nullptr;
};

}  // namespace variate::cpu
