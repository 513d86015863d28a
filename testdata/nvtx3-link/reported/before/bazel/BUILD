cc_import(name = "ranges", shared_library = "lib64/libnvToolsExt.so")
