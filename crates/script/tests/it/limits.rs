use std::time::Duration;

use hermes_script::{Failure, Limits, Script, Step};

use crate::{LIMITS, run};

const BRIEF: Limits = Limits { time: Duration::from_millis(200), ..LIMITS };

#[tokio::test]
async fn every_kind_of_loop_is_stopped() {
    for code in [
        "for (;;) {}",
        "for (;;) try { for (;;) {} } catch {}",
        "try { for (;;) {} } finally { for (;;) {} }",
        "/(a+)+$/.test('a'.repeat(60) + 'b')",
        "for (;;) await null",
        "const again = () => { Promise.resolve().then(again) }; again()",
        "for (;;) new Promise(() => { for (;;) {} })",
        "const deeper = () => { try { deeper() } catch { deeper() } }; deeper()",
        "const text = 'a,'.repeat(1e6); for (;;) text.split(',')",
        "return { toJSON() { for (;;) {} } }",
        "throw { get stack() { for (;;) {} } }",
    ] {
        assert_eq!(run(code, BRIEF).await.ending, Err(Failure::Time(BRIEF.time)), "{code}");
    }
}

#[tokio::test]
async fn time_adds_up_over_calls() {
    let code =
        "for (;;) { const end = Date.now() + 50; while (Date.now() < end); await tools.echo() }";
    let run = run(code, BRIEF).await;
    assert_eq!(run.ending, Err(Failure::Time(BRIEF.time)));
    assert!(run.calls.len() <= 4, "{}", run.calls.len());
}

#[tokio::test]
async fn waiting_for_a_call_is_not_counted() {
    let mut script = Script::start("return await tools.slow()".into(), Vec::new(), LIMITS);
    assert!(matches!(script.next().await, Step::Waiting(_)));
    tokio::time::pause();
    assert!(tokio::time::timeout(100 * LIMITS.time, script.next()).await.is_err());
    tokio::time::resume();
    script.answer(1, Ok("late".into()));
    assert_eq!((script.next().await, script.output()), (Step::Ended(Ok(())), "late".into()));
}

#[tokio::test]
async fn a_stop_cannot_be_caught() {
    for (code, failure) in [
        ("const all = []; for (;;) all.push(new Uint8Array(1e7))", Failure::Memory),
        ("const all = []; for (;;) all.push(new Array(1e5).fill(1))", Failure::Memory),
        ("new ArrayBuffer(1e9)", Failure::Memory),
        ("await new Promise(() => new ArrayBuffer(1e9))", Failure::Memory),
        ("for (;;) await tools.echo()", Failure::Calls(LIMITS.calls)),
        ("for (;;) tools.echo()", Failure::Calls(LIMITS.calls)),
        ("for (;;) tools.echo({ text: 'a'.repeat(6e6) })", Failure::Arguments),
        ("for (;;) console.log('one line')", Failure::Output),
        ("await new Promise(() => {})", Failure::NeverSettles),
    ] {
        let caught = format!("try {{ {code} }} catch {{}} print('after'); await tools.after()");
        let run = run(&caught, LIMITS).await;
        assert_eq!(run.ending, Err(failure), "{code}");
        assert!(!run.output.contains("after") && run.output.len() < 3000, "{code}");
        assert!(run.calls.len() <= 50 && run.calls.iter().all(|it| it.name == "echo"), "{code}");
    }
}

#[tokio::test]
async fn memory_that_is_freed_can_be_used_again() {
    let run = run("for (let i = 0; i < 40; i++) new ArrayBuffer(1e8); return 'fits'", LIMITS).await;
    assert_eq!((run.ending, run.output.as_str()), (Ok(()), "fits"));
}

#[tokio::test]
async fn deep_recursion_is_an_error() {
    for code in [
        "const deeper = () => deeper() + 1; deeper()",
        "JSON.parse('['.repeat(1e6))",
        "eval('('.repeat(1e6))",
        "let list = []; for (let i = 0; i < 1e5; i++) list = [list]; return list",
    ] {
        let ending = run(code, LIMITS).await.ending;
        assert!(
            matches!(&ending, Err(Failure::Threw(it)) if it.contains("stack")),
            "{code}: {ending:?}"
        );
    }
}

#[tokio::test]
async fn nothing_outside_can_be_reached() {
    let names =
        "[typeof fetch, typeof require, typeof process, typeof std, typeof os, typeof setTimeout]";
    assert_eq!(
        run(&format!("return [...new Set({names})]"), LIMITS).await.output,
        r#"["undefined"]"#
    );
    for code in ["await import('qjs:os')", "await import('./a.js')", "import os from 'os'"] {
        assert!(matches!(run(code, LIMITS).await.ending, Err(Failure::Threw(_))), "{code}");
    }
}
