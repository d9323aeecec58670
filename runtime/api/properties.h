// The lists of properties with which queues, samplers and memory objects are made.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <vector>

#include <CL/cl.h>

#include "runtime/core/error.h"

namespace r600cl::runtime {

class PropertyList {
 public:
  // `list` is NULL, or pairs of a name and a value that a zero ends. Throws `error` if a name is
  // not among `known`, or comes twice.
  PropertyList(const cl_properties* list, std::initializer_list<cl_properties> known,
               cl_int error) {
    if (list == nullptr) return;
    for (; *list != 0; list += 2) {
      require(std::ranges::count(known, *list) != 0, error, "the object takes no such property");
      require(find(*list) == nullptr, error, "a property is given twice");
      words_.insert(words_.end(), list, list + 2);
    }
    words_.push_back(0);
  }

  // Null if the property is not given.
  const cl_properties* find(cl_properties name) const {
    for (size_t i = 0; i + 1 < words_.size(); i += 2) {
      if (words_[i] == name) return &words_[i + 1];
    }
    return nullptr;
  }

  cl_properties value_or(cl_properties name, cl_properties otherwise) const {
    const cl_properties* value = find(name);
    return value != nullptr ? *value : otherwise;
  }

  // As given, for the object's query: empty for NULL.
  const std::vector<cl_properties>& words() const { return words_; }

 private:
  std::vector<cl_properties> words_;
};

}  // namespace r600cl::runtime
