FLAGS += $(call library,nvToolsExt)
