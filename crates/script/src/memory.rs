//! Counts the engine's memory. QuickJS's own limit only throws, and a script could catch that.

use std::ptr::null_mut;
use std::sync::Arc;

use rquickjs::allocator::{Allocator, RustAllocator};

use crate::state::State;
use crate::{Failure, MAX_MEMORY_BYTES};

/// The engine needs a little memory to throw the error that ends a script.
const RESERVE_BYTES: usize = 4 << 20;
const SMALL_BYTES: usize = 64 << 10;

pub struct CappedAllocator {
    state: Arc<State>,
    used: usize,
}

impl CappedAllocator {
    pub fn new(state: Arc<State>) -> Self {
        Self { state, used: 0 }
    }

    /// Replaces `freed` bytes by the `size` that `allocate` gets. A script that is over is refused
    /// large blocks, which ends the slow functions that the engine cannot interrupt.
    fn take(&mut self, size: usize, freed: usize, allocate: impl FnOnce() -> *mut u8) -> *mut u8 {
        let wanted = (self.used - freed).saturating_add(size);
        if wanted > MAX_MEMORY_BYTES {
            self.state.stop(Failure::Memory);
        }
        let fits_reserve = size <= SMALL_BYTES && wanted <= MAX_MEMORY_BYTES + RESERVE_BYTES;
        if self.state.has_ended() && size > freed && !fits_reserve {
            return null_mut();
        }
        let block = allocate();
        if !block.is_null() {
            #[expect(unsafe_code, reason = "`RustAllocator` has just made this block")]
            let size = unsafe { RustAllocator::usable_size(block) };
            self.used = self.used - freed + size;
        }
        block
    }
}

#[expect(unsafe_code, reason = "every block is made, measured and freed by `RustAllocator`")]
unsafe impl Allocator for CappedAllocator {
    fn alloc(&mut self, size: usize) -> *mut u8 {
        self.take(size, 0, || RustAllocator.alloc(size))
    }

    fn calloc(&mut self, count: usize, size: usize) -> *mut u8 {
        self.take(count.saturating_mul(size), 0, || RustAllocator.calloc(count, size))
    }

    unsafe fn dealloc(&mut self, block: *mut u8) {
        self.used -= unsafe { RustAllocator::usable_size(block) };
        unsafe { RustAllocator.dealloc(block) }
    }

    unsafe fn realloc(&mut self, block: *mut u8, size: usize) -> *mut u8 {
        let freed = unsafe { RustAllocator::usable_size(block) };
        self.take(size, freed, || unsafe { RustAllocator.realloc(block, size) })
    }

    unsafe fn usable_size(block: *mut u8) -> usize {
        unsafe { RustAllocator::usable_size(block) }
    }
}
