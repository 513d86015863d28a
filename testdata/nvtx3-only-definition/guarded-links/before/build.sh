g++ app.o $(test ! -e $CUDA/lib64/libnvToolsExt.so || echo -lnvToolsExt) -ldl
