#pragma once

#include <string>

namespace variate {

/// A JSON Schema (draft 7) of program files, with every name that the registries now hold.
std::string program_schema();

}  // namespace variate
