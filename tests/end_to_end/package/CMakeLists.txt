# These use the tree in build/, as the scripts do.
foreach(way deb prefix clone)
  add_test(NAME package.${way} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install-test ${way})
  set_tests_properties(package.${way} PROPERTIES LABELS outside RESOURCE_LOCK install_manifest)
endforeach()
set_tests_properties(package.clone PROPERTIES LABELS "long;outside" TIMEOUT 3600)
