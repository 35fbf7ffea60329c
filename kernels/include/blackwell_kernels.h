/* Quantised matrix products on tensor cores: Y[M,N] = X[M,K] . W[N,K]^T.
 *
 *   once:       bwk_weights_init, allocate weights.bytes, bwk_repack
 *   per shape:  bwk_plan_product, allocate plan.workspace_bytes
 *   per call:   bwk_matmul
 *
 * Every function works on the calling thread's current CUDA device. Those that take a stream only enqueue
 * work on it: they never allocate or synchronise, and can be captured in a CUDA graph.
 */
#ifndef BLACKWELL_KERNELS_H
#define BLACKWELL_KERNELS_H

#include <stddef.h>
#include <stdint.h>

#if !defined(_WIN32)
#define BWK_API __attribute__((visibility("default")))
#elif defined(BWK_BUILDING)
#define BWK_API __declspec(dllexport)
#else
#define BWK_API __declspec(dllimport)
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Errors ---- */

typedef enum bwk_status {
  BWK_OK = 0,
  BWK_INVALID_ARGUMENT = 1,
  BWK_UNSUPPORTED = 2, /* The family or path is not in the code that this GPU loaded. */
  BWK_CUDA_ERROR = 3
} bwk_status;

/* What this thread's last failed call found wrong. */
BWK_API const char* bwk_last_error(void);
/* The CUDA error behind that failure, such as "cudaErrorNoKernelImageForDevice", or "". */
BWK_API const char* bwk_last_cuda_error(void);

/* ---- Weights ---- */

/*                 weights                                   x             y                K
 * BWK_MXFP4       E2M1, an E8M0 scale for each 32           F32 or bf16   F32 or bf16      a multiple of 32
 * BWK_NVFP4       E2M1, a UE4M3 scale for each 16, a factor F32 or bf16   F32 or bf16      a multiple of 16
 * BWK_INT8        I8                                        I8            I32              any
 * BWK_BLOCKSCALE  E4M3, E5M2 or I4, a scale for each group  E4M3 or E5M2  F32, bf16, F16   any; even for I4
 */
typedef enum bwk_family { BWK_MXFP4 = 0, BWK_NVFP4 = 1, BWK_INT8 = 2, BWK_BLOCKSCALE = 3 } bwk_family;

typedef enum bwk_type {
  BWK_F32 = 0,
  BWK_BF16 = 1,
  BWK_F16 = 2,
  BWK_E4M3 = 3,
  BWK_E5M2 = 4,
  BWK_I4 = 5, /* Two's complement, two to a byte, the earlier in the low half. */
  BWK_I8 = 6,
  BWK_I32 = 7
} bwk_type;

typedef enum bwk_path {
  BWK_PATH_BEST = 0,     /* Native, else Hopper, else portable. */
  BWK_PATH_PORTABLE = 1, /* Ordinary mma.sync, on every target from sm_75. */
  BWK_PATH_HOPPER = 2,   /* wgmma and TMA, on 90a. */
  BWK_PATH_NATIVE = 3,   /* FP4 families: block-scaled mma.sync, on 120a, 120f, 121a and 121f. */
  BWK_PATH_TWIN = 4      /* The native kernels on a slow software model of that instruction, from sm_80. */
} bwk_path;

typedef enum bwk_layout {
  BWK_LAYOUT_GGML = 0,     /* codes: [N][K/32] MXFP4 or [N][K/64] NVFP4 blocks. scales: NULL. */
  BWK_LAYOUT_GPT_OSS = 1,  /* MXFP4. codes: [N][K/2] bytes. scales: [N][K/32] bytes. */
  BWK_LAYOUT_MODELOPT = 2, /* NVFP4. codes: [N][K/2] bytes. scales: [N][K/16] bytes. */
  BWK_LAYOUT_ROWS = 3      /* codes: [N][K] values. scales: NULL for INT8, else see bwk_groups. */
} bwk_layout;

/* How many values of a matrix share a scale. The scales lie row-major and dense, one for each group, and the
 * last groups of either axis may be partial. */
typedef struct bwk_groups {
  int32_t rows;        /* 1, 8, 16, 32, 64 or 128. */
  int32_t k;           /* 64 or 128. */
  bwk_type scale_type; /* F32; with I4 weights also E4M3 or E5M2. */
} bwk_groups;

/* One weight matrix, packed for one path. The packed bytes are private to this build: do not save them. */
typedef struct bwk_weights {
  void* data; /* Set this to `bytes` of device memory, aligned to 16. */
  size_t bytes;
  int64_t n, k;
  bwk_family family;
  bwk_path path; /* Never BWK_PATH_BEST. */
  int32_t device;
  int32_t multiprocessors; /* How many the products plan for. Lower it to leave room for other work. */
  uint32_t code_features;  /* Private. */
  float factor;            /* NVFP4: the tensor's factor. It starts as 1; set it before bwk_repack. */
  bwk_type type;           /* BWK_BLOCKSCALE only. */
  bwk_groups groups;       /* BWK_BLOCKSCALE only. */
} bwk_weights;

/* Fills in everything but `data`. Asks the loaded code which paths it holds.
 * For BWK_BLOCKSCALE it describes E4M3 weights with an F32 scale for each 128 x 128. */
BWK_API bwk_status bwk_weights_init(bwk_weights* weights, bwk_family family, bwk_path path, int64_t n,
                                    int64_t k);

/* The same for BWK_BLOCKSCALE weights of any type and group shape. */
BWK_API bwk_status bwk_blockscale_weights_init(bwk_weights* weights, bwk_path path, int64_t n, int64_t k,
                                               bwk_type type, const bwk_groups* groups);

/* Writes weights->data from a checkpoint's tensors in device memory. Only F32 scales need alignment. */
BWK_API bwk_status bwk_repack(const bwk_weights* weights, bwk_layout layout, const void* codes,
                              const void* scales, void* stream);

/* ---- Products ---- */

/* What the activations are rounded to before they are multiplied. Sums are F32, or I32 for INT8. */
typedef enum bwk_precision {
  BWK_PRECISION_AUTO = 0, /* FP4 for more than 16 tokens on the native and twin paths, else bf16. */
  BWK_PRECISION_BF16 = 1, /* At any M, on any path. */
  BWK_PRECISION_FP4 = 2,  /* At any M, on the native and twin paths. */
  BWK_PRECISION_GIVEN = 3 /* Not rounded: the one choice for 8-bit activations, and their default. */
} bwk_precision;

/* A row-major matrix in device memory. */
typedef struct bwk_matrix {
  void* data;
  int64_t stride; /* Elements from one row to the next; 0 for dense rows. */
  bwk_type type;
} bwk_matrix;

/* Zero is the default of every field after `y`. */
typedef struct bwk_product {
  int64_t m;
  bwk_matrix x; /* [M,K]. Rows are aligned to 16 bytes, except that 8-bit ones are padded if they are not. */
  bwk_matrix y; /* [M,N]. */
  bwk_precision precision;
  int32_t spread; /* Set this if the kernel before triggers programmatic dependent launch and is not ours. */
  int32_t instance; /* For tests and tuning: the number of the kernel to run, which overrides `precision`. */
  int32_t splits;   /* For tests and tuning: how many thread blocks share K, at most 8. */
  const void* x_scales; /* BWK_BLOCKSCALE only: a scale for each of x_groups. */
  bwk_groups x_groups;  /* All zero if x has no scales. */
} bwk_product;

typedef struct bwk_plan {
  size_t workspace_bytes;
  int32_t instance;
  int32_t splits;
} bwk_plan;

/* Says how bwk_matmul would run the product. Makes no CUDA call. A data pointer may be NULL, which stands
 * for one that is aligned to 16: the 8-bit families take others too, and may plan differently for them. */
BWK_API bwk_status bwk_plan_product(const bwk_weights* weights, const bwk_product* product, bwk_plan* plan);

/* The workspace is scratch device memory, aligned to 16. Products that may overlap each need their own. */
BWK_API bwk_status bwk_matmul(const bwk_weights* weights, const bwk_product* product, void* workspace,
                              size_t workspace_bytes, void* stream);

/* Quantises x[M,K] as BWK_PRECISION_FP4 does for MXFP4, into BWK_LAYOUT_GPT_OSS. `codes` is aligned to 16. */
BWK_API bwk_status bwk_quantize(bwk_family family, const bwk_matrix* x, int64_t m, int64_t k, void* codes,
                                void* scales, void* stream);

/* The same for NVFP4, into BWK_LAYOUT_MODELOPT and a factor for each of the M rows. */
BWK_API bwk_status bwk_quantize_nvfp4(const bwk_matrix* x, int64_t m, int64_t k, void* codes, void* scales,
                                      float* factors, void* stream);

/* ---- The kernels that a product can choose from ---- */

typedef struct bwk_instance {
  const char* name;
  bwk_path path; /* Native and twin weights also list the portable kernels, for bf16 activations. */
  bwk_precision precision;
  int32_t tile_m, tile_n;
  int32_t shared_bytes;
} bwk_instance;

/* Instances are numbered from 1 to the count. */
BWK_API int32_t bwk_instance_count(const bwk_weights* weights);
BWK_API bwk_status bwk_describe_instance(const bwk_weights* weights, int32_t number, bwk_instance* instance);

/* ---- To measure a GPU's limits. Present when BLACKWELL_BUILD_KERNELS lists "ceilings". ---- */

/* Reads the buffer once. */
BWK_API bwk_status bwk_saturate_memory(const void* data, size_t bytes, void* stream);
/* Issues the matrix instruction of the weights' family and path flat out, and counts its operations. */
BWK_API bwk_status bwk_saturate_tensor_cores(const bwk_weights* weights, double* operations, void* stream);

/* ---- Enough of the CUDA runtime for callers that have none. These do synchronise. ---- */

typedef struct bwk_device {
  char name[256];
  int32_t major, minor;
} bwk_device;

BWK_API bwk_status bwk_describe_device(int32_t ordinal, bwk_device* device);
BWK_API bwk_status bwk_set_device(int32_t ordinal);
BWK_API bwk_status bwk_allocate(void** pointer, size_t bytes);
BWK_API bwk_status bwk_free(void* pointer);
/* Copies in either direction, after the work on the default stream, and reports that work's faults. */
BWK_API bwk_status bwk_copy(void* destination, const void* source, size_t bytes);

#ifdef __cplusplus
}
#endif

#endif
