//! Where reviews run, so that they are never in the way of typing.

use std::sync::LazyLock;

use tokio::runtime::{Builder, Runtime};

/// Started by the first review. The threads that its own threads start inherit their priority.
pub(super) static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    Builder::new_multi_thread()
        .worker_threads(2)
        .on_thread_start(give_way)
        .enable_all()
        .build()
        .expect("threads can be started")
});

fn give_way() {
    // Only on Linux is this a thread's own, and not the whole process's.
    #[cfg(target_os = "linux")]
    rustix::process::setpriority_process(None, 10).ok();
}

/// The C library keeps what a review has freed, which may be many times what an idle server needs.
pub(super) fn release_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[expect(unsafe_code, reason = "there is no safe binding")]
    // SAFETY: it has no preconditions, and locks what it touches.
    unsafe {
        libc::malloc_trim(0);
    }
}
