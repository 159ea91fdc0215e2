//! Carries a callback's panic over the C frames below it.
//!
//! Every callback but a learner's runs on the thread that called the library, so the panic waits in
//! that thread until the call returns.

use std::any::Any;
use std::cell::RefCell;
use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::{mem, thread};

pub(crate) type Payload = Box<dyn Any + Send>;

thread_local!(static WAITING: RefCell<Option<Payload>> = const { RefCell::new(None) });

/// Keeps the first panic. Later ones are leaked, because dropping one could panic again.
pub(crate) fn keep_first(slot: &mut Option<Payload>, payload: Payload) {
    match slot {
        None => *slot = Some(payload),
        Some(_) => mem::forget(payload),
    }
}

pub(crate) fn hold(payload: Payload) {
    // A thread that is ending has nobody left to tell.
    let _ = WAITING.try_with(|slot| keep_first(&mut slot.borrow_mut(), payload));
}

/// Runs a callback, unless an earlier one has panicked.
pub(crate) fn guard<R>(on_panic: R, callback: impl FnOnce() -> R) -> R {
    if WAITING.try_with(|slot| slot.borrow().is_some()) == Ok(true) {
        return on_panic;
    }
    catch_unwind(AssertUnwindSafe(callback)).unwrap_or_else(|payload| {
        hold(payload);
        on_panic
    })
}

/// Drops a value of the user's, whatever has happened before.
pub(crate) fn discard<T>(value: T) {
    let earlier = take();
    let result = catch_unwind(AssertUnwindSafe(|| drop(value)));
    earlier.into_iter().chain(result.err()).for_each(hold);
}

/// A `pautoml_destroy_fn` for a boxed closure.
pub(crate) unsafe extern "C" fn destroy<F>(data: *mut c_void) {
    // SAFETY: the library calls this once, with what `Box::into_raw` gave.
    discard(unsafe { Box::from_raw(data.cast::<F>()) });
}

fn take() -> Option<Payload> {
    WAITING.try_with(RefCell::take).ok().flatten()
}

pub(crate) fn resume() {
    if let Some(payload) = take().filter(|_| !thread::panicking()) {
        resume_unwind(payload);
    }
}
