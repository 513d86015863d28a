os.system(f"nvcc {name}.cu -ldl;")
