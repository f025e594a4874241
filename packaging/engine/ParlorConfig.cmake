# The engine is a static library, so a program also links what it links. The prefixes are those of engine/.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
find_dependency(spdlog)
find_dependency(PkgConfig)
include("${CMAKE_CURRENT_LIST_DIR}/openblas.cmake")
pkg_check_modules(PCRE2 REQUIRED QUIET IMPORTED_TARGET libpcre2-8)
pkg_check_modules(UTF8PROC REQUIRED QUIET IMPORTED_TARGET libutf8proc)
pkg_check_modules(xxhash REQUIRED QUIET IMPORTED_TARGET libxxhash)

include("${CMAKE_CURRENT_LIST_DIR}/ParlorTargets.cmake")
