find_path(OPENCL_INCLUDE_DIR CL/cl.h REQUIRED)

hy_layer(device hy_base md OpenMP::OpenMP_C Threads::Threads ${CMAKE_DL_LIBS})
target_include_directories(hy_device SYSTEM PUBLIC ${OPENCL_INCLUDE_DIR})
target_sources(hy_device PRIVATE
  cache.c device.c dry.c kernel.c library.c memory.c profile.c source.c stream.c trust.c
  cuda/api.c cuda/compiler.c cuda/device.c cuda/kernel.c cuda/launch.c cuda/memory.c
  cuda/stream.c cuda/tensor_map.c
  host/host.c
  opencl/api.c opencl/bonus.c opencl/device.c opencl/kernel.c
  opencl/memory.c opencl/stream.c opencl/subgroups.c)
hy_kernels(hy_device prelude/cuda.cl prelude/opencl.cl opencl/local_memory_proof.cl)
