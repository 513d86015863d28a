g++ plugin.o -ldl -o a; g++ main.o -ldl -o b
cmake -DLIBS="-lcuda;-ldl" ..
echo "nvcc main.cu -ldl" | sh
cat > probe.cu <<END
#include <nvtx3/nvToolsExt.h>
END
