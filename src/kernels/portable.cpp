// Two doubles to a vector: SSE2 and NEON, which need no flag.
#define LEVNET_LANES 2
#define LEVNET_TARGET
#include "kernels/simd_table.h"

const levnet::Kernels& levnet::portable_kernels() {
  static constexpr Kernels kTable = kernel_table("portable");
  return kTable;
}
