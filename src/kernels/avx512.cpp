#include "kernels/kernels.h"

#ifdef LEVNET_WIDE_KERNELS
#define LEVNET_LANES 8
#define LEVNET_TARGET __attribute__((target("avx512f")))
#include "kernels/simd_table.h"

const levnet::Kernels& levnet::avx512_kernels() {
  static constexpr Kernels kTable = kernel_table("avx512");
  return kTable;
}
#endif
