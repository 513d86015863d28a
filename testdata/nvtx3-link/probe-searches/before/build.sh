g++ -L/opt/cuda/lib64 main.o "-lnvToolsExt"
