#include "variate/core/attrs.h"

#include <algorithm>

#include "variate/core/fail.h"

namespace variate {
namespace {

template <class T>
std::string_view bits_of(const T& value) {
  if constexpr (std::is_same_v<T, std::string>) {
    return value;
  } else if constexpr (std::is_same_v<T, Tensor>) {
    return {reinterpret_cast<const char*>(value.bytes()), static_cast<std::size_t>(value.byte_size())};
  } else if constexpr (std::is_same_v<T, Shape>) {
    return {reinterpret_cast<const char*>(value.begin()), value.rank() * sizeof(std::int64_t)};
  } else {
    return {reinterpret_cast<const char*>(&value), sizeof value};
  }
}

std::string_view bits(const Attr& attr) {
  return std::visit([](const auto& value) { return bits_of(value); }, attr);
}

bool same(const Attrs::Entry& a, const Attrs::Entry& b) {
  if (a.first != b.first || a.second.index() != b.second.index()) return false;
  if (const auto* x = std::get_if<Tensor>(&a.second)) {
    const auto& y = std::get<Tensor>(b.second);
    if (x->dtype() != y.dtype() || x->shape() != y.shape()) return false;
  }
  return bits(a.second) == bits(b.second);
}

}  // namespace

Attrs::Attrs(std::initializer_list<Entry> entries) {
  entries_.reserve(entries.size());
  for (const Entry& entry : entries) set(entry.first, entry.second);
}

void Attrs::set(std::string_view name, Attr value) {
  const auto place =
      std::find_if(entries_.begin(), entries_.end(), [&](const Entry& e) { return e.first >= name; });
  if (place != entries_.end() && place->first == name) {
    place->second = std::move(value);
  } else {
    entries_.emplace(place, name, std::move(value));
  }
}

const Attr* Attrs::find(std::string_view name) const {
  const auto found = std::find_if(begin(), end(), [&](const Entry& entry) { return entry.first == name; });
  return found == end() ? nullptr : &found->second;
}

template <class T>
const T* Attrs::find_as(std::string_view name) const {
  return std::get_if<T>(find(name));
}

template <class T>
const T& Attrs::get(std::string_view name, std::string_view expected) const {
  if (const T* value = find_as<T>(name)) return *value;
  fail("attr '{}' {} {}", name, has(name) ? "must be" : "is missing, expected", expected);
}

bool Attrs::flag(std::string_view name, bool otherwise) const {
  return has(name) ? get<bool>(name, "true or false") : otherwise;
}

std::int64_t Attrs::integer(std::string_view name, std::optional<std::int64_t> otherwise) const {
  return otherwise && !has(name) ? *otherwise : get<std::int64_t>(name, "an integer");
}

double Attrs::number(std::string_view name, std::optional<double> otherwise) const {
  if (const auto* whole = find_as<std::int64_t>(name)) return static_cast<double>(*whole);
  return otherwise && !has(name) ? *otherwise : get<double>(name, "a number");
}

Shape Attrs::integers(std::string_view name, const std::optional<Shape>& otherwise) const {
  if (const auto* one = find_as<std::int64_t>(name)) return {*one};
  return otherwise && !has(name) ? *otherwise : get<Shape>(name, "a list of integers");
}

DType Attrs::dtype(std::string_view name, std::optional<DType> otherwise) const {
  if (const auto* spelt = find_as<std::string>(name)) return dtype_named(*spelt);
  return otherwise && !has(name) ? *otherwise : get<DType>(name, "a dtype");
}

const std::string& Attrs::text(std::string_view name) const { return get<std::string>(name, "a string"); }

const Tensor& Attrs::tensor(std::string_view name) const { return get<Tensor>(name, "a tensor"); }

const Subgraph& Attrs::subgraph(std::string_view name) const {
  return *get<std::shared_ptr<const Subgraph>>(name, "a subgraph");
}

bool Attrs::operator==(const Attrs& other) const {
  return std::equal(begin(), end(), other.begin(), other.end(), same);
}

std::size_t Attrs::hash() const {
  constexpr std::size_t sample = 256;  // enough to tell large constants apart without reading them whole
  std::size_t hash = 0;
  for (const Entry& entry : entries_) {
    hash = hash * 31 + std::hash<std::string_view>{}(bits(entry.second).substr(0, sample));
  }
  return hash;
}

}  // namespace variate
