// Just enough of EGL and OpenGL to run compute shaders, with no window and no drawing.
#pragma once

#include <span>
#include <string>
#include <vector>

#define GL_GLEXT_PROTOTYPES
#include <GL/glcorearb.h>

#include "tests/simulator/witness/witness.h"

namespace r600cl::test {

// Makes a context current at the first call, and gives its GL_RENDERER. Throws on failure.
std::string start_opengl();

// Runs `body` as main() for kItems items in groups of kGroupItems, and gives `result`, which starts
// as `initial`. The shader sees its item `i`, its `lane` in the group, the arrays `as` and `bs`,
// which hold kA and kB, and its own elements of them as `a` and `b`. Throws on failure.
std::vector<u32> run_shader(const std::string& declarations, const std::string& body,
                            std::vector<u32> initial = std::vector<u32>(kItems));

}  // namespace r600cl::test
