# Builds ICU as one library that holds the file TABLES. libraries.sh puts this at the top of ICU's sources.
cmake_minimum_required(VERSION 3.25)
project(icu LANGUAGES CXX ASM)

cmake_path(GET TABLES STEM name)
string(REGEX REPLACE "l$" _dat symbol ${name})
file(CONFIGURE OUTPUT tables.s CONTENT [[
.section .rdata
.balign 16
.globl ${symbol}
${symbol}: .incbin "${TABLES}"
]])

file(GLOB common source/common/*.cpp)
file(GLOB i18n source/i18n/*.cpp)
set_source_files_properties(${CMAKE_BINARY_DIR}/tables.s PROPERTIES OBJECT_DEPENDS ${TABLES})
add_library(icu SHARED ${common} ${i18n} ${CMAKE_BINARY_DIR}/tables.s)
target_include_directories(icu PRIVATE source/common source/i18n)
target_compile_definitions(icu PRIVATE U_COMBINED_IMPLEMENTATION U_COMMON_IMPLEMENTATION U_I18N_IMPLEMENTATION
    UCONFIG_NO_BREAK_ITERATION UCONFIG_NO_REGULAR_EXPRESSIONS UCONFIG_NO_TRANSLITERATION UCONFIG_NO_MF2)
install(TARGETS icu)
install(DIRECTORY source/common/unicode source/i18n/unicode TYPE INCLUDE)

foreach(part uc i18n)
    file(CONFIGURE OUTPUT icu-${part}.pc CONTENT [[
Name: icu-${part}
Description: International Components for Unicode
Version: ${name}
Libs: -L${CMAKE_INSTALL_PREFIX}/lib -licu
]])
    install(FILES ${CMAKE_BINARY_DIR}/icu-${part}.pc DESTINATION lib/pkgconfig)
endforeach()
