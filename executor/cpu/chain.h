#pragma once
// Cheap ops on floats spend their time loading and storing, or waiting for the divider. So one kernel takes a
// value through several. Each op rounds as it would alone, and chaining never changes a result.

namespace variate::cpu {

/// What is done to the running value. The other operand is one number for all, or has one for each element.
enum class Link { none, add_one, add_each, multiply_one, multiply_each, divide_one, divide_each, square };

/// The task of an instruction whose argument is the value that it starts from.
struct Chain {
  /// The stages in their order, with the links that each can have.
  enum Stage {
    opening,  ///< adding; or multiplying each, before a division
    factor,   ///< multiplying or dividing
    power,    ///< squaring; or multiplying each, after a factor
    scale,    ///< multiplying by one number
    shift,    ///< adding
    closing,  ///< adding each, after a shift
    stage_count
  };

  struct Step {
    Link link = Link::none;
    /// Of the other operand.
    int slot = 0;
    bool is_strong = false;
    /// Signs, for a sum. At `scale`, the running value may be negated too.
    bool negates_value = false, negates_operand = false;
  };

  Step steps[stage_count];
  /// If not negative, the quotient of a division is also written to this slot.
  int quotient_slot = -1;
  /// The chain is a lone product of two arrays or a square, and its elements are added to one wide total.
  bool is_summed = false;
  /// Whether any step is.
  bool is_strong = false;
};

constexpr bool divides(Link link) { return link == Link::divide_one || link == Link::divide_each; }

}  // namespace variate::cpu
