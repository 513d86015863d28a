LIBS = $(shell pkg-config --libs nvToolsExt-12.2)
