#pragma once

#include <cstring>
#include <span>
#include <string_view>
#include <type_traits>

#include "runtime/core/error.h"

namespace r600cl::runtime {

// The last three parameters of a clGet*Info call.
class Answer {
 public:
  Answer(size_t room, void* value, size_t* size_ret)
      : room_(room), value_(value), size_ret_(size_ret) {}

  // The type is always spelled out, as it is part of the API.
  template <class T>
  void as(const std::type_identity_t<T>& value) const {
    list<T>({&value, 1});
  }

  template <class T>
  void list(std::type_identity_t<std::span<const T>> values) const {
    void* to = reserve(values.size_bytes());
    if (to != nullptr && !values.empty()) std::memcpy(to, values.data(), values.size_bytes());
  }

  void text(std::string_view text) const {
    if (auto* to = static_cast<char*>(reserve(text.size() + 1))) {
      to[text.copy(to, text.size())] = '\0';
    }
  }

  bool has_room_for(size_t bytes) const { return value_ == nullptr || room_ >= bytes; }

  // Gives the place for so many bytes, or null if only their number was asked for.
  void* reserve(size_t bytes) const {
    require(has_room_for(bytes), CL_INVALID_VALUE, "the answer is larger than param_value_size");
    if (size_ret_ != nullptr) *size_ret_ = bytes;
    return value_;
  }

  [[noreturn]] static void unknown() { fail(CL_INVALID_VALUE, "there is no such query"); }

 private:
  size_t room_;
  void* value_;
  size_t* size_ret_;
};

}  // namespace r600cl::runtime
