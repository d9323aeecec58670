#include "compiler/binary/stored/parts.h"

namespace r600cl::compiler::stored {
namespace {

Offset<CheckedObject> write_object(Builder& out, const compiler::CheckedObject& object) {
  return CreateCheckedObject(out, out.CreateString(object.name), static_cast<u8>(object.space),
                             object.bytes, object.argument);
}

compiler::CheckedObject read_object(const CheckedObject& object) {
  return {object.name()->str(), static_cast<MemorySpace>(object.space()), object.bytes(),
          object.argument()};
}

CheckSite to_site(const compiler::CheckSite& site) {
  return {static_cast<u8>(site.kind),
          static_cast<u8>(site.space),
          site.units,
          site.is_volatile,
          site.is_partial,
          site.acquires,
          site.replaces,
          site.bytes,
          site.alignment,
          site.object,
          to_line(site.line)};
}

compiler::CheckSite read_site(const CheckSite& site) {
  return {static_cast<compiler::CheckSite::Kind>(site.kind()),
          static_cast<MemorySpace>(site.space()),
          site.units(),
          site.is_volatile(),
          site.is_partial(),
          site.acquires(),
          site.replaces(),
          site.bytes(),
          site.alignment(),
          site.object(),
          read_line(site.line())};
}

}  // namespace

Offset<Checks> write_checks(Builder& out, const compiler::Checks& checks) {
  const auto objects = write_tables(out, checks.objects, write_object);
  return CreateChecks(out, objects, write_structs(out, checks.sites, to_site));
}

std::optional<compiler::Checks> read_checks(const Checks* checks) {
  if (checks == nullptr) return std::nullopt;
  return compiler::Checks{read_all(checks->objects(), read_object),
                          read_all(checks->sites(), read_site)};
}

}  // namespace r600cl::compiler::stored
