/* Stands in for NVML, the driver API and cuBLAS, so that the real pynvml and ctypes code runs.
 *
 *   STAND_IN_GPUS     name,major,minor,pci device id;...   in bus order
 *   STAND_IN_DRIVER   version,CUDA version as 12090
 *   STAND_IN_FAIL     functions that fail, with STAND_IN_ERROR or else "not supported"
 *   STAND_IN_HANG     functions that never return
 *   STAND_IN_CUBLAS   the multiples that M, N and K must be; a negative one gives a wrong result instead
 *
 * The driver API lists the GPUs in reverse, as if the last were the fastest. Each GPU has one MIG instance.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MIG_HANDLES = 100 };
static struct { char name[96]; int major, minor; unsigned id; } gpus[16];
static int count;

static const char* setting(const char* name) { return getenv(name) ? getenv(name) : ""; }

__attribute__((constructor)) static void read_gpus(void) {
  const char* rest = setting("STAND_IN_GPUS");
  for (int used; sscanf(rest, "%95[^,],%d,%d,%x;%n", gpus[count].name, &gpus[count].major, &gpus[count].minor,
                        &gpus[count].id, &used) == 4; rest += used)
    ++count;
}

#define ANSWER(...) {                                                                                  \
    while (strstr(setting("STAND_IN_HANG"), __func__)) sleep(60);                                      \
    if (strstr(setting("STAND_IN_FAIL"), __func__)) return getenv("STAND_IN_ERROR") ? atoi(getenv("STAND_IN_ERROR")) : 3; \
    __VA_ARGS__;                                                                                       \
    return 0;                                                                                          \
  }
#define GPU gpus[handle - 1]

static int cuda_version(void) { return atoi(strchr(setting("STAND_IN_DRIVER"), ',') + 1); }

typedef struct { char legacy[16]; unsigned domain, bus, device, id, subsystem; char address[32]; } Pci;

int nvmlInitWithFlags(unsigned flags) ANSWER()
const char* nvmlErrorString(int error) { return "stand-in error"; }
int nvmlSystemGetDriverVersion(char* text, unsigned size) ANSWER(sscanf(setting("STAND_IN_DRIVER"), "%[^,]", text))
int nvmlSystemGetCudaDriverVersion(int* version) ANSWER(*version = cuda_version())
int nvmlDeviceGetCount_v2(unsigned* result) ANSWER(*result = count)
int nvmlDeviceGetHandleByIndex_v2(unsigned index, intptr_t* handle) ANSWER(*handle = index + 1)
int nvmlDeviceGetName(intptr_t handle, char* text, unsigned size) ANSWER(strcpy(text, GPU.name))
int nvmlDeviceGetCudaComputeCapability(intptr_t handle, int* major, int* minor) ANSWER(*major = GPU.major, *minor = GPU.minor)
int nvmlDeviceGetPciInfo_v3(intptr_t handle, Pci* pci)
    ANSWER(pci->id = GPU.id << 16 | 0x10de, sprintf(pci->address, "00000000:%02X:00.0", (int)handle + 9))
int nvmlDeviceGetUUID(intptr_t handle, char* text, unsigned size)
    ANSWER(sprintf(text, "%s-%02x000000-0000-0000-0000-000000000000", handle > MIG_HANDLES ? "MIG" : "GPU", (int)handle % MIG_HANDLES))
int nvmlDeviceGetMaxMigDeviceCount(intptr_t handle, unsigned* result) ANSWER(*result = 1)
int nvmlDeviceGetMigDeviceHandleByIndex(intptr_t handle, unsigned index, intptr_t* instance) ANSWER(*instance = handle + MIG_HANDLES)

int cuInit(unsigned flags) ANSWER(if (getenv("CUDA_VISIBLE_DEVICES")) return 100)
int cuDriverGetVersion(int* version) ANSWER(*version = cuda_version())
int cuDeviceGetCount(int* result) ANSWER(*result = count)
int cuDeviceGet(int* handle, int ordinal) ANSWER(*handle = count - ordinal)
int cuDeviceGetName(char* text, int size, int handle) ANSWER(strcpy(text, GPU.name))
int cuDeviceGetAttribute(int* value, int attribute, int handle) ANSWER(*value = attribute == 75 ? GPU.major : GPU.minor)
int cuDeviceGetUuid(char* bytes, int handle) ANSWER(bytes[0] = handle)
int cuDeviceGetPCIBusId(char* text, int size, int handle) ANSWER(sprintf(text, "0000:%02X:00.0", handle + 9))

int cuDevicePrimaryCtxRetain(void** context, int handle) ANSWER()
int cuCtxSetCurrent(void* context) ANSWER()
int cuMemAlloc_v2(void** pointer, size_t bytes) ANSWER(*pointer = malloc(bytes))
int cuMemsetD8_v2(void* pointer, unsigned char value, size_t bytes) ANSWER(memset(pointer, value, bytes))
int cuMemcpyDtoH_v2(void* host, void* device, size_t bytes) ANSWER(memcpy(host, device, bytes))
int cublasCreate_v2(void** handle) ANSWER()

/* Right only for operands of ones. */
int cublasGemmEx(void* handle, int a_form, int b_form, int n, int m, int k, void* alpha, char* a, int a_type,
                 int a_stride, char* b, int b_type, int b_stride, void* beta, int* c) {
  int sizes[3] = {m, n, k}, multiples[3], wrong = 0;
  sscanf(setting("STAND_IN_CUBLAS"), "%d,%d,%d", multiples, multiples + 1, multiples + 2);
  for (int i = 0; i < 3; ++i) {
    if (sizes[i] % multiples[i] && multiples[i] > 0) return 15;
    wrong |= sizes[i] % multiples[i] != 0;
  }
  for (int i = 0; i < m * n - wrong; ++i) c[i] = k * a[n * k - 1] * b[m * k - 1];
  return 0;
}
