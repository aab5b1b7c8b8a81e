# Run this in the folder that has digits.mindir, which export_digits.py writes: make -f .../examples/c/Makefile TARGET
#
# run_onnx       needs ONNXRUNTIME_ROOT: a release of ONNX Runtime, or an environment with conda-forge's onnxruntime-cpp.
# run_generated  needs the extra msjax[cgen].

HERE := $(dir $(lastword $(MAKEFILE_LIST)))
CFLAGS ?= -O2 -std=c99
HEADERS = $(dir $(shell find "$(ONNXRUNTIME_ROOT)/include" -name onnxruntime_c_api.h))

run_onnx: $(HERE)run_onnx.c digits.onnx
	$(CC) $(CFLAGS) -I"$(HEADERS)" $< -L"$(ONNXRUNTIME_ROOT)/lib" -Wl,-rpath,"$(ONNXRUNTIME_ROOT)/lib" -lonnxruntime -o $@

run_generated: $(HERE)run_generated.c digits.c
	$(CC) $(CFLAGS) $^ -lm -o $@

digits.onnx: digits.mindir
	msjax convert $< $@ --force

# The generator takes fixed shapes. With these thresholds the weights are in the source, and nothing is on the heap.
digits.c: digits.mindir
	msjax convert $< digits_one.onnx --inputShape x:1,1,32,32 --force
	emx-onnx-cgen compile digits_one.onnx $@ --model-name digits --large-weight-threshold 0 --large-temp-threshold 0
