A = -ldl
B = -ldl
