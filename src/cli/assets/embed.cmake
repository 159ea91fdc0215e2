# Writes OUTPUT, a C file that defines asset_text() over the files in ASSETS.
set(arrays "")
set(cases "")
foreach(asset IN LISTS ASSETS)
  cmake_path(GET asset FILENAME name)
  string(MAKE_C_IDENTIFIER ${name} array)
  file(READ ${asset} bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  string(APPEND arrays "static const unsigned char ${array}[] = {${bytes}0};\n")
  string(APPEND cases "    if (strcmp(name, \"${name}\") == 0) return (const char *)${array};\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"cli/assets/assets.h\"\n#include <string.h>\n${arrays}"
  "const char *asset_text(const char *name)\n{\n${cases}    return NULL;\n}\n")
