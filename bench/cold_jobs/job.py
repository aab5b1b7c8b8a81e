"""Run one job in this process, and print its figures as JSON: job.py FRAMEWORK JOB [ARGUMENT]."""

import importlib
import json
import os
import sys
import time

framework, name, *arguments = sys.argv[1:]
compilations = []
job = getattr(importlib.import_module(f"on_{framework}"), name)
if os.environ.get("EARLY_IMPORTS") and framework == "torch":  # the first optimizer would import these
    importlib.import_module("torch._dynamo")
if os.environ.get("EARLY_IMPORTS") and "msjax" in sys.modules:
    importlib.import_module("optax")
if "msjax" in sys.modules:
    import jax

    jax.monitoring.register_event_duration_secs_listener(
        lambda event, *_, **__: compilations.append(1) if event.endswith("backend_compile_duration") else None
    )
if name == "language_model":  # loading the weights is not timed
    job = job()
    compilations.clear()
cpu, wall = time.process_time(), time.perf_counter()
result = job(*map(int, arguments))
seconds = {"cpu": time.process_time() - cpu, "wall": time.perf_counter() - wall}
print(json.dumps({**seconds, "compilations": len(compilations), "result": result}))
