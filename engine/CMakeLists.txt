find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(spdlog REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
include(${PROJECT_SOURCE_DIR}/packaging/engine/openblas.cmake)
pkg_check_modules(PCRE2 REQUIRED IMPORTED_TARGET GLOBAL libpcre2-8>=10.40)
pkg_check_modules(UTF8PROC REQUIRED IMPORTED_TARGET GLOBAL libutf8proc)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET GLOBAL libxxhash)

add_library(parlor_engine STATIC)
add_library(Parlor::Engine ALIAS parlor_engine)
# The public headers. Only these are installed, and Parlor's own programs include no others.
target_sources(parlor_engine PUBLIC FILE_SET HEADERS BASE_DIRS ${PROJECT_SOURCE_DIR} FILES
    # Running a model.
    session/engine.h session/session.h session/memory_plan.h session/tuning.h base/error.h base/memory_need.h
    base/token.h base/picture.h session/eyesight.h decode/odds.h decode/sampling.h decode/too_ambiguous.h text/message.h
    session/embedder.h device/gpus.h
    # What needs no loaded model.
    session/chat_template.h session/model_checks.h decode/json_schema.h formats/wrong_kind.h text/markers.h
    text/model_tokenizer.h
    # Several machines.
    cluster/host_names.h worker/worker.h
    # Utilities.
    base/fail.h base/input_checks.h base/paths.h base/system/file_identity.h base/system/drivers.h base/system/memory.h
    base/system/private_file.h base/system/process.h base/system/replace_file.h base/system/terminal.h
    base/per_thread.h base/system/linux/process_group.h base/system/linux/requests_to_end.h)
target_compile_features(parlor_engine PUBLIC cxx_std_20)
target_compile_definitions(parlor_engine PUBLIC $<BUILD_INTERFACE:PARLOR_VERSION="${PROJECT_VERSION}">)
target_link_libraries(parlor_engine
    PUBLIC Threads::Threads spdlog::spdlog $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>
    PRIVATE Parlor::OpenBLAS PkgConfig::PCRE2 PkgConfig::UTF8PROC PkgConfig::xxhash ${CMAKE_DL_LIBS})
# Most sources read these, which takes a third of their time.
target_precompile_headers(parlor_engine PRIVATE <algorithm> <chrono> <filesystem> <functional> <map> <optional> <span>
    <stop_token> <fmt/core.h> <nlohmann/json.hpp>)

# Only Linux spreads a model over machines.
set(spreading cluster worker session/spreading.cpp)
set(no_spreading cluster/host_names.cpp session/no_spreading.cpp)
parlor_add_sources(parlor_engine . EXCEPT kernels/avx2 kernels/avx512 kernels/neon vulkan ${spreading} ${no_spreading})
if(LINUX)
    parlor_add_sources(parlor_engine ${spreading})
else()
    parlor_add_sources(parlor_engine ${no_spreading})
endif()
target_link_libraries(parlor_engine PRIVATE "$<$<PLATFORM_ID:Windows>:dxgi;synchronization>")
# Loading a model and planning its work take no time beside these.
target_compile_options(parlor_engine PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)
file(GLOB base_sources CONFIGURE_DEPENDS base/*.cpp)
parlor_optimise(-O2 ${base_sources} kernels/blas kernels/kernels.cpp decode drafting text/tokenizers)
# -O2 leaves their loops over a row, or over the vocabulary, scalar.
parlor_optimise(-O3 quant cpu vision model/loading/foreign decode/sampler.cpp)

# Vulkan's library is found at run time, so the build needs only its headers and a compiler for the shaders.
find_path(PARLOR_VULKAN_HEADERS vulkan/vulkan_core.h)
find_program(PARLOR_GLSLC glslc)
if(PARLOR_VULKAN_HEADERS AND PARLOR_GLSLC)
    parlor_add_sources(parlor_engine vulkan EXCEPT vulkan/absent.cpp)
    include(vulkan/shaders.cmake)
    target_include_directories(parlor_engine SYSTEM PRIVATE ${PARLOR_VULKAN_HEADERS} ${compiled_shaders})
else()
    message(STATUS "Building without GPUs, for want of Vulkan's headers or glslc")
    target_sources(parlor_engine PRIVATE vulkan/absent.cpp)
endif()

# Only these files are built for more than the baseline CPU. Their tables are chosen at run time.
function(parlor_add_instruction_set folder name)
    add_library(parlor_${name} OBJECT ${folder}/${name}_kernels.cpp)
    target_include_directories(parlor_${name} PRIVATE ${PROJECT_SOURCE_DIR})
    target_compile_options(parlor_${name} PRIVATE -O2 -ffp-contract=fast -fno-math-errno ${ARGN})
    target_sources(parlor_engine PRIVATE $<TARGET_OBJECTS:parlor_${name}>)
endfunction()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    set(avx2 -mavx2 -mfma -mf16c)
    parlor_add_instruction_set(kernels/avx2 avx2 ${avx2})
    parlor_add_instruction_set(kernels/avx2 avxvnni ${avx2} -mavxvnni)
    parlor_add_instruction_set(kernels/avx512 avx512 ${avx2}
        -mavx512f -mavx512bw -mavx512dq -mavx512vl -mavx512vnni -mavx512bf16)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
    parlor_add_instruction_set(kernels/neon neon -march=armv8.2-a+dotprod)
    # Arm's baseline can fuse a product with a sum, and the plain decoders would then round unlike their references.
    target_compile_options(parlor_engine PRIVATE -ffp-contract=off)
endif()
