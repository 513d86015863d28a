for name in cudart nvToolsExt; do LIBS="$LIBS -l$name"; done
