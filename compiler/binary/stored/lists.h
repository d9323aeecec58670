// Between vectors and a FlatBuffer's, given the conversion of one item.
#pragma once

#include <vector>

#include "compiler/binary/stored/stored.h"

namespace r600cl::compiler::stored {

using flatbuffers::Offset;

template <class Item>
auto write_tables(Builder& out, const std::vector<Item>& items, auto write_one) {
  std::vector<decltype(write_one(out, items.front()))> offsets;
  for (const Item& item : items) offsets.push_back(write_one(out, item));
  return out.CreateVector(offsets);
}

template <class Item>
auto write_structs(Builder& out, const std::vector<Item>& items, auto convert) {
  using Struct = decltype(convert(items.front()));
  static_assert(alignof(Struct) <= sizeof(flatbuffers::uoffset_t),
                "the verifier checks a vector's alignment only as far as its length needs");
  std::vector<Struct> structs;
  for (const Item& item : items) structs.push_back(convert(item));
  return out.CreateVectorOfStructs(structs);
}

// These two take a missing list for an empty one.
auto read_all(const auto* items, auto read_one) {
  std::vector<decltype(read_one(*items->Get(0)))> all;
  if (items == nullptr) return all;
  for (const auto* item : *items) all.push_back(read_one(*item));
  return all;
}

inline std::vector<u32> read_dwords(const flatbuffers::Vector<u32>* dwords) {
  return dwords != nullptr ? std::vector<u32>(dwords->begin(), dwords->end()) : std::vector<u32>();
}

}  // namespace r600cl::compiler::stored
