#pragma once
// A parsed JSON text. Only json.cpp includes the JSON library, which is slow to compile.

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "variate/core/names.h"

namespace variate::io {

/// Each getter throws if the value is of another kind.
struct Json {
  struct Member;
  using List = std::vector<Json>;
  /// In the order of the text. No two members have one name.
  using Object = std::vector<Member>;
  using Value = std::variant<std::monostate, bool, std::int64_t, double, std::string, List, Object>;

  template <class T>
  const T* as() const {
    return std::get_if<T>(&value);
  }
  bool is_null() const { return value.index() == 0; }

  bool flag() const;
  std::int64_t integer() const;
  const std::string& text() const;
  const List& list() const;
  const Object& object() const;

  /// An object's member, or null.
  const Json* find(std::string_view key) const;
  /// An object's member, which must be there.
  const Json& at(std::string_view key) const;
  /// Throws if an object has any other key.
  void allow_keys(const Names& keys) const;
  [[noreturn]] void fail_expecting(std::string_view expected) const;

  Value value;
};

struct Json::Member {
  std::string name;
  Json value;
};

/// Takes comments and a byte-order mark. Refuses a repeated key, and nesting more than 32 deep.
Json parse_json(std::string_view text);

/// `text` as a JSON string.
std::string json_string(std::string_view text);

}  // namespace variate::io
