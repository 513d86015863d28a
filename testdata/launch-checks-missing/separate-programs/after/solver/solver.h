#pragma once
#include <stdio.h>

void check_call(cudaError_t status, const char* file, int line);
