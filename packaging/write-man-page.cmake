# Run by the build: writes halyard.1, with the commands and options from the program's own --help.
cmake_minimum_required(VERSION 3.21)

execute_process(COMMAND ${HALYARD} --help OUTPUT_VARIABLE overview COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "\n  [a-z-]+" names "${overview}")
set(COMMANDS "")

foreach(name IN LISTS names)
  string(STRIP "${name}" name)
  execute_process(COMMAND ${HALYARD} ${name} --help OUTPUT_VARIABLE help COMMAND_ERROR_IS_FATAL ANY)
  string(REPLACE "\\" "\\e" help "${help}")
  string(REGEX REPLACE "\n([.'])" "\n\\\\&\\1" help "${help}")
  string(REGEX REPLACE "^Usage: ([^\n]*)" ".SS \\1" help "${help}")
  # An option, its argument if it has one, and its description.
  string(REGEX REPLACE "\n  (-[^ \n]+) ([^ \n]*) +([^- \n][^\n]*)"
         "\n.TP\n\\\\fB\\1\\\\fR \\\\fI\\2\\\\fR\n\\\\&\\3" help "${help}")
  string(REGEX REPLACE "\n +" "\n" help "${help}")
  string(REGEX REPLACE "\n\n+" "\n.PP\n" help "${help}")
  string(REPLACE "-" "\\-" help "${help}")
  string(APPEND COMMANDS "${help}")
endforeach()

string(STRIP "${COMMANDS}" COMMANDS)
configure_file(${CMAKE_CURRENT_LIST_DIR}/halyard.1.in halyard.1 @ONLY)
