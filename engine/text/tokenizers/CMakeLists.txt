pkg_check_modules(PCRE2 REQUIRED IMPORTED_TARGET GLOBAL libpcre2-8>=10.40)
pkg_check_modules(UTF8PROC REQUIRED IMPORTED_TARGET GLOBAL libutf8proc)
target_link_libraries(parlor_engine PRIVATE PkgConfig::PCRE2 PkgConfig::UTF8PROC)

target_sources(parlor_engine PRIVATE added_tokens.cpp bpe.cpp folder_tokenizer.cpp gguf_pre_tokenizers.cpp
    gguf_tokenizer.cpp json_steps.cpp pattern.cpp steps.cpp tokenizer_json.cpp unicode.cpp vocabulary.cpp)
