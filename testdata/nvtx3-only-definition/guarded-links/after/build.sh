g++ app.o -ldl
