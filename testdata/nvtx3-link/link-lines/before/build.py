os.system(f"nvcc {name}.cu -lnvToolsExt;")
