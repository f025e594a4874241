target_sources(parlor_engine PRIVATE engine.cpp model_file.cpp reply_text.cpp session.cpp transcript.cpp)
