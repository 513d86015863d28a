import os

sources = [
    "main.cc",
]
pair = ("main.cc",)
