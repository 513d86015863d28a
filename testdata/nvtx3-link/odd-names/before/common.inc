LIBS += -lnvToolsExt
