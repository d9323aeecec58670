// Builds the code for each choice that the search asks about, and tells what it should cost.
#pragma once

#include <map>
#include <optional>

#include "compiler/backend/options.h"
#include "compiler/backend/pipeline/variants.h"
#include "compiler/backend/tune/cost/cost.h"
#include "compiler/backend/tune/layout/plan.h"

namespace r600cl::backend::tune {

class Candidates {
 public:
  Candidates(const compiler::TuningRequest& request, const Options& options);

  Cooperation cooperation() const { return forms_[0]->kernel.cooperation; }
  // The instructions that have been translated so far.
  size_t work() const { return work_; }

  // Nothing if there is no such code.
  std::optional<Cycles> cost_of(const Choice& choice);
  Cycles untuned_cost() const;

  // For a choice that has a cost.
  std::vector<compiler::Kernel> parts_of(const Choice& choice);

 private:
  struct Part {
    Specialisation lowered;
    Cycles cycles{};
  };

  // The kernel with its short loops unrolled, or with its long ones too.
  struct Form {
    Form(BoundKernel of, const hw::Chip& chip, const Controls& controls);

    BoundKernel kernel;
    Planner planner;
    std::map<Layout, std::optional<Part>> parts;
  };

  Form& form_for(const Choice& choice);
  std::optional<Part> build(const BoundKernel& kernel, const Layout& layout);
  Options options_for(const Grid& grid) const;
  std::vector<u32> parameters_for(const Grid& grid) const;

  const compiler::TuningRequest& request_;
  const Options& options_;
  const hw::Chip& chip_;
  ir::Function prepared_;
  std::array<std::optional<Form>, 2> forms_;
  size_t work_ = 0;
};

}  // namespace r600cl::backend::tune
