file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(cuprobe-agent MODULE ${sources})
cuprobe_embed(cuprobe-agent bulk_ptx ${PROJECT_SOURCE_DIR}/kernels/bulk.ptx)
cuprobe_embed(cuprobe-agent evict_ptx ${PROJECT_SOURCE_DIR}/kernels/evict.ptx)
cuprobe_embed(cuprobe-agent tally_ptx ${PROJECT_SOURCE_DIR}/kernels/tally.ptx)
cuprobe_embed(cuprobe-agent snapshot_ptx ${PROJECT_SOURCE_DIR}/kernels/snapshot.ptx)
target_link_libraries(cuprobe-agent PRIVATE cuprobe_count cuprobe_spool cuprobe_cuda)
# nodelete: the driver and NVTX keep calling us after whoever loaded us lets go.
# now: the agent must reach the originals of the functions that it diverts.
# static-libgcc: its unwinder, without a need for more than libc.
target_link_options(cuprobe-agent PRIVATE -static-libgcc -Wl,-z,nodelete -Wl,-z,now
                    -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
if(NOT CUPROBE_SANITIZE)
  target_link_options(cuprobe-agent PRIVATE -Wl,--no-undefined)
  # A launch passes through a dozen files, each with thread-local state of its own.
  include(CheckIPOSupported)
  check_ipo_supported(RESULT can_optimize_whole LANGUAGES C)
  set_target_properties(cuprobe-agent PROPERTIES INTERPROCEDURAL_OPTIMIZATION ${can_optimize_whole})
endif()
set_target_properties(cuprobe-agent PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
