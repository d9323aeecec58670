// Left out on purpose: the vectorisers, as the hardware has no vector arithmetic; jump threading
// and non-trivial unswitching, which make divergent lanes run more code; loop idioms, as there is
// no memset to call; indvars, slsr and nary-reassociate, which take seconds on a hash function and
// save next to nothing; and every module pass, as those take a __local variable for one that a
// barrier cannot change. `combine` is InstCombine, kept from narrowing doubles.
#include "compiler/frontend/optimise/pipelines.h"

namespace r600cl::frontend {

std::string_view passes_of(Pipeline pipeline) {
  switch (pipeline) {
    case Pipeline::Split: return "sroa<preserve-cfg>";
    case Pipeline::Promote: return "lower-expect,sroa,early-cse,simplifycfg";
    case Pipeline::Simplify:
      return "memcpyopt,combine,sroa,scalarizer,early-cse<memssa>,"
             "lower-constant-intrinsics,simplifycfg";
    case Pipeline::Unroll:
      return "loop-mssa(loop-instsimplify,loop-simplifycfg,licm<no-allowspeculation>,loop-rotate,"
             "licm,simple-loop-unswitch<no-nontrivial>),simplifycfg,"
             "combine,loop(loop-deletion,loop-unroll-full),sroa,"
             "early-cse,simplifycfg";
    case Pipeline::Eliminate:
      return "scalarizer,combine,reassociate,gvn,sccp,"
             "correlated-propagation,bdce,dse,loop-unroll<O2;no-partial;no-runtime>,sroa,adce,"
             "simplifycfg";
    case Pipeline::Tidy:
      return "scalarizer,combine,loop-mssa(licm),early-cse<memssa>,"
             "infer-alignment,simplifycfg<hoist-common-insts>";
    case Pipeline::Structure: return "lower-constant-intrinsics,early-cse,adce,lower-switch";
    // Of a branch to two entries of one cycle, fix-irreducible redirects only one edge. With a
    // block on every such edge, no branch has two.
    case Pipeline::MakeReducible: return "break-crit-edges,fix-irreducible";
  }
  return "";
}

}  // namespace r600cl::frontend
