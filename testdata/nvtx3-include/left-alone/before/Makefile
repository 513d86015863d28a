ifeq ($(APP_NVTX3),1)
LIBS += -ldl
else
LIBS += -lnvToolsExt
endif
