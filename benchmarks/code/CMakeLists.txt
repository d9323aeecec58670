set(command "/usr/bin/python3 -B '${CMAKE_CURRENT_SOURCE_DIR}/table.py' '${PROJECT_BINARY_DIR}'")
file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/bench/code CONTENT "#!/bin/sh\nexec ${command} \"$@\"\n"
     FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
