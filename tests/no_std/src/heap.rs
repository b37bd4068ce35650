//! Uses each family of kernels, since the compiler makes no code for a generic one that nothing calls.

use core::alloc::{GlobalAlloc, Layout};

use shapebound::prelude::*;
use shapebound::{ConvOptions, Result};

unsafe extern "C" {
    fn aligned_alloc(align: usize, size: usize) -> *mut u8;
    fn free(pointer: *mut u8);
}

struct CHeap;

// SAFETY: C's allocator gives what the layout asks for, or null.
unsafe impl GlobalAlloc for CHeap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the size is a multiple of the alignment.
        unsafe { aligned_alloc(layout.align(), layout.pad_to_align().size()) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, _: Layout) {
        // SAFETY: the pointer is from `alloc`.
        unsafe { free(pointer) }
    }
}

#[global_allocator]
static HEAP: CHeap = CHeap;

fn use_each_kernel<T: Float>(side: usize) -> Result<usize> {
    let x = DynTensor::<T>::ones(&[1, 1, side, side])?;
    let y = (x.matmul(x.t()?.to_tensor())? + x.exp()).softmax(-1)?;
    y.conv2d(&x, ConvOptions::new())?.sum(0)?.argmax(-1)?.argmax_all()
}

#[unsafe(no_mangle)]
pub extern "C" fn kernels_work(side: usize) -> bool {
    use_each_kernel::<f32>(side).and(use_each_kernel::<f64>(side)).is_ok()
}
