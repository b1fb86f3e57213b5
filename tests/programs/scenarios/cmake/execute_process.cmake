# Output, pipelines, files, failures and timeouts, and then the same again in a child CMake.
cmake_minimum_required(VERSION 3.20)
include("${CMAKE_CURRENT_LIST_DIR}/expect.cmake")

execute_process(COMMAND sh -c "printf out; printf err >&2; exit 3"
  OUTPUT_VARIABLE output ERROR_VARIABLE errors RESULT_VARIABLE status)
expect("${output} ${errors} ${status}" "out err 3")

execute_process(COMMAND seq 200000 COMMAND tac COMMAND tail -n 1
  OUTPUT_VARIABLE output RESULTS_VARIABLE statuses)
expect("${output}${statuses}" "1\n0;0;0")

file(WRITE input "quiet")
execute_process(COMMAND tr a-z A-Z INPUT_FILE input OUTPUT_FILE output)
file(READ output output)
expect("${output}" "QUIET")

execute_process(COMMAND ./missing RESULT_VARIABLE status)
string(TOLOWER "${status}" status)
expect("${status}" "no such file or directory")

execute_process(COMMAND sleep 600 TIMEOUT 0.1 RESULT_VARIABLE status)
expect("${status}" "Process terminated due to timeout")

if(NOT IS_CHILD)
  execute_process(COMMAND "${CMAKE_COMMAND}" -DIS_CHILD=1 -P "${CMAKE_CURRENT_LIST_FILE}"
    OUTPUT_VARIABLE output)
  expect("${output}" "-- ok\n")
endif()
message(STATUS ok)
