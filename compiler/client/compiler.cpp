#include "compiler/client/compiler.h"

#include <filesystem>

#include <fmt/format.h>

#include "compiler/binary/container.h"
#include "compiler/client/cache.h"
#include "compiler/client/worker_pool.h"
#include "compiler/protocol/options.h"
#include "support/settings.h"

namespace r600cl::compiler {
namespace {

constexpr u64 kMaxSourceBytes = 256 * kMiB;

BuildResult failure(BuildStatus status, std::string_view cause) {
  return {.status = status, .log = fmt::format("error: {}\n", cause)};
}

BuildResult success(Binary binary, std::vector<u8> bytes) {
  return {.status = BuildStatus::Success,
          .log = std::move(binary.log),
          .program = std::make_shared<const Program>(std::move(binary.program).value()),
          .binary = std::move(bytes)};
}

std::optional<BuildResult> refuse_options(std::string_view options, std::string_view origin = "") {
  try {
    parse_options(options);
    return std::nullopt;
  } catch (const OptionError& error) {
    return failure(BuildStatus::InvalidOptions, fmt::format("{}{}", origin, error.what()));
  }
}

// Empty if it has been removed.
std::string working_directory() {
  std::error_code ignored;
  return std::filesystem::current_path(ignored);
}

BuildResult find_or_build(Recipe recipe, std::optional<std::string> directory) {
  const Settings& all = settings();
  const Request request{.recipe = std::move(recipe),
                        .directory = std::move(directory),
                        .backend = all.backend,
                        .seconds = all.build_seconds,
                        .memory_mb = all.build_memory_mb,
                        .list_ir = all.debug.ir,
                        .list_isa = all.debug.isa,
                        .listed_passes = all.debug.passes,
                        .skipped = all.skipped};
  const Cache cache(all.cache_dir, all.cache_size_mb * kMiB, all.skipped);
  const bool caching = !all.cache_dir.empty();
  if (caching && !request.list_ir && !request.list_isa) {
    if (std::optional<Cache::Hit> hit = cache.find(request.recipe, request.backend)) {
      return success(std::move(hit->binary), std::move(hit->bytes));
    }
  }

  Reply reply = build_in_worker(request);
  if (reply.kind != Reply::Kind::Built) {
    const bool began = reply.kind == Reply::Kind::Failed;
    return {.status = began ? BuildStatus::Failure : BuildStatus::NoCompiler, .log = reply.log};
  }
  try {
    Binary binary = read_binary(reply.binary);
    if (!binary.program) throw FormatError("the program binary is another compiler's");
    if (caching && !binary.reads_clock) cache.store(request.recipe, request.backend, reply.binary);
    return success(std::move(binary), std::move(reply.binary));
  } catch (const FormatError& error) {
    return failure(BuildStatus::Failure, fmt::format("internal compiler error: {}", error.what()));
  }
}

Binary read_binary_for(std::span<const u8> bytes, hw::Family family) {
  Binary binary = read_binary(bytes);
  if (binary.recipe.family != family) {
    throw FormatError(fmt::format("the program binary is for {}, not for {}",
                                  hw::chip_of(binary.recipe.family).name,
                                  hw::chip_of(family).name));
  }
  return binary;
}

}  // namespace

BuildResult build(std::string_view source, std::string_view options, hw::Family family,
                  std::string_view file_name) {
  const std::string& added = settings().build_options;
  if (auto refusal = refuse_options(options)) return *std::move(refusal);
  if (auto refusal = refuse_options(added, "R600CL_BUILD_OPTIONS: ")) return *std::move(refusal);
  if (source.size() + options.size() > kMaxSourceBytes) {
    return failure(BuildStatus::Failure,
                   fmt::format("the source is longer than {} MiB", kMaxSourceBytes / kMiB));
  }
  return find_or_build({.family = family,
                        .source = std::string(source),
                        .options = fmt::format("{}\n{}", options, added),
                        .file_name = std::string(file_name)},
                       working_directory());
}

std::string check_binary(std::span<const u8> binary, hw::Family family) {
  try {
    read_binary_for(binary, family);
    return "";
  } catch (const FormatError& error) {
    return error.what();
  }
}

BuildResult build_from_binary(std::span<const u8> binary, std::string_view options,
                              hw::Family family) {
  if (auto refusal = refuse_options(options)) return *std::move(refusal);
  try {
    Binary stored = read_binary_for(binary, family);
    if (stored.program) return success(std::move(stored), {binary.begin(), binary.end()});
    stored.recipe.options += "\n-w";  // or a newer Clang's warnings could fail it under -Werror
    return find_or_build(std::move(stored.recipe), std::nullopt);
  } catch (const FormatError& error) {
    return failure(BuildStatus::InvalidBinary, error.what());
  }
}

}  // namespace r600cl::compiler
