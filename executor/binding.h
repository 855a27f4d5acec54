#pragma once

#include <memory>

#include "variate/core/program.h"
#include "variate/executor/cpu/machine.h"
#include "variate/executor/feed.h"

namespace variate {

/// A program planned for some fetches and for feeds of certain names, ready for one caller.
class Binding {
 public:
  /// Throws if a feed is unknown, repeated, missing or of the wrong type.
  Binding(const Program& program, const Feeds& feeds, const Exprs& fetches, const cpu::Target& target);

  /// Whether this is for the same program and fetches, and feeds of the same names and types.
  bool serves(const Program& program, const Feeds& feeds, const Exprs& fetches) const;
  /// Whether the plan can take feeds of these shapes; if so, `bind` will resize it for them.
  bool fits(const Feeds& feeds);

  /// Points the machine at the feeds and the outputs, which must outlive its runs. Empty `outputs` are made.
  void bind(const Feeds& feeds, std::vector<Tensor>& outputs);

  cpu::Machine& machine() { return *machine_; }
  /// The tensor that the machine reads for a feed.
  const Tensor& tensor_of(const Feeds& feeds, std::size_t index) const {
    return feeds[index].is_literal ? literals_[index] : feeds[index].value;
  }

 private:
  Program program_;
  /// Its parameters are the fed inputs, in the feeds' order.
  Subgraph graph_;
  std::vector<std::string> names_;
  std::vector<Shape> shapes_;
  std::optional<Sizes> new_sizes_;
  /// Plain numbers, in their inputs' dtypes.
  std::vector<Tensor> literals_;
  std::unique_ptr<cpu::Machine> machine_;
};

}  // namespace variate
