cc_binary(
    name = "app",
    linkopts = select({
        "@platforms//os:windows": ["nvToolsExt64_1.lib"],
        "//conditions:default": ["-lnvToolsExt"],
    }),
)
