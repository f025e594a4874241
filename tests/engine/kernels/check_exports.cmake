# An object built for an instruction set may export its tables and nothing else. The linker could pick a weak copy of an
# inline function from it for the whole program, which would then crash on an older CPU.
execute_process(COMMAND ${NM} --extern-only --defined-only --demangle ${OBJECT}
    OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
# ASan's own markers are data, and so is the pointer through which TSan follows exceptions.
string(REGEX REPLACE "[0-9a-f]+ V DW\\.ref\\.__gcc_personality_v0\n" "" symbols "${symbols}")
string(REGEX REPLACE "[0-9a-f]+ [BC] _+(odr_)?asan_[A-Za-z0-9_]+\n" "" symbols "${symbols}")
# So are MinGW's pointers to the data of other objects.
string(REGEX REPLACE "[0-9a-f]+ R \\.refptr\\.[A-Za-z0-9_]+\n" "" symbols "${symbols}")
string(REGEX REPLACE "[0-9a-f]+ [DR] parlor::[A-Za-z0-9]+Table\n" "" others "${symbols}")
if(others STREQUAL symbols OR NOT others STREQUAL "")
    message(FATAL_ERROR "${OBJECT} must export its tables alone, and exports:\n${symbols}")
endif()
