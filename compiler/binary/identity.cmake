# Writes identity.cpp from the contents of the files INPUTS and the text VERSIONS.

set(hashes ${VERSIONS})
foreach(input IN LISTS INPUTS)
  file(SHA1 ${input} hash)
  string(APPEND hashes ${hash})
endforeach()
string(SHA1 identity ${hashes})
string(SUBSTRING ${identity} 0 16 identity)
file(WRITE identity.cpp "#include \"compiler/binary/identity.h\"
std::string_view r600cl::compiler::identity() { return \"${identity}\"; }
")
