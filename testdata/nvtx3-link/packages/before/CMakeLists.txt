pkg_check_modules(RANGES nvToolsExt-12.2)
