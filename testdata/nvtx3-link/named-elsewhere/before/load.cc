const char* kName = "libnvToolsExt.so.1";
void* Open() { return dlopen(kName, RTLD_LAZY); }
