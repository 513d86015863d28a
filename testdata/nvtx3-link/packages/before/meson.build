ranges = dependency('nvToolsExt-12.2')
