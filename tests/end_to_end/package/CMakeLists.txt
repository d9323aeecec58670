# These use the tree in build/, as the scripts do.
foreach(way deb prefix clone)
  add_test(NAME package.${way} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install-test ${way})
  set_tests_properties(package.${way} PROPERTIES LABELS outside)
endforeach()

add_test(NAME cmake.options COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/options-test
                                    ${CMAKE_C_COMPILER} ${CMAKE_CXX_COMPILER} ${LLVM_DIR})
set_tests_properties(cmake.options PROPERTIES LABELS outside)

add_test(NAME package.gcc COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/gcc-test ${PROJECT_BINARY_DIR}/tests)
add_test(NAME package.debian_13 COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/debian-13-test)
set_tests_properties(package.clone package.gcc package.debian_13 PROPERTIES LABELS "long;outside" TIMEOUT 3600)

# One at a time: the first three share the build's install manifest, and lay an overlay over the
# system's folders, which goes stale when the last two install packages beneath it.
set_tests_properties(package.deb package.prefix package.clone package.gcc package.debian_13
                     PROPERTIES RESOURCE_LOCK installation)
