# Run by the build for each kernel FILE: writes STEM.cl, STEM.c and STEM.d (see kernels.cmake).
cmake_minimum_required(VERSION 3.21)

# Sets `flat` to the file's text, with each quoted include replaced by its text the first time that
# it appears, and adds the files read to `seen`. System includes are for the host, and are dropped.
function(flatten file)
  list(APPEND seen ${file})
  file(RELATIVE_PATH label ${ROOT} ${file})
  get_filename_component(folder ${file} DIRECTORY)
  file(READ ${file} rest)
  string(REGEX REPLACE "\n#include <[^\n]*" "\n" rest "\n${rest}")
  set(text "#line 1 \"${label}\"")
  set(line 1)

  while(rest MATCHES "\n#include \"([^\"]+)\"[^\n]*")
    set(name ${CMAKE_MATCH_1})
    string(FIND "${rest}" "${CMAKE_MATCH_0}" start)
    string(LENGTH "${CMAKE_MATCH_0}" length)
    math(EXPR end "${start} + ${length}")
    string(SUBSTRING "${rest}" 0 ${start} before)
    string(SUBSTRING "${rest}" ${end} -1 rest)
    string(REGEX REPLACE "[^\n]" "" newlines "${before}")
    string(LENGTH "${newlines}" lines)
    math(EXPR line "${line} + ${lines} + 1")

    if(EXISTS ${folder}/${name})
      file(REAL_PATH ${folder}/${name} included)
    elseif(EXISTS ${ROOT}/src/${name})
      file(REAL_PATH ${ROOT}/src/${name} included)
    else()
      message(FATAL_ERROR "${label}: cannot find the include \"${name}\"")
    endif()
    set(flat "")
    if(NOT included IN_LIST seen)
      flatten(${included})
    endif()
    string(APPEND text "${before}\n${flat}\n#line ${line} \"${label}\"")
  endwhile()
  set(flat "${text}${rest}" PARENT_SCOPE)
  set(seen ${seen} PARENT_SCOPE)
endfunction()

# Sets `host` to C code that defines the table host_kernels. The kernels are found in the
# preprocessor's output, so macros and conditions may shape them.
function(list_host_kernels)
  execute_process(
    COMMAND ${CC} -E -P -x c -I${ROOT}/src -DHY_KERNEL=hy_kernel_mark -include device/dialect.h
            ${FILE}
    OUTPUT_VARIABLE code COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "hy_kernel_mark[^(]*\\([^)]*\\)" signatures "${code}")
  set(host "#include \"device/host/entry.h\"\n\n#include \"${FILE}\"\n\n")
  set(table "")

  foreach(signature IN LISTS signatures)
    string(REGEX REPLACE "[ \n]+" " " signature "${signature}")
    string(REGEX MATCH "([A-Za-z0-9_]+) ?\\((.*)\\)" unused "${signature}")
    set(kernel ${CMAKE_MATCH_1})
    string(REPLACE "," ";" fields "${CMAKE_MATCH_2}")
    set(arguments "")
    set(parameters "")
    foreach(field IN LISTS fields)
      string(REGEX MATCH "([A-Za-z0-9_]+) ?$" unused "${field}")
      list(APPEND arguments "packed->${CMAKE_MATCH_1}")
      list(APPEND parameters "HY_HOST_PARAMETER(${kernel}, ${CMAKE_MATCH_1})")
    endforeach()
    list(JOIN arguments ", " arguments)
    list(JOIN parameters ",\n    " parameters)
    string(APPEND host
      "struct ${kernel}_arguments {${fields};};\n"
      "static const hy_host_parameter ${kernel}_parameters[] = {\n    ${parameters}};\n"
      "HY_HOST_ENTRIES(${kernel}, ${arguments})\n\n")
    string(APPEND table "HY_HOST_KERNEL(${kernel}), ")
  endforeach()
  set(host "${host}static const hy_host_kernel host_kernels[] = {${table}{0}};\n" PARENT_SCOPE)
endfunction()

file(REAL_PATH ${ROOT} ROOT)
file(REAL_PATH ${FILE} FILE)
get_filename_component(name ${FILE} NAME_WE)
set(seen ${ROOT}/src/device/dialect.h)
flatten(${FILE})
file(WRITE ${STEM}.cl "${flat}")

set(host "")
set(host_kernels 0)
if(PORTABLE)
  list_host_kernels()
  set(host_kernels host_kernels)
endif()

file(READ ${STEM}.cl bytes HEX)
string(REPEAT "." 48 row)
string(REGEX REPLACE "(${row})" "\\1\n" bytes "${bytes}")
string(REGEX REPLACE "([0-9a-f][0-9a-f])" "\\\\x\\1" bytes "${bytes}")
string(REPLACE "\n" "\"\n\"" bytes "${bytes}")
file(WRITE ${STEM}.c
  "/* Generated from ${name}.cl. */\n#include \"device/source.h\"\n${host}\n"
  "const hy_source hy_source_${name} = {\"${name}.cl\", ${host_kernels},\n\"${bytes}\"};\n")

string(REPLACE " " "\\ " rule "${STEM}.c:;${seen}")
list(JOIN rule " " rule)
file(WRITE ${STEM}.d "${rule}\n")
