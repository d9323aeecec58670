#include "tests/simulator/witness/opengl.h"

#include <array>
#include <stdexcept>

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <fmt/format.h>

namespace r600cl::test {
namespace {

constexpr std::string_view kFrame = R"(#version 450
layout(local_size_x = {}) in;
layout(binding = 0, std430) coherent buffer Result {{ uint result[]; }};
layout(binding = 1, std430) readonly buffer A {{ uint as[]; }};
layout(binding = 2, std430) readonly buffer B {{ uint bs[]; }};
{}
void main() {{
  uint i = gl_GlobalInvocationID.x, lane = gl_LocalInvocationID.x, a = as[i], b = bs[i];
  {}
}})";

std::string make_context() {
  EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr);
  constexpr std::array kVersion = {EGL_CONTEXT_MAJOR_VERSION, 4, EGL_CONTEXT_MINOR_VERSION, 5,
                                   EGL_NONE};
  if (!eglInitialize(display, nullptr, nullptr) || !eglBindAPI(EGL_OPENGL_API) ||
      !eglMakeCurrent(display, nullptr, nullptr,
                      eglCreateContext(display, nullptr, nullptr, kVersion.data())) ||
      eglGetCurrentContext() == nullptr) {
    throw std::runtime_error(fmt::format("no OpenGL 4.5 context: EGL error {:#x}", eglGetError()));
  }
  return reinterpret_cast<const char*>(glGetString(GL_RENDERER));
}

GLuint compile(const std::string& source) {
  const char* text = source.c_str();
  const GLuint program = glCreateShaderProgramv(GL_COMPUTE_SHADER, 1, &text);
  GLint linked = 0;
  glGetProgramiv(program, GL_LINK_STATUS, &linked);
  if (linked != 0) return program;
  std::array<char, 4096> log{};
  glGetProgramInfoLog(program, log.size(), nullptr, log.data());
  throw std::runtime_error(log.data());
}

}  // namespace

std::string start_opengl() {
  static const std::string kRenderer = make_context();
  return kRenderer;
}

std::vector<u32> run_shader(const std::string& declarations, const std::string& body,
                            std::vector<u32> initial) {
  start_opengl();
  const GLuint program = compile(fmt::format(kFrame, kGroupItems, declarations, body));
  const std::array<std::span<const u32>, 3> contents = {initial, kA, kB};
  std::array<GLuint, 3> buffers{};
  glCreateBuffers(buffers.size(), buffers.data());
  for (u32 n = 0; n < buffers.size(); ++n) {
    glNamedBufferData(buffers[n], contents[n].size_bytes(), contents[n].data(), GL_DYNAMIC_READ);
  }
  glBindBuffersBase(GL_SHADER_STORAGE_BUFFER, 0, buffers.size(), buffers.data());
  glUseProgram(program);
  glDispatchCompute(kItems / kGroupItems, 1, 1);
  glMemoryBarrier(GL_ALL_BARRIER_BITS);
  glGetNamedBufferSubData(buffers[0], 0, contents[0].size_bytes(), initial.data());
  glDeleteBuffers(buffers.size(), buffers.data());
  glDeleteProgram(program);
  if (const GLenum error = glGetError(); error != GL_NO_ERROR) {
    throw std::runtime_error(fmt::format("OpenGL error {:#x}", error));
  }
  return initial;
}

}  // namespace r600cl::test
