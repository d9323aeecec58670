// The part of a binary that every later release must read.
#include "compiler/binary/stored/lists.h"

namespace r600cl::compiler::stored {
namespace {

Offset<IncludedFile> write_file(Builder& out, const compiler::IncludedFile& file) {
  const auto path = out.CreateString(file.path);
  return CreateIncludedFile(out, path, file.contents ? out.CreateString(*file.contents) : 0);
}

compiler::IncludedFile read_file(const IncludedFile& file) {
  if (file.contents() == nullptr) return {.path = file.path()->str()};
  return {.path = file.path()->str(), .contents = file.contents()->str()};
}

std::string read_string(const flatbuffers::String& text) { return text.str(); }

}  // namespace

Offset<Recipe> write(Builder& out, const compiler::Recipe& recipe) {
  const auto source = out.CreateString(recipe.source);
  const auto options = out.CreateString(recipe.options);
  const auto file_name = out.CreateString(recipe.file_name);
  const auto files = write_tables(out, recipe.files, write_file);
  const auto headers = write_tables(out, recipe.headers, write_file);
  const auto modules = out.CreateVectorOfStrings(recipe.modules);
  return CreateRecipe(out, static_cast<u8>(recipe.family), source, options, file_name, files,
                      headers, modules, static_cast<u8>(recipe.type), recipe.for_opencl_1_1,
                      static_cast<u8>(recipe.annotation));
}

compiler::Recipe read(const Recipe& recipe) {
  if (recipe.family() >= hw::all_chips().size()) {
    throw FormatError("the program binary is for an unknown chip");
  }
  const auto type = static_cast<BinaryType>(recipe.type());
  if (type > BinaryType::Library) throw FormatError("the program binary is of an unknown type");
  return {.family = static_cast<hw::Family>(recipe.family()),
          .source = recipe.source()->str(),
          .options = recipe.options()->str(),
          .file_name = recipe.file_name()->str(),
          .files = read_all(recipe.files(), read_file),
          .headers = read_all(recipe.headers(), read_file),
          .modules = read_all(recipe.modules(), read_string),
          .type = type,
          .for_opencl_1_1 = recipe.for_opencl_1_1(),
          .annotation = static_cast<Annotation>(recipe.annotation())};
}

}  // namespace r600cl::compiler::stored
