// The parts of a kernel that have files of their own.
#pragma once

#include "compiler/binary/stored/lists.h"

namespace r600cl::compiler::stored {

// variant.cpp
Offset<Variant> write_variant(Builder& out, const compiler::Variant& variant);
compiler::Variant read_variant(const Variant& variant);
ParameterAssumption to_assumption(const compiler::ParameterAssumption& assumed);
compiler::ParameterAssumption read_assumption(const ParameterAssumption& assumed);
SourceLine to_line(const compiler::SourceLine& line);
compiler::SourceLine read_line(const SourceLine& line);

// checks.cpp
Offset<Checks> write_checks(Builder& out, const compiler::Checks& checks);
std::optional<compiler::Checks> read_checks(const Checks* checks);

}  // namespace r600cl::compiler::stored
