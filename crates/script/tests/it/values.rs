use hermes_script::Failure;

use crate::{LIMITS, run};

#[tokio::test]
async fn the_output_is_what_is_printed_and_returned() {
    for (code, output) in [
        ("console.log('a', 1, { b: [2] }); return { c: null }", "a 1 {\"b\":[2]}\n{\"c\":null}"),
        ("return [new Map([['a', 1]]), new Set([2]), 3n]", r#"[{"a":1},[2],"3"]"#),
        ("return '😀'.slice(0, 1) // half", "\u{fffd}"),
        ("return Object.keys(tools)", r#"["echo"]"#),
        ("return (await tools.echo({ text: ' {\"a\": [7]}' })).a[0]", "7"),
        ("return JSON.parse(await tools.echo({ text: '[7]' }))[0]", "7"),
        ("return await tools.echo({ text: '[no JSON' })", "[no JSON"),
        ("return typeof await tools.echo({ text: '007' })", "string"),
        (
            "return await tools.echo({ text: '[9007199254740993, 1.5, 2]' })",
            r#"["9007199254740993",1.5,2]"#,
        ),
        ("try { await tools.other() } catch (error) { return error.message }", "other: no"),
        (
            "const late = tools.other(); await tools.echo(); await late.catch(() => print('caught'))",
            "caught",
        ),
        ("['a', 'b'].forEach(async (text) => print(await tools.echo({ text })))", "a\nb"),
    ] {
        let run = run(code, LIMITS).await;
        assert_eq!((run.ending, run.output.as_str()), (Ok(()), output), "{code}");
    }
}

#[tokio::test]
async fn an_error_names_its_line() {
    for (code, words) in [
        ("1;\nmissing()", "ReferenceError: missing is not defined (line 2)"),
        ("1;\n\nawait tools.other()", "Error: other: no (line 3)"),
        ("1;\nconst = 2", "SyntaxError: variable name expected (line 2)"),
        ("[1].forEach(async () => {\nthrow new Error('lost') })", "Error: lost (line 2)"),
        ("throw { code: 4 }", r#"{"code":4}"#),
    ] {
        assert_eq!(run(code, LIMITS).await.ending, Err(Failure::Threw(words.to_owned())), "{code}");
    }
}
