/* Runs an exported model with one Float32 input and output through ONNX Runtime's C API.
 *
 *     run_onnx MODEL.onnx SIZE... < input.bin
 *
 * It reads the input's elements as raw floats, and prints a line for each row of the result.
 */

#include <onnxruntime_c_api.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_AXES = 8, MOST_ELEMENTS = 1 << 30 };

static const OrtApi *ort;

static void fail(const char *message) {
  fprintf(stderr, "run_onnx: %s\n", message);
  exit(EXIT_FAILURE);
}

static void check(OrtStatus *status) {
  if (status) fail(ort->GetErrorMessage(status));
}

static void print_rows(OrtValue *result) {
  OrtTensorTypeAndShapeInfo *info;
  ONNXTensorElementDataType type;
  size_t count, rank;
  int64_t shape[MOST_AXES];
  float *values;
  check(ort->GetTensorTypeAndShape(result, &info));
  check(ort->GetTensorElementType(info, &type));
  check(ort->GetDimensionsCount(info, &rank));
  if (type != ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT || rank > MOST_AXES) fail("the result must be Float32, of 8 axes at most");
  check(ort->GetDimensions(info, shape, rank));
  check(ort->GetTensorShapeElementCount(info, &count));
  check(ort->GetTensorMutableData(result, (void **)&values));
  size_t width = rank ? (size_t)shape[rank - 1] : 1;
  for (size_t i = 0; i < count; i++) printf("%.9g%c", values[i], (i + 1) % width ? ' ' : '\n');
  ort->ReleaseTensorTypeAndShapeInfo(info);
}

int main(int argc, char **argv) {
  if (argc < 3 || argc - 2 > MOST_AXES) fail("usage: run_onnx MODEL.onnx SIZE... < input.bin");
  ort = OrtGetApiBase()->GetApi(ORT_API_VERSION);
  if (!ort) fail("the library is older than its header");

  size_t rank = (size_t)argc - 2, count = 1;
  int64_t shape[MOST_AXES];
  for (size_t axis = 0; axis < rank; axis++) {
    char *end;
    shape[axis] = strtoll(argv[axis + 2], &end, 10);
    if (*end || shape[axis] < 1 || (size_t)shape[axis] > MOST_ELEMENTS / count) fail("a size is no number, or too large");
    count *= (size_t)shape[axis];
  }
  float *values = malloc(count * sizeof(float));
  if (!values) fail("out of memory");
  if (fread(values, sizeof(float), count, stdin) != count || getchar() != EOF) fail("the input does not have these sizes");

  OrtEnv *environment;
  OrtSessionOptions *options;
  OrtSession *session;
  OrtAllocator *allocator;
  OrtMemoryInfo *memory;
  char *input_name, *output_name;
  check(ort->CreateEnv(ORT_LOGGING_LEVEL_ERROR, "run_onnx", &environment));
  check(ort->CreateSessionOptions(&options));
  check(ort->CreateSession(environment, argv[1], options, &session));
  check(ort->GetAllocatorWithDefaultOptions(&allocator));
  check(ort->SessionGetInputName(session, 0, allocator, &input_name));
  check(ort->SessionGetOutputName(session, 0, allocator, &output_name));
  check(ort->CreateCpuMemoryInfo(OrtArenaAllocator, OrtMemTypeDefault, &memory));

  OrtValue *input, *result = NULL;
  check(ort->CreateTensorWithDataAsOrtValue(memory, values, count * sizeof(float), shape, rank,
                                            ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT, &input));
  check(ort->Run(session, NULL, (const char *const *)&input_name, (const OrtValue *const *)&input, 1,
                 (const char *const *)&output_name, 1, &result));
  print_rows(result);

  ort->ReleaseValue(result);
  ort->ReleaseValue(input);
  ort->ReleaseMemoryInfo(memory);
  check(ort->AllocatorFree(allocator, input_name));
  check(ort->AllocatorFree(allocator, output_name));
  ort->ReleaseSession(session);
  ort->ReleaseSessionOptions(options);
  ort->ReleaseEnv(environment);
  free(values);
  return EXIT_SUCCESS;
}
