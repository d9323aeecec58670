#include "simulator/guest/request.h"

#include <charconv>

#include <fmt/format.h>

namespace r600cl::sim::guest {
namespace {

void add_radeon_parameter(Request& request, std::string_view parameter) {
  const size_t equals = parameter.find('=');
  if (equals == 0 || equals == parameter.npos ||
      parameter.find_first_of(" \t\n") != parameter.npos) {
    throw UsageError(fmt::format("--radeon takes one NAME=VALUE, not '{}'", parameter));
  }
  request.radeon_parameters.emplace_back(parameter);
  if (parameter.substr(0, equals) != "lockup_timeout") return;
  const auto [stop, error] = std::from_chars(parameter.begin() + equals + 1, parameter.end(),
                                             request.lockup_timeout.emplace());
  if (error != std::errc() || stop != parameter.end()) {
    throw UsageError("lockup_timeout takes a whole number of milliseconds");
  }
}

}  // namespace

std::optional<Request> parse_request(std::span<char* const> words) {
  const auto take = [&](std::string_view what) -> std::string_view {
    if (words.empty()) throw UsageError(fmt::format("{} is missing", what));
    return std::exchange(words, words.subspan(1)).front();
  };

  Request request;
  std::string_view word = take("CHIP");
  for (; word.starts_with('-'); word = take("CHIP")) {
    if (word == "--help") return std::nullopt;
    if (word == "--radeon") {
      add_radeon_parameter(request, take("the value of --radeon"));
    } else if (word == "--statistics") {
      request.statistics = true;
    } else {
      throw UsageError(fmt::format("'{}' is not an option", word));
    }
  }
  request.chip = hw::find_chip(word);
  if (request.chip == nullptr) {
    throw UsageError(fmt::format("'{}' is not a chip; use one of {}", word, hw::chip_names()));
  }
  request.command.emplace_back(take("COMMAND"));
  request.command.insert(request.command.end(), words.begin(), words.end());
  return request;
}

}  // namespace r600cl::sim::guest
