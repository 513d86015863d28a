ranges = cc.find_library('nvToolsExt', required: false)
if ranges.found()
endif
