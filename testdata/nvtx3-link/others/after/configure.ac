dnl -lnvToolsExt
LIBS="$LIBS -ldl"
