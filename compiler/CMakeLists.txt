# Only this folder sees Clang and LLVM. Others link r600cl_compiler_client, which sees neither.

find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)

add_library(r600cl_llvm INTERFACE)
target_include_directories(r600cl_llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(r600cl_llvm INTERFACE LLVM)

r600cl_precompile(r600cl_llvm_headers
    llvm/ADT/DenseMap.h llvm/ADT/PostOrderIterator.h llvm/ADT/STLExtras.h llvm/ADT/SetVector.h
    llvm/ADT/SmallPtrSet.h llvm/Analysis/AliasAnalysis.h llvm/Analysis/LoopInfo.h
    llvm/Analysis/ScalarEvolution.h llvm/Analysis/TargetTransformInfo.h
    llvm/Analysis/ValueTracking.h llvm/IR/CFG.h llvm/IR/Constants.h llvm/IR/Dominators.h
    llvm/IR/IRBuilder.h llvm/IR/InstIterator.h llvm/IR/Instructions.h llvm/IR/IntrinsicInst.h
    llvm/IR/Module.h llvm/IR/PassManager.h llvm/IR/PatternMatch.h llvm/Support/KnownBits.h
    llvm/Support/raw_ostream.h llvm/Transforms/Utils/BasicBlockUtils.h
    llvm/Transforms/Utils/Local.h)
target_link_libraries(r600cl_llvm_headers PUBLIC r600cl_llvm)

r600cl_add_folders(abi binary protocol library frontend backend llvm_backend worker client)
