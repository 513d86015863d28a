#pragma once
#define CHECK_STREAM(stream) ((void)(stream), (void)cudaPeekAtLastError())
