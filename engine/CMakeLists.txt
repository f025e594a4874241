find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(spdlog REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)

add_library(parlor_engine STATIC)
add_library(Parlor::Engine ALIAS parlor_engine)
# The public headers. Only these are installed, and Parlor's own programs include no others.
target_sources(parlor_engine PUBLIC FILE_SET HEADERS BASE_DIRS ${PROJECT_SOURCE_DIR} FILES
    # Running a model.
    session/engine.h session/session.h session/memory_plan.h session/tuning.h base/error.h base/memory_need.h
    base/token.h decode/odds.h decode/sampling.h decode/too_ambiguous.h text/message.h
    # What needs no loaded model.
    session/chat_template.h session/model_checks.h decode/json_schema.h formats/wrong_kind.h text/markers.h
    text/model_tokenizer.h
    # Several machines.
    cluster/host_names.h worker/worker.h
    # Utilities.
    base/fail.h base/input_checks.h base/paths.h base/system/memory.h base/system/private_file.h
    base/system/replace_file.h)
target_compile_features(parlor_engine PUBLIC cxx_std_20)
target_compile_definitions(parlor_engine PUBLIC $<BUILD_INTERFACE:PARLOR_VERSION="${PROJECT_VERSION}">)
target_link_libraries(parlor_engine PUBLIC Threads::Threads spdlog::spdlog
    $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
# Most sources read these, which takes a third of their time.
target_precompile_headers(parlor_engine PRIVATE <algorithm> <chrono> <filesystem> <functional> <map> <optional> <span>
    <stop_token> <fmt/core.h> <nlohmann/json.hpp>)

# A folder includes only the folders before it.
foreach(folder base quant formats kernels cache layers model text decode cluster session worker)
    add_subdirectory(${folder})
endforeach()
