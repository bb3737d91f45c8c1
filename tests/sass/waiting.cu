// The two loops in which a warp-specialised kernel spins: for registers, and on an mbarrier.
extern "C" __global__ void __launch_bounds__(384, 1) waiting(float *data) {
    __shared__ unsigned long long barrier;
    unsigned address = __cvta_generic_to_shared(&barrier);
    if (threadIdx.x == 0)
        asm volatile("mbarrier.init.shared.b64 [%0], 128;" ::"r"(address));
    __syncthreads();
    if (threadIdx.x < 128) {
        asm volatile("setmaxnreg.dec.sync.aligned.u32 40;");
        asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(address));
    } else {
        asm volatile("setmaxnreg.inc.sync.aligned.u32 232;");
        asm volatile("{ .reg .pred done; again: mbarrier.try_wait.parity.shared.b64 done, [%0], 0;"
                     "@!done bra again; }" ::"r"(address));
        data[threadIdx.x] *= 2;
    }
}
