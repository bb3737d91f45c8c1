# Each library has a folder of its own, so that a test can offer one without the other.
function(fake_library target folder name version)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
  add_library(${target} SHARED ${sources})
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${target} PRIVATE cuprobe_base Threads::Threads ${CMAKE_DL_LIBS} ${ARGN})
  set_target_properties(
    ${target} PROPERTIES OUTPUT_NAME ${name} SOVERSION ${version} SKIP_BUILD_RPATH ON
                         LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${folder})
endfunction()

fake_library(fake_driver driver cuda 1 cuprobe_elf test_support)
target_link_options(fake_driver PRIVATE -Wl,-Bsymbolic-functions)
fake_library(fake_cupti cupti cupti 13 fake_driver)
fake_library(fake_ptxjit ptxjit ptxjit 1 fake_driver)
fake_library(fake_nvml nvml nvidia-ml 1)
fake_library(fake_rival rival rival 1 fake_cupti)
target_link_options(fake_rival PRIVATE -Wl,-z,relro,-z,now)

fake_library(fake_torch_core torch-core c10 0)
fake_library(fake_torch_allocator torch-allocator c10_cuda 0 fake_torch_core fake_driver)
set_property(TARGET fake_torch_core fake_torch_allocator PROPERTY SOVERSION)

# The same CUPTI, as it was before it could be asked about counters.
fake_library(fake_old_cupti old-cupti cupti 13 fake_driver)
target_sources(fake_old_cupti PRIVATE cupti/cupti.c)

file(GLOB sources CONFIGURE_DEPENDS program/*.c)
add_executable(fake-program ${sources})
target_link_libraries(fake-program PRIVATE fake_driver cuprobe_elf cuprobe_spool test_support ${CMAKE_DL_LIBS})
# The run path leads nowhere in the build; the test of CUPTI's search puts a library there.
set_target_properties(fake-program PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH
                                                                          "$ORIGIN/../lib")

# The same, for Python to call its `main` as often as it likes.
fake_library(fake_script program script 1 fake_driver cuprobe_elf cuprobe_spool test_support)
set_target_properties(fake_script PROPERTIES C_VISIBILITY_PRESET default)
target_link_options(fake_script PRIVATE -Wl,--exclude-libs,ALL)
