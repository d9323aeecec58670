# Our built-in functions, as bitcode, and the library that holds them with Clang's header.

set(clang ${LLVM_TOOLS_BINARY_DIR}/clang)
set(clang_headers ${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}/include)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cl)
foreach(source IN LISTS sources)
  string(MAKE_C_IDENTIFIER ${source} name)
  set(part ${CMAKE_CURRENT_BINARY_DIR}/${name}.bc)
  set(dialect -cl-ext=-all,+cl_khr_3d_image_writes -cl-std=CL1.2)
  if(source MATCHES "^opencl_c_3/")
    set(dialect -cl-ext=-all,+__opencl_c_images,+__opencl_c_3d_image_writes,+cl_khr_3d_image_writes
                -cl-std=CL3.0)
  endif()
  add_custom_command(OUTPUT ${part} DEPENDS ${source} DEPFILE ${part}.d VERBATIM
    COMMAND ${clang} -cc1 -triple spir ${dialect} -O2 -ffp-contract=off
            -fdenormal-fp-math-f32=preserve-sign -fno-builtin -relaxed-aliasing -Wall -Wextra -Werror
            -no-enable-noundef-analysis -discard-value-names
            -finclude-default-header -fdeclare-opencl-builtins -internal-isystem ${clang_headers}
            -I ${PROJECT_SOURCE_DIR} -dependency-file ${part}.d -MT ${part}
            -emit-llvm-bc -o ${part} ${CMAKE_CURRENT_SOURCE_DIR}/${source})
  list(APPEND parts ${part})
endforeach()

# Opening bitcode takes time for each function, so these thousands are kept apart until needed.
set(conversions ${CMAKE_CURRENT_BINARY_DIR}/integer_conversions_cl.bc)
list(REMOVE_ITEM parts ${conversions})

set(bitcode ${CMAKE_CURRENT_BINARY_DIR}/builtins.bc)
add_custom_command(OUTPUT ${bitcode} DEPENDS ${parts}
  COMMAND ${LLVM_TOOLS_BINARY_DIR}/llvm-link ${parts} -o ${bitcode})

add_library(r600cl_compiler_library STATIC embedded.cpp ${bitcode} ${conversions})
set_source_files_properties(embedded.cpp PROPERTIES OBJECT_DEPENDS "${bitcode};${conversions}")
target_compile_options(r600cl_compiler_library PRIVATE -Wno-c23-extensions)
target_compile_definitions(r600cl_compiler_library PRIVATE R600CL_BUILTINS="${bitcode}"
  R600CL_CONVERSIONS="${conversions}" R600CL_CLANG_HEADER="${clang_headers}/opencl-c-base.h")
