target_sources(parlor_engine PRIVATE characters.cpp compiler.cpp conjunction.cpp numbers.cpp patterns.cpp)
