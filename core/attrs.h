#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "variate/core/tensor.h"

namespace variate {

struct Subgraph;

/// A setting that is fixed when a node is built. A Shape serves for any list of integers.
using Attr = std::variant<bool, std::int64_t, double, Shape, DType, std::string, Tensor,
                          std::shared_ptr<const Subgraph>>;

/// A node's settings by name. Each getter throws if the attr is of another kind, or absent with no default.
class Attrs {
 public:
  using Entry = std::pair<std::string, Attr>;

  Attrs() = default;
  Attrs(std::initializer_list<Entry> entries);

  void set(std::string_view name, Attr value);
  bool has(std::string_view name) const { return find(name) != nullptr; }

  bool flag(std::string_view name, bool otherwise = false) const;
  std::int64_t integer(std::string_view name, std::optional<std::int64_t> otherwise = {}) const;
  /// An integer counts as a number too.
  double number(std::string_view name, std::optional<double> otherwise = {}) const;
  /// One integer counts as a list of one.
  Shape integers(std::string_view name, const std::optional<Shape>& otherwise = {}) const;
  /// A dtype's name counts too.
  DType dtype(std::string_view name, std::optional<DType> otherwise = {}) const;
  const std::string& text(std::string_view name) const;
  const Tensor& tensor(std::string_view name) const;
  const Subgraph& subgraph(std::string_view name) const;

  /// In the order of their names.
  auto begin() const { return entries_.begin(); }
  auto end() const { return entries_.end(); }

  /// Numbers and tensors compare by their bits, subgraphs by identity.
  bool operator==(const Attrs& other) const;
  std::size_t hash() const;

 private:
  const Attr* find(std::string_view name) const;
  template <class T>
  const T* find_as(std::string_view name) const;
  template <class T>
  const T& get(std::string_view name, std::string_view expected) const;

  std::vector<Entry> entries_;
};

}  // namespace variate
