#import <tvm/support/cuda/nvtx.h>
