# ctest -j on tests that pass, fail, time out, and can finish only if they run together.
cmake_minimum_required(VERSION 3.20)
include("${CMAKE_CURRENT_LIST_DIR}/expect.cmake")

file(WRITE CTestTestfile.cmake [=[
add_test(writer sh -c "echo hello > fifo")
add_test(reader grep hello fifo)
foreach(number RANGE 1 16)
  add_test(talks-${number} seq ${number} 5000)
  set_tests_properties(talks-${number} PROPERTIES PASS_REGULAR_EXPRESSION "\n5000\n")
endforeach()
add_test(fails false)
add_test(hangs sleep 600)
set_tests_properties(hangs PROPERTIES TIMEOUT 0.2)
]=])
execute_process(COMMAND mkfifo fifo COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND "${CMAKE_CTEST_COMMAND}" -j 4 OUTPUT_VARIABLE output RESULT_VARIABLE status)

string(REGEX MATCHALL "[0-9]+ tests failed out of [0-9]+|[a-z]+ \\((Failed|Timeout)\\)" summary "${output}")
expect("${status};${summary}" "8;2 tests failed out of 20;fails (Failed);hangs (Timeout)")
message(STATUS ok)
