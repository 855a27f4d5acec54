#pragma once
// How a fused loop runs on a GPU. A block of threads takes a tile of rows at a time, through phases. In a
// lanewise phase, each thread takes elements through all its members in registers, and neighbouring threads
// take neighbouring elements. Any other phase is one member that needs teams of threads. Values pass between
// phases in scratch memory, and the block waits for all its threads between one level of phases and the next.

#include <map>

#include "variate/executor/cuda/code_block.h"

namespace variate::cuda {

class Tiling {
 public:
  struct Phase {
    bool is_lanewise;
    /// The shape whose elements it visits.
    Shape visited;
    std::vector<const Member*> members;
  };

  Tiling(const Plan& plan, const Step& step);

  /// The dimensions within one row of a tensor.
  Shape width(const Shape& planned) const {
    return is_flat_ ? Shape{} : planned.squeezed().from(rows.rank());
  }
  /// An expression for the Range of that tensor's elements in the present tile.
  std::string range(CodeBlock& block, const Shape& planned) const;

  /// Whether the operand's element is computed by the same thread, in the same phase.
  bool is_in_register(const Member& member, std::size_t operand) const;
  /// A plain read from memory, which each phase that needs it does for itself.
  bool is_reread(ValueId id) const;
  /// Whether the member's elements go to memory or to scratch.
  bool is_written(const Member& member) const { return member.stored || scratch_.contains(member.value); }
  const Member& member(ValueId id) const { return *placed_.at(id).member; }

  /// These name a tensor in the block.
  std::string operand(CodeBlock& block, const Member& member, std::size_t operand) const;
  std::vector<std::string> operands(CodeBlock& block, const Member& member) const;
  std::string result(CodeBlock& block, const Member& member) const;

  bool has_scratch() const { return !scratch_.empty(); }
  bool scratch_is_shared() const;

  Shape rows;
  std::vector<std::vector<Phase>> levels;
  std::int64_t tile_rows = 1, scratch_bytes = 0, blocks = 1;

 private:
  struct Placed {
    const Member* member;
    bool is_lanewise;
    std::size_t level = 0;
  };
  struct Scratch {
    std::size_t last_level = 0;
    std::int64_t offset = 0;
  };

  const Node& node(ValueId id) const { return *plan_.values[id].node.node(); }
  bool is_aligned(const Member& member, std::size_t operand) const;
  void place(const Member& member);
  void choose_tile();
  std::int64_t scratch_width(ValueId id) const;
  void lay_out_scratch();
  void choose_blocks(const Step& step);

  const Plan& plan_;
  /// The step is one phase, so each of its elements or units counts as a row.
  bool is_flat_ = false;
  std::map<ValueId, Placed> placed_;
  std::map<ValueId, Scratch> scratch_;
};

/// How many elements each thread of a lanewise phase takes at once: several, unless they are costly.
int elements_at_once(const Plan& plan, const Tiling::Phase& phase);

}  // namespace variate::cuda
