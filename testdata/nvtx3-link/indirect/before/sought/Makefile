MARKS := $(shell $(CC) -print-file-name=libnvToolsExt.so)
