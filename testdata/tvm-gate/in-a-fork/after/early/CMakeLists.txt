add_executable(early main.mm)
