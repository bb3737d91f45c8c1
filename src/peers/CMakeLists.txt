cuprobe_layer(peers USES cuprobe_console cuprobe_output cuprobe_run)
cuprobe_embed(cuprobe_peers nsys_schema layouts/nsys_schema.sql)
cuprobe_embed(cuprobe_peers nsys_derived layouts/nsys_derived.sql)
cuprobe_embed(cuprobe_peers nsys_sources layouts/nsys_sources.sql)
