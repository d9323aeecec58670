r600cl_python_program(bench/code table.py)
