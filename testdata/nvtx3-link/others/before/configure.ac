dnl -lnvToolsExt
LIBS="$LIBS -lnvToolsExt"
