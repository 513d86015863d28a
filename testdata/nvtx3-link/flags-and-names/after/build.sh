for name in cudart dl; do LIBS="$LIBS -l$name"; done
