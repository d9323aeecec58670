// The contract between a checking build and the runtime's checker (docs/internals/checking.md).
//
// The code calls the host through support/host_port.h. A call's number is that of its site, its
// compare operand is the work-item's position in the launch, group by group, and its value is as
// the site's kind says.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/abi/source_lines.h"
#include "support/types.h"

namespace r600cl::compiler {

// Numbered as the address spaces of Clang's SPIR target.
enum class MemorySpace : u8 { Private, Global, Constant, Local };

// What a pointer may point into.
struct CheckedObject {
  std::string name{};  // empty for one of the compiler's
  MemorySpace space = MemorySpace::Private;
  u32 bytes = 0;                  // of a variable
  std::optional<u32> argument{};  // whose size only a launch knows

  bool operator==(const CheckedObject&) const = default;
};

// In place of an object's number.
inline constexpr u32 kUnknownObject = 0xFFFFFFFF;  // whichever holds the address
inline constexpr u32 kChosenObject = 0xFFFFFFFE;   // by a Choose call

// The reply to an access has a bit for each of its `units` that is undefined, or else this one.
inline constexpr u32 kMaxUnits = 16;
inline constexpr u32 kSkipAccess = 1U << kMaxUnits;
inline constexpr u32 kAllUnits = kSkipAccess - 1;

inline constexpr u32 kLocalSizeBits = 10;

struct CheckSite {
  enum class Kind : u8 {
    Enter,    // the local sizes, x lowest. The reply is 1 until the objects have been declared.
    Declare,  // the object's address
    Forget,   // the private object's contents become undefined
    Choose,   // the object of the next access
    Data,     // of the next write: its undefined units, and above them a hash of its value
    Length,   // of the next access that has no `bytes`
    // These five give their address.
    Read,
    Write,
    Atomic,
    CopyFrom,
    CopyTo,
    Barrier,  // its fence flags
    Exit,
    // These are called only for a fault.
    Index,  // one beyond an array of `bytes` elements within an object
    UndefinedAddress,
    UndefinedBranch,
  };

  Kind kind = Kind::Enter;
  MemorySpace space = MemorySpace::Private;
  u8 units = 1;  // equal parts of the access
  bool is_volatile = false;
  bool is_partial = false;  // some of what it moves is only carried along, and may be undefined
  bool acquires = false;    // an atomic whose result is used
  bool replaces = false;    // an atomic that does not depend on what it finds
  u32 bytes = 0;
  u32 alignment = 1;
  u32 object = kUnknownObject;
  SourceLine line{};

  bool operator==(const CheckSite&) const = default;
};

struct Checks {
  std::vector<CheckedObject> objects{};
  std::vector<CheckSite> sites{};

  bool operator==(const Checks&) const = default;
};

}  // namespace r600cl::compiler
