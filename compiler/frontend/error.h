// How the front end refuses a program that Clang accepted.
#pragma once

#include <stdexcept>

namespace r600cl::frontend {

class ProgramError : public std::runtime_error {
 public:
  // `symbol` names the function or variable at whose declaration the log should point. Without
  // one, that is the kernel being compiled.
  explicit ProgramError(const std::string& message, std::string symbol = "")
      : runtime_error(message), symbol_(std::move(symbol)) {}

  const std::string& symbol() const { return symbol_; }

 private:
  std::string symbol_;
};

}  // namespace r600cl::frontend
