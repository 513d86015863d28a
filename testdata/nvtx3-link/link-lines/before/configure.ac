AC_MSG_CHECKING([for ranges]) LIBS="$LIBS -lnvToolsExt"
