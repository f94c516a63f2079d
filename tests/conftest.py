import os

# Tests run side by side, and a library that starts a thread per core then crawls.
os.environ.setdefault("OMP_NUM_THREADS", "1")
