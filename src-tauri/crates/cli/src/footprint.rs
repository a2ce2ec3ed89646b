//! Keeps the processes that live for hours small. This is all about glibc on Linux, and does nothing elsewhere.
#![allow(unsafe_code)]

/// With a heap for each thread, glibc keeps the peak of every one: a third of the supervisor's memory.
pub fn use_one_heap() {
    // SAFETY: it only sets a number, and the process has one thread.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 1);
    }
}

/// Glibc keeps the freed pages in the middle of its heap.
pub fn give_back_heap() {
    // SAFETY: it takes the allocator's own lock, and touches only what is free.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::malloc_trim(0);
    }
}

/// Linux maps 64 KiB or more of the program around each page that is touched, and leaves it mapped, so one run makes
/// tens of MiB resident. The pages stay in the kernel's cache, and come back from there when they are needed.
pub fn give_back_code() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        // The linker defines these: where the program begins, and where its code ends.
        unsafe extern "C" {
            static __executable_start: u8;
            static etext: u8;
        }
        let (start, end) = (&raw const __executable_start, &raw const etext);
        // SAFETY: nothing between them is ever written, so each page reads the same when it is mapped again.
        unsafe { libc::madvise(start.cast_mut().cast(), end.addr() - start.addr(), libc::MADV_DONTNEED) };
    }
}
