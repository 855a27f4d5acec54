#pragma once
// The pieces that kernel source is written from. They refer to the names in device/.

#include <fmt/format.h>

#include <map>
#include <set>

#include "variate/executor/arena.h"
#include "variate/executor/cuda/device_code.h"

namespace variate::cuda {

/// Hands out the words of the table, as text such as "table[3]".
class Table {
 public:
  Table(const Plan& plan, DeviceCode& code) : plan(plan), code_(code) {}

  std::string add(Argument argument);
  std::string address(BufferId buffer);
  std::string dim(std::int64_t planned);
  std::string temporary(std::int64_t bytes);
  /// The number under which a member of the present step notes its faults.
  std::size_t fault_site(ValueId id) const { return fault_sites_.at(id); }

  void start_step(const Step& step);

  const Plan& plan;

 private:
  DeviceCode& code_;
  std::map<BufferId, std::string> addresses_;
  std::map<std::int64_t, std::string> dims_;
  std::map<ValueId, std::size_t> fault_sites_;
  Arena temporaries_;
};

/// One axis of a walk: it covers these planned dimensions, and a step along it moves by `stride`.
struct Axis {
  Shape dims;
  std::string stride;
};
using AxisList = std::vector<Axis>;

/// The inside of a pair of braces. What its statements ask for is declared above them, once.
class CodeBlock {
 public:
  explicit CodeBlock(Table& table) : table(table) {}

  template <class... Values>
  void add(fmt::format_string<Values...> line, Values&&... values) {
    statements_ += fmt::format(line, std::forward<Values>(values)...) + "\n";
  }
  /// Returns `name`.
  std::string declare(const std::string& type, const std::string& name, const std::string& from);

  /// These return an expression for what they are asked.
  std::string size(const Shape& planned);
  std::string number(Number number);
  std::string input(ValueId id);
  std::string output(ValueId id);
  /// Where the element numbered `index` of a walk over these axes lies.
  std::string position(const std::string& index, const AxisList& axes);

  bool empty() const { return statements_.empty(); }
  std::string text() const { return declarations_ + statements_; }

  Table& table;

 private:
  std::string word(const std::string& entry);

  std::set<std::string> names_;
  std::string declarations_, statements_;
};

/// The C++ type of an element.
const char* type_name(DType dtype);
/// The only element of a tensor, exactly.
std::string literal_text(const Tensor& value);
/// "a * b" and "a + b", less what does nothing. The operands of a product must not be sums.
std::string times(const std::string& a, const std::string& b);
std::string plus(const std::string& a, const std::string& b);

/// A key that two shapes share only if they have as many elements at every size.
Shape size_key(const Shape& planned, const SizeRules& sizes);

constexpr std::int64_t groups_of(std::int64_t count, std::int64_t size) { return (count + size - 1) / size; }

}  // namespace variate::cuda
