#include "kernels/kernels.h"

namespace levnet {

std::vector<const Kernels*> supported_kernels() {
  std::vector<const Kernels*> supported;
#ifdef LEVNET_WIDE_KERNELS
  if (__builtin_cpu_supports("avx512f")) {
    supported.push_back(&avx512_kernels());
  }
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    supported.push_back(&avx2_kernels());
  }
#endif
  supported.push_back(&portable_kernels());
  return supported;
}

}  // namespace levnet
