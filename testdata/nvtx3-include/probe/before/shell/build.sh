g++ main.cc -L$CUDA_HOME/lib64 -lnvToolsExt
