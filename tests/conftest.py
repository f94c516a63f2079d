import gc
import os

# Tests run side by side, and a library that starts a thread per core then crawls.
os.environ.setdefault("OMP_NUM_THREADS", "1")

# Importing torch and compiling make millions of lasting objects, which the collector would keep rereading.
gc.set_threshold(100_000)
