LIBS="$LIBS -lnvToolsExt"
