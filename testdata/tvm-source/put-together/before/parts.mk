PARTS := module nvtx
SOURCES := $(PARTS:%=$(TVM_DIR)/src/runtime/%.cc)
