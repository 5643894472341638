# @package _global_
# The hide grid on a larger network.
defaults: [hide, _self_]

networks: [hepar2]
timeout: 60
