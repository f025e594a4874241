# Compiles each shader to a list of numbers, which runtime/pipelines.cpp includes.

file(GLOB shaders CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/shaders/*.comp)
file(GLOB shader_parts CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/shaders/*.glsl)
set(compiled_shaders ${CMAKE_CURRENT_BINARY_DIR}/shaders)
set(compile_shader ${PARLOR_GLSLC} --target-env=vulkan1.2 -Werror -mfmt=num)
file(MAKE_DIRECTORY ${compiled_shaders})

function(parlor_add_shader source name)
    add_custom_command(OUTPUT ${compiled_shaders}/${name}.spirv DEPENDS ${source} ${shader_parts} ${PARLOR_GLSLC} VERBATIM
        COMMAND ${compile_shader} ${ARGN} ${source} -o ${compiled_shaders}/${name}.spirv)
    target_sources(parlor_engine PRIVATE ${compiled_shaders}/${name}.spirv)
endfunction()

# Cooperative matrices are newer than Debian 12's compiler and headers.
set(matrix_shader ${CMAKE_CURRENT_LIST_DIR}/shaders/matrix_product.comp)
execute_process(COMMAND ${compile_shader} ${matrix_shader} -o - RESULT_VARIABLE refusal OUTPUT_QUIET ERROR_QUIET)
file(STRINGS ${PARLOR_VULKAN_HEADERS}/vulkan/vulkan_core.h declared REGEX "define VK_KHR_cooperative_matrix ")
if(declared AND NOT refusal)
    target_compile_definitions(parlor_engine PRIVATE PARLOR_COOPERATIVE_MATRICES)
else()
    list(REMOVE_ITEM shaders ${matrix_shader})
endif()

foreach(shader IN LISTS shaders)
    cmake_path(GET shader STEM name)
    parlor_add_shader(${shader} ${name})
    if(name MATCHES "^(norm|route|store_heads)$")
        parlor_add_shader(${shader} ${name}_in_subgroups -DSUBGROUPS)
    endif()
endforeach()
