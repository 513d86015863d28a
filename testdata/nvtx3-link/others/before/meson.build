cc = meson.get_compiler('cpp')
ranges = cc.find_library('nvToolsExt', dirs: cuda_lib)
executable('app', link_args: ['-lnvToolsExt'])
