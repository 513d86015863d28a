add_executable(late main.mm)
