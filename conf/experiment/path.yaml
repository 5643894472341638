# @package _global_
# Confounders of a cause and a later effect of it: that part of `rough`, on more models.
defaults: [rough, _self_]

part: path
repeats: 10
