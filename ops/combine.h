#pragma once

namespace variate {

/// How a reduction combines two elements.
enum class Combine { sum, prod, max, min };

}  // namespace variate
