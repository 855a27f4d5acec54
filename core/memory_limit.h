#pragma once
// Refusing what cannot fit in memory. Linux would promise it, and kill the process once it is used.

#include <string_view>

namespace variate {

/// The machine's memory and swap, or its container's limit if that is less, in bytes.
double memory_limit();

/// Throws unless this many bytes fit. `what` is the subject of the message.
void expect_memory(double bytes, std::string_view what);

}  // namespace variate
