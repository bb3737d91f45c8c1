add_executable(sass-tool sass_tool.c)
target_link_libraries(sass-tool PRIVATE test_support)

add_executable(lines-tool lines_tool.c)
target_link_libraries(lines-tool PRIVATE cuprobe_count)

add_executable(metric-table metric_table.c)
target_link_libraries(metric-table PRIVATE cuprobe_metrics)

add_executable(ptx-tool ptx_tool.c)
target_link_libraries(ptx-tool PRIVATE cuprobe_count cuprobe_gpu)
