"""C, C++ and CUDA, on a regex lexer."""
