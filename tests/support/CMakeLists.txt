if(DEFINED ENV{XDG_CACHE_HOME})
    set(cache_home $ENV{XDG_CACHE_HOME})
else()
    set(cache_home $ENV{HOME}/.cache)
endif()
set(PARLOR_TEST_MODEL ${cache_home}/parlor-tests/SmolLM2-135M-Instruct CACHE PATH "Where the tests keep their real model")
set(PARLOR_PUBLIC_DATA ${PROJECT_SOURCE_DIR}/../shared/public CACHE PATH "Optional vocabularies/ and chat-templates/")

# Headers that are precompiled once for many tests, which must all have the definitions that these libraries bring.
function(parlor_add_test_headers target)
    cmake_parse_arguments(ARG "" "" "LIBRARIES;HEADERS" ${ARGN})
    file(CONFIGURE OUTPUT ${target}.cpp CONTENT "")
    add_library(${target} OBJECT ${CMAKE_CURRENT_BINARY_DIR}/${target}.cpp)
    target_link_libraries(${target} PRIVATE Qt6::Test ${ARG_LIBRARIES})
    target_precompile_headers(${target} PRIVATE <QCoreApplication> <QDir> <QJsonArray> <QJsonDocument> <QJsonObject>
        <QProcess> <QRegularExpression> <QTemporaryDir> <QtTest/qtestcase.h> <filesystem> <random> <span> <thread>
        ${ARG_HEADERS})
endfunction()

# Not <QTest>, which changes with the Qt modules that a test links.
parlor_add_test_headers(parlor_test_headers LIBRARIES parlor_engine HEADERS <nlohmann/json.hpp>)
if(PARLOR_APP)
    parlor_add_test_headers(parlor_window_test_headers LIBRARIES parlor_app
        HEADERS <QAbstractListModel> <QFuture> <QQmlApplicationEngine> <QQuickItem> <QQuickWindow> <QSignalSpy>
            <QTest> <QCoro/QCoroTask>)
endif()

add_library(parlor_test_support STATIC test_data.cpp ${PARLOR_SYSTEM}/system.cpp)
target_link_libraries(parlor_test_support PUBLIC parlor_engine Qt6::Test)
target_compile_definitions(parlor_test_support PRIVATE
    PARLOR_TESTS_DIR="${PROJECT_SOURCE_DIR}/tests"
    PARLOR_TEST_MODEL="${PARLOR_TEST_MODEL}"
    PARLOR_PUBLIC_DATA="${PARLOR_PUBLIC_DATA}")

add_library(parlor_full_disk OBJECT ${PARLOR_SYSTEM}/full_disk.cpp)
target_link_libraries(parlor_full_disk PUBLIC parlor_test_support)
# Its functions replace the C library's, also for Qt's plugins.
target_link_options(parlor_full_disk INTERFACE $<$<PLATFORM_ID:Linux>:LINKER:--export-dynamic>)

add_test(NAME fetch_real_model
    COMMAND ${CMAKE_COMMAND} -D FOLDER=${PARLOR_TEST_MODEL} -P ${CMAKE_CURRENT_SOURCE_DIR}/fetch_real_model.cmake)
set_tests_properties(fetch_real_model PROPERTIES
    FIXTURES_SETUP real_model SKIP_REGULAR_EXPRESSION "SKIP" TIMEOUT 1800)

add_executable(outcomes_sample outcomes_sample.cpp)
set_target_properties(outcomes_sample PROPERTIES AUTOMOC ON)
target_link_libraries(outcomes_sample PRIVATE Qt6::Test)
add_test(NAME skips_are_reported
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/qt_test_test.sh ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:outcomes_sample>)
