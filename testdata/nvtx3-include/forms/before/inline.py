SOURCE = """
#include <nvToolsExt.h>
"""
