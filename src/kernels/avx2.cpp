#include "kernels/kernels.h"

#ifdef LEVNET_WIDE_KERNELS
#define LEVNET_LANES 4
#define LEVNET_TARGET __attribute__((target("avx2,fma")))
#include "kernels/simd_table.h"

const levnet::Kernels& levnet::avx2_kernels() {
  static constexpr Kernels kTable = kernel_table("avx2");
  return kTable;
}
#endif
