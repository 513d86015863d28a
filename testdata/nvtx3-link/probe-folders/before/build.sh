folders="-L`echo $dirs | sed 's/ / -L/g'` -L$MPI/lib -L$CUDA_HOME/lib64"
g++ app.o $folders -lnvToolsExt
