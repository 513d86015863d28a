cc = meson.get_compiler('cpp')
ranges = cc.find_library('dl', required: false)
executable('app', link_args: ['-ldl'])
