# Writes OUTPUT, a C file that defines pa_TASK_prior from the CSV files in FOLDER.
cmake_path(GET FOLDER FILENAME task)

# Sets `header` to a sheet's column names, and `body` to its rows, each after a line break.
macro(read_sheet name)
  file(READ ${FOLDER}/${name}.csv body)
  string(REGEX MATCH "^[^\n]*" header "${body}")
  string(LENGTH "${header}" length)
  string(SUBSTRING "${body}" ${length} -1 body)
  string(STRIP "${body}" body)
  string(PREPEND body "\n")
endmacro()

function(append_cells name)
  read_sheet(${name})
  string(REGEX REPLACE "\n[^,]*," "," body "${body},")
  # Twice, as neighbouring empty cells share a comma.
  foreach(pass 1 2)
    string(REPLACE ",," ",NAN," body "${body}")
  endforeach()
  string(SUBSTRING "${body}" 1 -1 body)
  string(REPLACE "failed" "PA_FAILED_CELL" body "${body}")
  string(REPLACE "timeout" "PA_TIMED_OUT_CELL" body "${body}")
  string(APPEND code "static const float ${name}[] = {${body}};\n"
    "_Static_assert(PA_COUNT_OF(${name}) == PA_COUNT_OF(datasets) * PA_COUNT_OF(configs),\n"
    "               \"${name}.csv has another shape than the other sheets\");\n")
  set(code "${code}" PARENT_SCOPE)
endfunction()

set(code "#include \"base/memory.h\"\n#include \"learners/prior/sheets.h\"\n")
read_sheet(shapes)
string(REGEX REPLACE "\n([^,]*)([^\n]*)" "\n{\"\\1\"\\2}," body "${body}")
string(APPEND code "static const struct pa_prior_dataset datasets[] = {${body}};\n")
read_sheet(seconds)
string(REGEX REPLACE "^dataset," "" header "${header}")
string(REPLACE "," "\",\n\"" header "${header}")
string(APPEND code "static const char *const configs[] = {\"${header}\"};\n")
append_cells(seconds)
set(layers "")
foreach(layer IN LISTS LAYERS)
  append_cells(${layer})
  string(APPEND layers "{\"${layer}\", ${layer}}, ")
endforeach()
list(LENGTH LAYERS layer_count)
file(WRITE ${OUTPUT} "${code}const struct pa_prior_sheets pa_${task}_prior = {\n"
  "datasets, PA_COUNT_OF(datasets), configs, PA_COUNT_OF(configs),\n"
  "{${layers}}, ${layer_count}, seconds};\n")
