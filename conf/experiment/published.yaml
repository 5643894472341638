# @package _global_
# Networks of your choice, with nothing hidden and, where they can take them, with confounders.
defaults: [standard, _self_]

networks: []  # give a folder of network files: networks=FOLDER
mechanisms: [redraw]
latents: [0, 3]
states: [2]
rows: [5000]
repeats: 3
skip_impossible: true
methods: [latent, fci, miic, pc, ges]
timeout: 60
