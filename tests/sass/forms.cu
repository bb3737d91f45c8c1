// The forms of counted instructions that each target has. Compiled, never run.
#include <cstdint>

#ifndef SM
#define SM (__CUDA_ARCH__ / 10)
#endif
#define KERNEL(name) extern "C" __global__ void name(uint32_t *data, float scale)

// clang-format off
#define EACH(f, bits, r) f(bits, r, 0) f(bits, r, 1) f(bits, r, 2) f(bits, r, 3)
#define LOAD(bits, r, i) "ld.volatile.shared.b" #bits " " #r #i ", [%2 + 8 * " #i "];"
#define STORE(bits, r, i) "st.volatile.shared.b" #bits " [%2 + 8 * " #i "], " #r #i ";"
// `code` has the registers a0..a3, b0..b3 and d0..d3, a global address %0, a generic one %1 and a shared one %2.
#define ON_REGISTERS(bits, code)                                                                   \
    asm volatile("{.reg .b" #bits " a<4>, b<4>, d<4>; .reg .b32 pairs; mov.b32 pairs, 0x44444444;" \
                 EACH(LOAD, bits, a) EACH(LOAD, bits, b) EACH(LOAD, bits, d) code                  \
                 EACH(STORE, bits, d) "}"                                                          \
                 :: "l"(data + 8 * threadIdx.x), "l"(((void **)data)[threadIdx.x]), "r"(threadIdx.x * 32) : "memory")
#define R1(r) "{" #r "0}"
#define R2(r) "{" #r "0," #r "1}"
#define R4(r) "{" #r "0," #r "1," #r "2," #r "3}"
#define PRODUCT(form, shape, types, D, A, B, more)                                                 \
    "mma" form ".sync.aligned." shape ".row.col." types " " D(d) "," A(a) "," B(b) "," D(d) more ";"
#define MMA(shape, types, D, A, B) PRODUCT("", shape, types, D, A, B, "")
#define SPARSE(shape, types, D, A, B) PRODUCT(".sp::ordered_metadata", shape, types, D, A, B, ", pairs, 0")
#define SCALES ", pairs, {0, 0}, pairs, {0, 0}"

KERNEL(scalars) {
    ON_REGISTERS(32,
        "add.rn.f16x2 d0, d0, a0; mul.rn.f16x2 d1, d1, a0; fma.rn.f16x2 d2, a0, b0, d2;"
        "{.reg .b16 half; mov.b32 {half, _}, b3; cvt.f32.f16 a3, half; ex2.approx.ftz.f32 a3, a3; xor.b32 d3, d3, a3;}"
#if SM >= 75
        "ldmatrix.sync.aligned.m8n8.x2.shared.b16 {a1,a2}, [%2];"
#endif
        "atom.shared.add.u32 b1, [%2], b1;"
        "dp4a.s32.s32 d3, a1, b1, d3; dp2a.lo.s32.s32 d3, a2, b2, d3;"
#if SM >= 80
        "fma.rn.bf16x2 d0, a3, b3, d0; cvt.rn.f16x2.f32 d1, d1, d2;"
#endif
#if SM >= 100
        "{.reg .b16 low, high; mov.b32 {low, high}, a0; add.f32.f16 d0, low, d0; fma.rn.f32.bf16 d1, low, high, d1;}"
#endif
    );
#if SM >= 100
    ON_REGISTERS(64, "add.rn.f32x2 d0, d0, a0; mul.rn.f32x2 d1, d1, a0; fma.rn.f32x2 d2, a0, b0, d2;");
#endif
    // The same in every thread, so sm_120 computes it on the uniform datapath.
    data[threadIdx.x] += __float_as_uint(fmaf(scale, scale + 2.f, 3.f) * scale) + blockIdx.x;
}

KERNEL(products) {
    ON_REGISTERS(32,
#if SM >= 75
        MMA("m16n8k8", "f16.f16.f16.f16", R2, R2, R1) MMA("m16n8k8", "f32.f16.f16.f32", R4, R2, R1)
        MMA("m8n8k16", "s32.s8.s8.s32", R2, R1, R1)
#endif
#if SM <= 75
        MMA("m8n8k4", "f16.f16.f16.f16", R4, R2, R2)
        "mma.sync.aligned.m8n8k4.row.col.f32.f16.f16.f32 {d0,d1,d2,d3,a2,a3,b2,b3}, {a0,a1}, {b0,b1},"
        "{d0,d1,d2,d3,a2,a3,b2,b3}; xor.b32 d0, d0, b3;"
#else
        MMA("m16n8k16", "f16.f16.f16.f16", R2, R4, R2) MMA("m16n8k16", "f32.bf16.bf16.f32", R4, R4, R2)
        MMA("m16n8k4", "f32.tf32.tf32.f32", R4, R2, R1) MMA("m16n8k8", "f32.tf32.tf32.f32", R4, R4, R2)
        MMA("m16n8k16", "s32.s8.s8.s32", R4, R2, R1) MMA("m16n8k32", "s32.s8.u8.s32", R4, R4, R2)
        SPARSE("m16n8k32", "f32.f16.f16.f32", R4, R4, R4) SPARSE("m16n8k16", "f32.tf32.tf32.f32", R4, R4, R4)
        SPARSE("m16n8k64", "s32.s8.s8.s32", R4, R4, R4)
#endif
#if SM >= 75 && SM < 90
        MMA("m8n8k32", "s32.s4.s4.s32", R2, R1, R1) MMA("m8n8k128", "s32.b1.b1.s32.xor.popc", R2, R1, R1)
#endif
#if SM >= 80 && SM < 90
        MMA("m16n8k64", "s32.s4.s4.s32", R4, R4, R2) SPARSE("m16n8k128", "s32.s4.s4.s32", R4, R4, R4)
        MMA("m16n8k256", "s32.b1.b1.s32.and.popc", R4, R4, R2)
#endif
#if SM == 89 || SM >= 120
        MMA("m16n8k16", "f32.e4m3.e4m3.f32", R4, R2, R1) MMA("m16n8k32", "f16.e5m2.e4m3.f16", R2, R4, R2)
        SPARSE("m16n8k64", "f32.e4m3.e4m3.f32", R4, R4, R4)
#endif
#if SM >= 120
        MMA("m16n8k32", "kind::f8f6f4.f32.e2m1.e3m2.f32", R4, R4, R2)
        PRODUCT("", "m16n8k32", "kind::mxf8f6f4.block_scale.f32.e4m3.e2m1.f32.ue8m0", R4, R4, R2, SCALES)
        PRODUCT("", "m16n8k64", "kind::mxf4.block_scale.f32.e2m1.e2m1.f32.ue8m0", R4, R4, R2, SCALES)
        PRODUCT(".sp::ordered_metadata", "m16n8k128", "kind::mxf4.block_scale.f32.e2m1.e2m1.f32.ue8m0",
                R4, R4, R4, ", pairs, 0" SCALES)
#endif
    );
#if SM >= 80
    ON_REGISTERS(64, MMA("m8n8k4", "f64.f64.f64.f64", R2, R1, R1));
#endif
}

KERNEL(accesses) {
    ON_REGISTERS(32,
        "ld.volatile.global.s8 a0, [%0 + -3]; ld.global.nc.v4.b32 {b0,b1,b2,b3}, [%0 + 0x12340];"
        "ld.u16 a1, [%1 + 6]; st.v2.b32 [%1 + -64], {a0, a1};"
        "atom.global.add.f32 d0, [%0 + 4], b0; atom.global.cas.b32 d1, [%0 + 8], b1, b2;"
        "atom.max.s32 d2, [%1], b3; atom.add.noftz.f16x2 d3, [%1 + 4], a2;"
        "red.global.min.u32 [%0 + 12], a0; red.global.add.f32 [%0 + 16], a1;"
#if SM >= 80
        "cp.async.ca.shared.global [%2], [%0 + 32], 4; cp.async.cg.shared.global [%2 + 16], [%0], 16, a3;"
        "cp.async.wait_all;"
#endif
#if SM >= 90
        "red.global.add.v4.f32 [%0 + 64], {b0,b1,b2,b3};"
#endif
    );
    ON_REGISTERS(64,
        "atom.global.exch.b64 d0, [%0], a0; atom.cas.b64 d1, [%1], a1, b1; red.global.add.f64 [%0 + 8], a2;"
#if SM >= 100
        "ld.global.v4.b64 {b0,b1,b2,b3}, [%0 + -96]; st.global.v4.b64 [%0 + 0x4000], {b3,b2,b1,b0};"
#endif
    );
}

#if SM >= 90
KERNEL(bulk_copies) {
    ON_REGISTERS(32,
        "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%2], [%0], 256, [%2 + 256];"
        "cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%1, {a0, a1}], [%2];"
        "cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;");
}
#endif

#if SM == 90
#define WGMMA(form, D, operands)                                                                   \
    "wgmma.fence.sync.aligned; wgmma.mma_async" form " " D(d) "," operands ";"                     \
    "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;"
KERNEL(warpgroup_products) {
    ON_REGISTERS(32,
        WGMMA(".sync.aligned.m64n16k16.f16.f16.f16", R4, "%0, %1, 1, 1, 1, 0, 0")
        WGMMA(".sync.aligned.m64n8k16.f32.bf16.bf16", R4, R4(a) ", %1, 1, 1, 1, 0")
        WGMMA(".sync.aligned.m64n8k8.f32.tf32.tf32", R4, "%0, %1, 1, 1, 1")
        WGMMA(".sync.aligned.m64n8k32.f32.e4m3.e5m2", R4, "%0, %1, 1, 1, 1")
        WGMMA(".sync.aligned.m64n8k32.s32.s8.s8", R4, "%0, %1, 1")
        WGMMA(".sync.aligned.m64n8k256.s32.b1.b1.and.popc", R4, "%0, %1, 1")
        WGMMA(".sp.sync.aligned.m64n8k32.f32.f16.f16", R4, "%0, %1, pairs, 0, 1, 1, 1, 0, 0"));
    ON_REGISTERS(64, MMA("m16n8k8", "f64.f64.f64.f64", R4, R4, R2));
}
#endif

#if SM >= 100 && SM < 120
KERNEL(tensor_memory) {
    ON_REGISTERS(32,
        "{.reg .b64 tile; .reg .pred adds; mov.b64 tile, {a0, a1}; setp.ne.u32 adds, a2, 0;"
        "tcgen05.alloc.cta_group::1.sync.aligned.shared::cta.b32 [%2], 32;"
        "tcgen05.st.sync.aligned.32x32b.x4.b32 [b0], {d0,d1,d2,d3}; tcgen05.wait::st.sync.aligned;"
        "tcgen05.cp.cta_group::1.128x256b [b0], tile;"
        "tcgen05.mma.cta_group::1.kind::f16 [b0], tile, tile, b1, adds;"
        "tcgen05.mma.cta_group::1.kind::mxf4.block_scale.block32 [b0], tile, tile, b1, [b2], [b3], adds;"
        "tcgen05.commit.cta_group::1.mbarrier::arrive::one.b64 [%1];"
        "tcgen05.ld.sync.aligned.32x32b.x4.b32 {d0,d1,d2,d3}, [b0]; tcgen05.wait::ld.sync.aligned;"
        "tcgen05.dealloc.cta_group::1.sync.aligned.b32 b0, 32;}");
}
#endif
// clang-format on

__device__ __noinline__ double halved(double value) {
    return value / 2 + __shfl_xor_sync(__activemask(), value, 1);
}

KERNEL(control) {
    double value = scale;
    for (uint32_t left = data[threadIdx.x]; left; left >>= 1)
        value = left & 1 ? halved(value) : fma(value, value, 1.) * value;
    data[threadIdx.x] = value;
}
