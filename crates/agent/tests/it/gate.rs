use hermes_protocol::{Attendance::Unattended, *};

use crate::stage::{Stage, calls, results, says};

fn tariff(price: &str, limit: &str) -> ToolPricing {
    let (price, chat): (Amount, _) = (price.parse().unwrap(), limit.parse().unwrap());
    let price = Price { low: Amount::ZERO, high: price, note: String::new() };
    ToolPricing {
        price,
        unit: Unit::default(),
        limits: PeriodAmounts { chat, day: chat.times(2), month: chat.times(3) },
    }
}

/// The reason, and the total so far, of each question.
fn quoted(stage: &Stage) -> Vec<(AskReason, String)> {
    let summary = |question: &Question| match question {
        Question::Approval { reason, quote: Some(quote), .. } => {
            (*reason, quote.meter.used.chat.to_string())
        }
        other => panic!("{other:?}"),
    };
    stage.questions.lock().iter().map(summary).collect()
}

#[tokio::test(start_paused = true)]
async fn parallel_paid_calls_ask_in_turn_and_only_those_that_were_sent_count() {
    use Answer::AllowOnce as Yes;
    let script =
        ["a.one", "a.unreachable", "a.denied", "a.two", "a.three"].map(|name| (name, "{}"));
    let stage = untrusted(&script, &[Yes, Yes, Answer::NO, Yes, Yes]);
    stage.policy.lock().parallel = true;
    stage.policy.lock().tariff = Some(tariff("20", "40"));
    stage.run().await;

    let under = |used: &str| (AskReason::Untrusted, used.to_owned());
    assert_eq!(
        quoted(&stage),
        [under("0"), under("20"), under("20"), under("20"), (AskReason::OverLimit, "40".into())]
    );
    assert_eq!((stage.sent.lock().len(), stage.spent.lock().to_string()), (3, "60".into()));
    let charged = results(&stage.requests.lock()[1]).into_iter().map(|it| it.charge.is_some());
    assert_eq!(charged.collect::<Vec<_>>(), [true, false, false, true, true]);
}

#[tokio::test(start_paused = true)]
async fn a_yes_does_not_cover_a_limit_that_was_used_up_while_the_question_waited() {
    let stage = untrusted(&[("a.one", "{}")], &[Answer::AllowOnce, Answer::NO]);
    stage.policy.lock().tariff = Some(tariff("20", "40"));
    stage.run_and(0.5, || *stage.spent.lock() = "30".parse().unwrap()).await;
    assert_eq!(
        quoted(&stage),
        [(AskReason::Untrusted, "0".into()), (AskReason::OverLimit, "30".into())]
    );
    assert_eq!((stage.sent.lock().len(), stage.spent.lock().to_string()), (0, "30".into()));
}

fn untrusted(script: &[(&str, &str)], answers: &[Answer]) -> std::sync::Arc<Stage> {
    let stage = Stage::new([calls(script), says("done")]);
    *stage.policy.lock() =
        ToolPolicy { trust: Trust::Untrusted, ..ToolPolicy::of(Permission::Ask) };
    stage.answers.lock().extend(answers.iter().cloned());
    stage
}

#[tokio::test(start_paused = true)]
async fn an_untrusted_server_asks_before_each_call_with_what_would_be_sent() {
    let script = [("a.read", r#"{"path":"safe","path":"other"}"#), ("a.write", "{}")];
    let stage = untrusted(&script, &[Answer::AllowOnce, Answer::NO]);
    assert_eq!(stage.run().await, Ending::Complete);

    let shown = stage.questions.lock().clone();
    let shown: Vec<_> = shown
        .into_iter()
        .map(|question| match question {
            Question::Approval { arguments, .. } => arguments,
            other => panic!("{other:?}"),
        })
        .collect();
    assert_eq!(shown, [r#"{"path":"other"}"#, "{}"]);
    assert_eq!(*stage.sent.lock(), [("a.read".into(), r#"{"path":"other"}"#.into(), 1)]);
    assert_eq!(stage.outcomes(), [ToolOutcome::Done, ToolOutcome::Denied]);
}

#[tokio::test(start_paused = true)]
async fn with_nobody_there_the_call_is_refused_and_the_model_is_told() {
    let stage = untrusted(&[("a.read", "{}")], &[]);
    *stage.attendance.lock() = Unattended;
    stage.run().await;

    assert!(stage.questions.lock().is_empty() && stage.sent.lock().is_empty());
    assert!(results(&stage.requests.lock()[1])[0].text.contains("nobody is there"));
}

#[tokio::test(start_paused = true)]
async fn a_tool_switched_off_while_its_question_waits_is_not_sent() {
    let stage = untrusted(&[("a.write", "{}")], &[Answer::AllowOnce]);
    stage.run_and(0.5, || stage.policy.lock().permission = Permission::Off).await;
    assert_eq!((stage.sent.lock().len(), stage.outcomes()), (0, vec![ToolOutcome::Denied]));
}

#[tokio::test(start_paused = true)]
async fn stop_withdraws_an_open_question() {
    let stage = untrusted(&[("a.write", "{}")], &[]);
    assert_eq!(stage.run_and(5.0, || stage.cancel.cancel()).await, Ending::Stopped);
    assert_eq!((stage.sent.lock().len(), stage.outcomes()), (0, vec![ToolOutcome::Stopped]));
}
