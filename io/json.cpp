#include "variate/io/json.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>

#include "variate/core/fail.h"
#include "variate/core/memory_limit.h"
#include "variate/io/files.h"

namespace variate::io {
namespace {

constexpr std::size_t deepest = 32;

/// For what Python writes, and what people type.
const char* advice(std::string_view message, std::string_view token) {
  if (token.ends_with('N') || token.ends_with('I') || token.ends_with("na") || token.ends_with('i'))
    return R"(; the numbers that JSON lacks are the strings "nan", "inf" and "-inf")";
  if (token.ends_with('#')) return "; a comment starts with //";
  const bool closes_early = message.find("unexpected ']'; expected '['") != std::string_view::npos ||
                            message.find("unexpected '}'; expected string") != std::string_view::npos;
  return closes_early ? "; remove the comma before it" : "";
}

/// Builds the tree from the parser's events. The library's own tree would drop a repeated key in silence.
class TreeBuilder {
 public:
  bool null() { return add(std::monostate()); }
  bool boolean(bool flag) { return add(flag); }
  bool number_integer(std::int64_t number) { return add(number); }
  bool number_unsigned(std::uint64_t number) {
    const bool fits = number <= std::uint64_t{std::numeric_limits<std::int64_t>::max()};
    return fits ? add(static_cast<std::int64_t>(number)) : add(static_cast<double>(number));
  }
  bool number_float(double number, const std::string& /*text*/) { return add(number); }
  bool string(const std::string& text) { return add(text); }
  static bool binary(const nlohmann::json::binary_t& /*bytes*/) { return false; }

  bool start_array(std::size_t /*size*/) { return open(Json::List()); }
  bool end_array() { return close(); }
  bool start_object(std::size_t /*size*/) {
    Json::Object members;
    members.reserve(4);  // a node's
    return open(std::move(members));
  }
  bool key(const std::string& name) {
    std::get<Json::Object>(open_.back().value).push_back({name, {}});
    return true;
  }
  bool end_object() {
    keys_.clear();
    for (const Json::Member& member : open_.back().object()) keys_.emplace_back(member.name);
    std::sort(keys_.begin(), keys_.end());
    const auto repeated = std::adjacent_find(keys_.begin(), keys_.end());
    if (repeated != keys_.end()) fail("{} has the key {} twice", place(), excerpt(*repeated));
    return close();
  }

  static bool parse_error(std::size_t /*byte*/, const std::string& token, const std::exception& error) {
    constexpr std::size_t longest = 240;  // the message ends with the token, which may be the whole file
    const std::string_view message = error.what();
    fail("not valid JSON: {}{}", message.substr(message.find("] ") + 2, longest), advice(message, token));
  }

  Json take() { return std::move(root_); }

 private:
  template <class T>
  bool add(T value) {
    Json* slot = &root_;
    if (!open_.empty()) {
      auto* list = std::get_if<Json::List>(&open_.back().value);
      slot =
          list != nullptr ? &list->emplace_back() : &std::get<Json::Object>(open_.back().value).back().value;
    }
    slot->value = std::move(value);
    return true;
  }
  template <class T>
  bool open(T container) {
    if (open_.size() == deepest) fail("the JSON is nested more than {} deep", deepest);
    open_.push_back({std::move(container)});
    return true;
  }
  bool close() {
    Json done = std::move(open_.back());
    open_.pop_back();
    return add(std::move(done.value));
  }

  /// The way to the innermost open value, such as "nodes[3].attrs".
  std::string place() const {
    std::string path;
    for (std::size_t depth = 0; depth + 1 < open_.size(); ++depth) {
      const auto* list = open_[depth].as<Json::List>();
      path += list != nullptr ? fmt::format("[{}]", list->size())
                              : (depth == 0 ? "" : ".") + open_[depth].object().back().name;
    }
    return path.empty() ? "the top level" : path;
  }

  Json root_;
  std::vector<Json> open_;
  std::vector<std::string_view> keys_;
};

template <class T>
const T& expect(const Json& json, std::string_view expected) {
  if (json.as<T>() == nullptr) json.fail_expecting(expected);
  return *json.as<T>();
}

std::string describe(const Json& json) {
  if (const auto* flag = json.as<bool>()) return fmt::to_string(*flag);
  if (const auto* whole = json.as<std::int64_t>()) return fmt::to_string(*whole);
  if (const auto* real = json.as<double>()) return nlohmann::json(*real).dump();
  if (const auto* text = json.as<std::string>()) return "the string " + excerpt(*text);
  return json.is_null() ? "null" : json.as<Json::List>() != nullptr ? "a list" : "an object";
}

}  // namespace

bool Json::flag() const { return expect<bool>(*this, "true or false"); }
std::int64_t Json::integer() const {
  const auto* real = as<double>();
  if (real != nullptr && *real == std::floor(*real) && std::abs(*real) < 0x1p53)
    return static_cast<std::int64_t>(*real);
  return expect<std::int64_t>(*this, "an integer");
}
const std::string& Json::text() const { return expect<std::string>(*this, "a string"); }
const Json::List& Json::list() const { return expect<List>(*this, "a list"); }
const Json::Object& Json::object() const { return expect<Object>(*this, "an object"); }

const Json* Json::find(std::string_view key) const {
  for (const Member& member : object()) {
    if (member.name == key) return &member.value;
  }
  return nullptr;
}

const Json& Json::at(std::string_view key) const {
  const Json* member = find(key);
  if (member == nullptr) fail("the key '{}' is missing", key);
  return *member;
}

void Json::allow_keys(const Names& keys) const {
  for (const Member& member : object()) {
    if (std::find(keys.begin(), keys.end(), member.name) == keys.end())
      fail_unknown("key", member.name, keys);
  }
}

void Json::fail_expecting(std::string_view expected) const {
  fail("got {}, expected {}", describe(*this), expected);
}

Json parse_json(std::string_view text) {
  const Utf8Text utf8(text);
  text = utf8.view();
  // The parser would take a zero byte for the end of the text.
  if (text.find('\0') != std::string_view::npos) fail("not valid JSON: it holds a zero byte");
  // A list takes twice its size as it grows.
  expect_memory(2.0 * sizeof(Json) * static_cast<double>(std::ranges::count(text, ',')), "parsing the JSON");
  TreeBuilder builder;
  nlohmann::json::sax_parse(text, &builder, nlohmann::json::input_format_t::json, /*strict=*/true,
                            /*ignore_comments=*/true);
  return builder.take();
}

std::string json_string(std::string_view text) {
  try {
    return nlohmann::json(text).dump();
  } catch (const nlohmann::json::type_error&) {
    fail("{} is not UTF-8", excerpt(text));
  }
}

}  // namespace variate::io
