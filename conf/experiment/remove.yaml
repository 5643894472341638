# @package _global_
# A fifth of the variables go unobserved: that part of `rough`, on more models.
defaults: [rough, _self_]

part: remove
repeats: 10
