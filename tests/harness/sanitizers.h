#pragma once

namespace r600cl::test {

// A sanitizer maps terabytes and keeps freed memory, and what it built loads only into its own.
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
inline constexpr bool kSanitized = true;
#else
inline constexpr bool kSanitized = false;
#endif

}  // namespace r600cl::test
