target_sources(parlor_engine PRIVATE engine.cpp memory_budget.cpp model_file.cpp reader.cpp saving.cpp speculating.cpp
    transcript.cpp trials.cpp)
target_sources(parlor_engine PRIVATE reply_text.cpp session.cpp starting.cpp stepping.cpp)
target_sources(parlor_engine PRIVATE back_ends.cpp spreading.cpp)
