// Between our own types and their FlatBuffers. Only binary/ and protocol/ include it.
#pragma once

#include <span>
#include <vector>

#include <schema_generated.h>

#include "compiler/abi/tuning.h"
#include "compiler/binary/container.h"

namespace r600cl::compiler::stored {

using Builder = flatbuffers::FlatBufferBuilder;

// An aligned copy of a FlatBuffer, in which every offset is known to lead somewhere valid.
template <class Root>
class Verified {
 public:
  explicit Verified(std::span<const u8> bytes) : bytes_(bytes.begin(), bytes.end()) {
    if (bytes_.size() < 2 * sizeof(flatbuffers::uoffset_t) ||
        bytes_.size() >= FLATBUFFERS_MAX_BUFFER_SIZE ||
        !flatbuffers::Verifier(bytes_.data(), bytes_.size()).VerifyBuffer<Root>(nullptr)) {
      throw FormatError("the program binary is damaged: its tables are malformed");
    }
  }

  const Root& operator*() const { return *flatbuffers::GetRoot<Root>(bytes_.data()); }
  const Root* operator->() const { return &**this; }

 private:
  std::vector<u8> bytes_;
};

flatbuffers::Offset<Recipe> write(Builder& out, const compiler::Recipe& recipe);
flatbuffers::Offset<Program> write(Builder& out, const compiler::Program& program);
flatbuffers::Offset<TuningRequest> write(Builder& out, const compiler::TuningRequest& request);

// These throw FormatError.
compiler::Recipe read(const Recipe& recipe);
compiler::Program read(const Program& program, hw::Family family);
compiler::TuningRequest read(const TuningRequest& request);

}  // namespace r600cl::compiler::stored
