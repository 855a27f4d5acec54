// The file abbreviates its keys: "#" is a thing's kind, "D" its data, "N" its name and "%" its id; "I" and
// "O" are an op's inputs and outputs, "A" its attrs and "OA" its outputs' attrs; "TT" is a type and "AT" an
// attr.
#include "variate/io/paddle/pir.h"

#include <limits>
#include <map>

#include "variate/core/fail.h"

namespace variate::paddle {
namespace {

using io::Json;

constexpr std::int64_t newest_version = 4;

const Json& element(const Json& list, std::size_t index) {
  if (index >= list.list().size()) fail("a list has {} items, expected more", list.list().size());
  return list.list()[index];
}

std::optional<Type> tensor_type(const Json& type) {
  static const std::map<std::string, DType> dtypes{{"0.t_f32", DType::float32},
                                                   {"0.t_f64", DType::float64},
                                                   {"0.t_i32", DType::int32},
                                                   {"0.t_i64", DType::int64},
                                                   {"0.t_bool", DType::boolean}};
  if (type.at("#").text() != "0.t_dtensor") return {};
  const auto dtype = dtypes.find(element(type.at("D"), 0).at("#").text());
  if (dtype == dtypes.end()) return {};
  Shape shape;
  for (const Json& dim : element(type.at("D"), 1).list()) shape.push_back(std::max(dim.integer(), dynamic));
  return Type{dtype->second, shape};
}

Result read_result(const Json& json) {
  const Json& type = json.at("TT");
  Result result{json.at("%").integer(), type.at("#").text() == "0.t_vec", {}};
  if (!result.is_list) return {result.id, false, {tensor_type(type)}};
  for (const Json& part : type.at("D").list()) result.types.push_back(tensor_type(part));
  return result;
}

bool is_whole(const Json& attr) {
  const std::string& kind = attr.at("#").text();
  return kind == "0.a_i32" || kind == "0.a_i64";
}

bool is_real(const Json& attr) {
  const std::string& kind = attr.at("#").text();
  return kind == "0.a_f32" || kind == "0.a_f64";
}

double real_in(const Json& attr) {
  if (const Json* named = attr.find("VD")) {
    constexpr double inf = std::numeric_limits<double>::infinity();
    if (named->text() == "NaN") return std::numeric_limits<double>::quiet_NaN();
    if (named->text() != "INF" && named->text() != "-INF") named->fail_expecting("NaN, INF or -INF");
    return named->text() == "INF" ? inf : -inf;
  }
  const Json& data = attr.at("D");
  return data.as<double>() != nullptr ? *data.as<double>() : static_cast<double>(data.integer());
}

std::optional<Attr> read_list(const Json::List& items, bool is_bare) {
  if (is_bare || std::all_of(items.begin(), items.end(), is_whole)) {
    std::vector<std::int64_t> integers;
    for (const Json& item : items) integers.push_back((is_bare ? item : item.at("D")).integer());
    return integers.size() <= Shape::max_rank ? Attr(Shape(integers)) : Attr(Tensor(integers));
  }
  if (!std::all_of(items.begin(), items.end(), is_real)) return {};
  std::vector<double> reals;
  for (const Json& item : items) reals.push_back(real_in(item));
  return Tensor(reals);
}

std::optional<Attr> read_attr(const Json& attr) {
  const std::string& kind = attr.at("#").text();
  if (is_real(attr)) return real_in(attr);
  if (is_whole(attr)) return attr.at("D").integer();
  if (kind == "0.a_bool") return attr.at("D").flag();
  if (kind == "0.a_str" || kind == "1.a_dtype") return attr.at("D").text();
  if (kind == "0.a_array" || kind == "1.a_intarray")
    return read_list(attr.at("D").list(), kind != "0.a_array");
  return {};
}

/// Whether an attr leaves the meaning as it is: a device, the layer that made the op, or an unset dtype.
bool is_incidental(const std::string& name, const Json& attr) {
  const std::string& kind = attr.at("#").text();
  return kind == "1.a_place" || name == "struct_name" ||
         (kind == "1.a_dtype" && attr.at("D").text().starts_with("Undefined"));
}

bool is_persistable(const Json& op) {
  if (op.find("OA") == nullptr) return false;
  for (const Json& attr : op.at("OA").list()) {
    if (attr.at("N").text() == "persistable") return element(attr.at("AT").at("D"), 0).at("D").flag();
  }
  return false;
}

/// The file gives a dialect by its number.
std::string full_name(const std::string& kind) {
  if (kind.starts_with("0.")) return "builtin" + kind.substr(1);
  if (kind.starts_with("2.")) return "cf" + kind.substr(1);
  return kind.starts_with("1.") ? kind.substr(2) : kind;
}

/// A parameter's "A" ends with its name, and its "OA" is persistable, stop_gradient and trainable.
Operation read_parameter(const Json& json) {
  const Json* flags = json.find("OA");
  Operation op;
  op.name = "builtin.parameter";
  op.results = {read_result(json.at("O"))};
  op.attrs.set("name", element(json.at("A"), 3).text());
  op.is_stored = true;
  op.trainable = flags != nullptr && element(*flags, 1).integer() == 0 && element(*flags, 2).integer() != 0;
  return op;
}

std::vector<Operation> read_region(const Json& region);

Operation read_operation(const Json& json) {
  const std::string& kind = json.at("#").text();
  if (kind == "p") return read_parameter(json);
  Operation op;
  op.name = full_name(kind);
  for (const Json& operand : json.at("I").list()) op.operands.push_back(operand.at("%").integer());
  for (const Json& result : json.at("O").list()) op.results.push_back(read_result(result));
  for (const Json& entry : json.at("A").list()) {
    const std::string& name = entry.at("N").text();
    if (is_incidental(name, entry.at("AT"))) continue;
    if (std::optional<Attr> attr = read_attr(entry.at("AT"))) {
      op.attrs.set(name, std::move(*attr));
    } else {
      op.unreadable_attr = name;
    }
  }
  if (const Json* regions = json.find("regions")) {
    for (const Json& region : regions->list()) op.blocks.push_back(read_region(region));
  }
  op.is_stored = op.name == "data" && is_persistable(json);
  return op;
}

std::vector<Operation> read_region(const Json& region) {
  std::vector<Operation> ops;
  for (const Json& op : element(region.at("blocks"), 0).at("ops").list())
    ops.push_back(at_place(fmt::format("ops[{}]", ops.size()), [&] { return read_operation(op); }));
  return ops;
}

}  // namespace

std::vector<Operation> read_pir(const Json& file) {
  const Json* header = file.as<Json::Object>() != nullptr ? file.find("base_code") : nullptr;
  if (header == nullptr || header->at("magic").text() != "pir")
    fail("this is not a program saved by Paddle 3");
  if (const std::int64_t version = header->at("version").integer(); version > newest_version)
    fail("the program's format has version {}, expected at most {}", version, newest_version);

  return read_region(element(file.at("program").at("regions"), 0));
}

}  // namespace variate::paddle
