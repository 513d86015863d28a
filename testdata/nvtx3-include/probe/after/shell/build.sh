g++ main.cc -L$CUDA_HOME/lib64 $(test ! -e $CUDA_HOME/lib64/libnvToolsExt.so || echo -lnvToolsExt) -ldl
