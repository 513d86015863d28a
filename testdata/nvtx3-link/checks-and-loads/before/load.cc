// dlopen("libnvToolsExt.so") in a comment stays.
void* library = dlopen("libnvToolsExt.so.1", RTLD_NOW);
