c++ main.cc -o main
