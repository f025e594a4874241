add_library(parlor_fuzz_targets STATIC
    cache_target.cpp model_targets.cpp reply_targets.cpp target.cpp text_targets.cpp text_use.cpp)
target_link_libraries(parlor_fuzz_targets PUBLIC parlor_chat_support parlor_model_support PRIVATE PkgConfig::xxhash)
# Apart, so that the engine's fuzzers need not wait for the window to be built.
add_library(parlor_fuzz_chat STATIC chat_target.cpp history_targets.cpp)
target_link_libraries(parlor_fuzz_chat PUBLIC parlor_fuzz_targets parlor_app)
target_compile_definitions(parlor_fuzz_chat PRIVATE PARLOR_HISTORY_SAMPLES="${PROJECT_SOURCE_DIR}/tests/history/samples")
add_library(parlor_fuzz_documents STATIC document_targets.cpp)
target_link_libraries(parlor_fuzz_documents PUBLIC parlor_fuzz_targets parlor_documents PkgConfig::libzip)

parlor_add_test(limits LIBRARIES parlor_fuzz_chat)
# OpenBLAS takes memory for each core as it loads, which would count against the test's cap.
set_tests_properties(limits PROPERTIES ENVIRONMENT OPENBLAS_NUM_THREADS=1)
parlor_add_test(replay LIBRARIES parlor_fuzz_chat parlor_fuzz_documents)
target_compile_definitions(replay_test PRIVATE PARLOR_FUZZ_FINDINGS="${CMAKE_CURRENT_SOURCE_DIR}/findings")

if(PARLOR_FUZZERS)
    # Only the parsers report their coverage: in the arithmetic it would cost much and show nothing.
    get_target_property(parsers parlor_engine SOURCES)
    list(FILTER parsers INCLUDE REGEX "/engine/(formats|cache|model/(families|loading)|text|decode)/")
    list(FILTER parsers EXCLUDE REGEX "/(sampler|packer)\\.cpp$")
    get_target_property(readers parlor_documents SOURCES)
    list(FILTER readers INCLUDE REGEX "/app/documents/(drawingml|odt|office|sheets|slides|web)/")
    parlor_find_sources(importers ${PROJECT_SOURCE_DIR}/app/history)
    set_property(SOURCE ${parsers} ${readers} ${importers} ${PROJECT_SOURCE_DIR}/app/documents/attachment.cpp
        TARGET_DIRECTORY parlor_engine parlor_app parlor_documents
        APPEND PROPERTY COMPILE_OPTIONS -fsanitize=fuzzer-no-link)

    add_library(parlor_json_mutator STATIC json_mutator.cpp)
    target_link_libraries(parlor_json_mutator PUBLIC parlor_fuzz_targets)
    set(document_fuzzers xlsx ods numbers pptx odp epub html)
    set(chat_fuzzers chat chatgpt claude lmstudio jan archive zip)
    foreach(name gguf safetensors config tokenizer jinja reply schema cache ${chat_fuzzers} ${document_fuzzers})
        add_executable(fuzz_${name} fuzzer.cpp)
        target_compile_definitions(fuzz_${name} PRIVATE PARLOR_FUZZ_TARGET=${name}
            PARLOR_FUZZ_DICTIONARIES="${CMAKE_CURRENT_SOURCE_DIR}/dictionaries"
            PARLOR_FUZZ_OUTPUT="${PROJECT_BINARY_DIR}/fuzz")
        target_link_libraries(fuzz_${name} PRIVATE parlor_json_mutator)
        target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    endforeach()
    foreach(name IN LISTS chat_fuzzers)
        target_link_libraries(fuzz_${name} PRIVATE parlor_fuzz_chat)
    endforeach()
    foreach(name IN LISTS document_fuzzers)
        target_link_libraries(fuzz_${name} PRIVATE parlor_fuzz_documents)
    endforeach()
endif()
