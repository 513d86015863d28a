#import <tvm/runtime/nvtx.h>
