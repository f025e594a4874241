# Downloads SmolLM2-135M-Instruct into FOLDER, once. Where the hub cannot be reached, the tests that need it skip.
set(hub https://huggingface.co)
if(DEFINED ENV{HF_ENDPOINT})
    set(hub $ENV{HF_ENDPOINT})
endif()

# The hashes tie the files to the committed reference values. The weights come last, and mark the folder as whole.
set(files
    config.json 8eb740e8bbe4cff95ea7b4588d17a2432deb16e8075bc5828ff7ba9be94d982a
    generation_config.json 87b916edaaab66b3899b9d0dd0752727dff6666686da0504d89ae0a6e055a013
    special_tokens_map.json 2b7379f3ae813529281a5c602bc5a11c1d4e0a99107aaa597fe936c1e813ca52
    tokenizer.json 9ca9acddb6525a194ec8ac7a87f24fbba7232a9a15ffa1af0c1224fcd888e47c
    tokenizer_config.json 4ec77d44f62efeb38d7e044a1db318f6a939438425312dfa333b8382dbad98df
    model.safetensors 5af571cbf074e6d21a03528d2330792e532ca608f24ac70a143f6b369968ab8c)

while(files)
    list(POP_FRONT files name expected)
    if(EXISTS ${FOLDER}/${name})
        continue()
    endif()
    set(partial ${FOLDER}/${name}.part)
    file(DOWNLOAD ${hub}/HuggingFaceTB/SmolLM2-135M-Instruct/resolve/main/${name} ${partial}
        STATUS status TLS_VERIFY ON INACTIVITY_TIMEOUT 120)
    file(SHA256 ${partial} actual)
    if(NOT actual STREQUAL expected)
        file(REMOVE ${partial})
        if(status MATCHES "^0;")
            message(FATAL_ERROR "The hub's ${name} is no longer the file that the reference values were made with.")
        endif()
        message("SKIP: ${name} could not be downloaded (${status}). Tests on a real model will skip.")
        return()
    endif()
    file(RENAME ${partial} ${FOLDER}/${name})
endwhile()
