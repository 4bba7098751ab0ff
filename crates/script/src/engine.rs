//! The script's thread.

use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::thread;
use std::time::Instant;

use rquickjs::context::EvalOptions;
use rquickjs::{Context, Ctx, Function, Object, Promise, Runtime, Value};

use crate::memory::CappedAllocator;
use crate::state::State;
use crate::{Answer, Failure};

const PRELUDE: &str = include_str!("prelude.js");
const MAX_STACK_BYTES: usize = 4 << 20;
/// The engine checks its stack only now and then, so the thread has much more.
const THREAD_STACK_BYTES: usize = 4 * MAX_STACK_BYTES;
const MAX_IGNORED_INTERRUPTS: u32 = 100;

pub fn spawn(code: String, tools: Vec<String>, state: Arc<State>, answers: Receiver<Answer>) {
    let shared = state.clone();
    let work = move || {
        if let Err(error) = run(&code, tools, &shared, &answers) {
            shared.stop(Failure::Engine(error.to_string()));
        }
    };
    let builder = thread::Builder::new().name("script".to_owned()).stack_size(THREAD_STACK_BYTES);
    if let Err(error) = builder.spawn(work) {
        state.stop(Failure::Engine(error.to_string()));
    }
}

fn run(
    code: &str,
    tools: Vec<String>,
    state: &Arc<State>,
    answers: &Receiver<Answer>,
) -> rquickjs::Result<()> {
    let runtime = Runtime::new_with_alloc(CappedAllocator::new(state.clone()))?;
    runtime.set_max_stack_size(MAX_STACK_BYTES);
    runtime.set_interrupt_handler(Some(Box::new(interrupter(state.clone()))));
    runtime.set_host_promise_rejection_tracker(Some(Box::new(note_rejection)));
    Context::full(&runtime)?.with(|ctx| {
        let host = install(&ctx, tools, state)?;
        if let Err(error) = converse(&ctx, &host, code, state, answers) {
            let rquickjs::Error::Exception = error else { return Err(error) };
            let words = host.get::<_, Function>("describe")?.call((ctx.catch(),))?;
            state.stop(Failure::Threw(words));
        }
        Ok(())
    })
}

/// `new Promise` swallows even the error that no `catch` can, so a loop around it would run for ever.
/// Such a thread is put to sleep, since a thread cannot be ended from outside.
fn interrupter(state: Arc<State>) -> impl FnMut() -> bool {
    let mut interrupts = 0;
    move || {
        interrupts += u32::from(state.has_ended());
        if interrupts > MAX_IGNORED_INTERRUPTS {
            loop {
                thread::park();
            }
        }
        interrupts > 0
    }
}

/// Tells the prelude, which has put this function under a key that a script cannot replace.
fn note_rejection<'js>(ctx: Ctx<'js>, promise: Value<'js>, reason: Value<'js>, is_handled: bool) {
    let note = ctx.globals().get::<_, Function>("__noteRejection");
    if note.and_then(|it| it.call::<_, ()>((promise, reason, is_handled))).is_err() {
        ctx.catch();
    }
}

/// Returns the prelude's functions.
fn install<'js>(
    ctx: &Ctx<'js>,
    tools: Vec<String>,
    state: &Arc<State>,
) -> rquickjs::Result<Object<'js>> {
    let caller = state.clone();
    let send = move |name: String, arguments: String| caller.add_call(name, arguments);
    let printer = state.clone();
    let print = move |line: String| printer.print(&line);
    let prelude: Function = ctx.eval(PRELUDE)?;
    prelude.call((tools, Function::new(ctx.clone(), send)?, Function::new(ctx.clone(), print)?))
}

/// Runs the script, and gives it one answer after another. It ends at its first error, or once all
/// its calls are answered, awaited or not.
fn converse<'js>(
    ctx: &Ctx<'js>,
    host: &Object<'js>,
    code: &str,
    state: &State,
    answers: &Receiver<Answer>,
) -> rquickjs::Result<()> {
    let function = |name: &str| host.get::<_, Function>(name);
    let mut began = Instant::now();
    let mut options = EvalOptions::default();
    options.strict = false;
    options.filename = Some("script".to_owned());
    // The code starts on the first line, so that an error names the line as the model counts it.
    let body: Value = ctx.eval_with_options(format!("(async () => {{{code}\n}})"), options)?;
    let main: Promise = function("run")?.call((body,))?;
    let mut answered = 0;
    loop {
        if let Err(error) = ctx.drain_jobs() {
            return Err(ctx.throw(error.into_value(ctx)?));
        }
        let has_returned = main.result::<()>().transpose()?.is_some();
        if state.has_ended() {
            return Ok(());
        }
        if answered == state.call_count() {
            function("throwUnhandled")?.call::<_, ()>(())?;
            state.end(if has_returned { Ok(()) } else { Err(Failure::NeverSettles) }).ok();
            return Ok(());
        }
        state.wait(began.elapsed());
        let Ok(Answer { number, is_error, text }) = answers.recv() else { return Ok(()) };
        began = Instant::now();
        answered += 1;
        function("settle")?.call::<_, ()>((number, is_error, text))?;
    }
}
