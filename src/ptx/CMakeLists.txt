cuprobe_layer(ptx USES cuprobe_probes cuprobe_elf cuprobe_base)
