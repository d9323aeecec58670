# r600cl_python_benchmark(NAME): build/bench/NAME, which runs this folder's table.py on the build.
function(r600cl_python_benchmark name)
  set(path "PYTHONPATH='${PROJECT_SOURCE_DIR}/benchmarks'")
  set(command "env ${path} /usr/bin/python3 -B '${CMAKE_CURRENT_SOURCE_DIR}/table.py' '${PROJECT_BINARY_DIR}'")
  file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/bench/${name} CONTENT "#!/bin/sh\nexec ${command} \"$@\"\n"
       FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
endfunction()

r600cl_add_folders(*)
