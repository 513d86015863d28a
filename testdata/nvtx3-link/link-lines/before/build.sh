g++ plugin.o -ldl -o a; g++ main.o -lnvToolsExt -o b
cmake -DLIBS="-lcuda;-lnvToolsExt" ..
echo "nvcc main.cu -lnvToolsExt" | sh
cat > probe.cu <<END
#include <nvToolsExt.h>
END
