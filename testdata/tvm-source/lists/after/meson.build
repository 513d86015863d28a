sources = files('main.cc')
