LIBS="$LIBS -ldl"
