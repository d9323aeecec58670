// The command line of r600cl.
#include <CLI/CLI.hpp>

#include "support/installation.h"
#include "support/log.h"
#include "tools/commands/commands.h"

namespace r600cl::tool {
namespace {

constexpr const char* kExamples = R"(Examples:
  r600cl devices                         What can be used, and why the rest cannot
  r600cl selftest                        The first thing to run on a card
  r600cl compile --stats -D N=4 k.cl     How well each kernel fills the chip
  r600cl check ./app                     Overruns, races and undefined values in its kernels
  r600cl profile --chip cypress ./app    Where an application's modelled time goes
  r600cl shim cayman clinfo              Any program, with a simulated card

Exit status: 0 on success, 1 on failure, 2 for a mistake in the command line. check, profile and
shim give their command's, and check 3 for a fault. `r600cl COMMAND --help` says more.)";

constexpr const char* kChipHelp = "cedar, cypress, cayman, ...; by default, the first device's";
constexpr const char* kKernelHelp = "Show only this kernel";

// The words that no option took, unchanged. CLI11 leaves those after `--` to the main command.
std::vector<std::string> other_words(const CLI::App& app) {
  std::vector<std::string> words = app.remaining(true);
  if (!words.empty() && words.front() == "--") words.erase(words.begin());
  return words;
}

void refuse_other_words(const CLI::App& app) {
  const std::vector<std::string> words = other_words(app);
  if (!words.empty()) throw UsageError("'" + words.front() + "' was not expected");
}

// Adds a subcommand that calls `run` with the options that it has parsed, the other words in
// `rest`.
template <class Options>
std::pair<CLI::App*, Options*> add_command(CLI::App& app, int& status, int (*run)(const Options&),
                                           const char* name, const char* summary,
                                           const std::string& examples,
                                           std::vector<std::string> Options::* rest = nullptr) {
  const auto options = std::make_shared<Options>();
  CLI::App* command = app.add_subcommand(name, summary)->footer("Examples:\n" + examples);
  command->final_callback([&app, &status, run, options, rest] {
    if (rest != nullptr) {
      (*options).*rest = other_words(app);
    } else {
      refuse_other_words(app);
    }
    status = run(*options);
  });
  return {command, options.get()};
}

// The words after the subcommand's own are a command to run.
void take_a_command(CLI::App& app) {
  struct Formatter : CLI::Formatter {
    std::string make_usage(const CLI::App* of, std::string name) const override {
      std::string usage = CLI::Formatter::make_usage(of, std::move(name));
      return usage.insert(usage.rfind('\n'), " COMMAND...");
    }
  };
  app.formatter(std::make_shared<Formatter>())->prefix_command();
}

void add_compile(CLI::App& app, int& status) {
  const auto [command, options] = add_command(
      app, status, compile, "compile", "Compile OpenCL C; without -o or --stats, show the code",
      "  r600cl compile --chip cayman -D TILE=8 -I include -o gemm.bin gemm.cl\n"
      "  r600cl compile --stats -cl-fast-relaxed-math gemm.cl\n\n"
      "Other options are those of clBuildProgram.",
      &CompileOptions::build_options);
  command->add_option("FILE", options->file, "The source; - for standard input")->required();
  command->add_option("--chip", options->chip, kChipHelp);
  std::vector<std::string>& words = options->preprocessor_options;
  for (const auto& [name, help] : {std::pair("-D", "Define NAME or NAME=VALUE"),
                                   {"-U", "Undefine NAME"},
                                   {"-I", "Search this folder for included files"}}) {
    const auto add = [&words, option = name](const std::string& value) {
      words.insert(words.end(), {option, value});
    };
    command->add_option_function<std::string>(name, add, help)->trigger_on_parse();
  }
  command->add_option("-o,--output", options->output,
                      "Write a binary for clCreateProgramWithBinary");
  command->add_option("--kernel", options->kernel, kKernelHelp);
  command->add_flag("--stats", options->stats, "Show each kernel's size and resources");
  command->add_option("--group-size", options->group_size, "The work-group size for --stats (64)")
      ->check(CLI::Range(1, 256));
  command->add_flag("--json", options->json, "Write JSON");
  command->allow_extras();
}

void add_disassemble(CLI::App& app, int& status) {
  const auto [command, options] =
      add_command(app, status, disassemble, "disassemble", "Show machine code",
                  "  r600cl disassemble --kernel sgemm gemm.bin\n"
                  "  r600cl disassemble --chip cayman words.txt");
  command
      ->add_option("FILE", options->file,
                   "A program binary, or hexadecimal dwords with comments after # or ;")
      ->required();
  command->add_option("--chip", options->chip, "The chip that dwords are for (cedar)");
  command->add_option("--kernel", options->kernel, kKernelHelp);
  command->add_flag("--json", options->json, "Write JSON");
}

void add_devices(CLI::App& app, int& status) {
  const auto [command, options] =
      add_command(app, status, devices, "devices", "List the devices, and explain missing ones",
                  "  r600cl devices\n"
                  "  R600CL_DEVICE=sim:cedar,sim:cayman r600cl devices --json");
  command->add_flag("--any-card", options->any_card,
                    "Print nothing; succeed if there is a supported card, usable or not");
  command->add_flag("--json", options->json, "Write JSON");
}

void add_selftest(CLI::App& app, int& status) {
  const auto [command, options] =
      add_command(app, status, selftest, "selftest", "Test each device, and write a report",
                  "  r600cl selftest > report.txt\n"
                  "  r600cl selftest --step loops --device 1");
  command->add_flag("--risky", options->risky,
                    "Add the steps that could hang or reset a card; save your work first");
  command->add_option("--timeout", options->seconds, "Seconds for each step (60)")
      ->check(CLI::Range(1, 86400));
  CLI::Option* step = command->add_option("--step", options->step, "Run one step, in this process");
  command->add_option("--device", options->device, "The device for that step (0)")->needs(step);
  command->add_flag("--json", options->json, "Write JSON")->excludes(step);
}

void add_shim(CLI::App& app, int& status) {
  const auto [command, options] =
      add_command(app, status, shim, "shim",
                  "Run the COMMAND after CHIP with a simulated card at a render node",
                  "  r600cl shim cayman clinfo\n"
                  "  r600cl shim --skip-shaders cedar,barts ./benchmark --fast",
                  &ShimOptions::command);
  command->add_flag("--skip-shaders", options->skip_shaders,
                    "Complete submissions at once and run no shader, to time a driver");
  command->add_option("CHIP", options->chips, "A chip, or several with commas")->required();
  take_a_command(*command);
}

void add_check(CLI::App& app, int& status) {
  const auto [command, options] =
      add_command(app, status, check, "check",
                  "Run a COMMAND on the simulator, and report the faults in its kernels",
                  "  r600cl check ./app input.png\n"
                  "  r600cl check --chip cayman python3 filter.py\n\n"
                  "The exit status is 3 if there was a fault, and otherwise the command's.",
                  &CheckOptions::command);
  command->add_option("--chip", options->chip, kChipHelp);
  take_a_command(*command);
}

void add_profile(CLI::App& app, int& status) {
  const auto [command, options] =
      add_command(app, status, profile, "profile",
                  "Run a COMMAND on the simulator, and count what its kernels do",
                  "  r600cl profile ./app input.png\n"
                  "  r600cl profile --html profile.html ./app input.png\n"
                  "  r600cl profile --chip cypress --json counts.json python3 filter.py",
                  &ProfileOptions::command);
  command->add_option("--chip", options->chip, kChipHelp);
  command->add_option("--json", options->json_file, "Write JSON to this file instead of the table")
      ->type_name("FILE");
  command
      ->add_option("--html", options->html_file,
                   "Write a page with a roofline plot and the source shaded by cost")
      ->type_name("FILE");
  take_a_command(*command);
}

int run(int argc, char** argv) {
  CLI::App app("Tools of r600cl, an OpenCL driver for Radeon HD 5000 and 6000 GPUs.", "r600cl");
  app.set_version_flag("--version", "r600cl " + std::string(product_version()));
  app.require_subcommand(0, 1)->footer(kExamples);
  int status = 0;
  for (const auto add : {add_devices, add_selftest, add_compile, add_disassemble, add_check,
                         add_profile, add_shim}) {
    add(app, status);
  }
  app.prefix_command();  // not earlier, or every subcommand would inherit it
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == 0) return app.exit(error);
    throw UsageError(error.what());
  }
  if (app.get_subcommands().empty()) {
    refuse_other_words(app);
    throw UsageError("a command is needed");
  }
  if (std::fflush(stdout) != 0) throw std::runtime_error("cannot write to standard output");
  return status;
}

}  // namespace
}  // namespace r600cl::tool

int main(int argc, char** argv) {
  using namespace r600cl;
  try {
    return tool::run(argc, argv);
  } catch (const tool::UsageError& error) {
    log_message(std::string(error.what()) + "\nSee `r600cl --help`.");
    return 2;
  } catch (const std::exception& error) {
    log_message(error.what());
    return 1;
  }
}
