#include "variate/io/program_format.h"

#include "variate/core/fail.h"

namespace variate::io {

void check_heading(const Json& file, std::string_view what, std::string_view format, std::int64_t version) {
  const Json* stated = file.as<Json::Object>() != nullptr ? file.find("format") : nullptr;
  if (stated == nullptr || stated->as<std::string>() == nullptr || stated->text() != format)
    fail(R"(not a {}: expected an object with "format": "{}")", what, format);
  const Json& number = file.at("version");
  if (at_place("version", [&] { return number.integer(); }) != version)
    fail("the file is of version {}, but this Variate reads version {}", number.integer(), version);
}

}  // namespace variate::io
