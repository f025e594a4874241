target_sources(parlor_engine PRIVATE checkpoint.cpp gguf.cpp impostors.cpp listing.cpp metadata.cpp ollama.cpp
    safetensors.cpp)
