//! What a model or a person asks for: commands, patches, schedules and searches.

use hermes_protocol::{Dialect, Risk};
use jiff::tz::TimeZone;

use crate::envelope::{self, Action, Line};
use crate::query::Query;
use crate::{matching, parts, schedule, words};

pub fn shell(command: &str) -> bool {
    let judge = |command: &str| hermes_shell::judge(command, "/project", "/home/me");
    let judgement = judge(command);
    assert!(judgement.mentions.iter().all(|mention| mention.path.has_root()));
    assert!(judgement.parts.iter().all(|part| part.kind.is_none() || part.risks.is_empty()));
    if judgement.is_read_only() {
        // A command that hid the next line from the judge would not hide it from a shell.
        let risks = judge(&format!("{command}\nrm x")).all_risks();
        assert!(risks.contains(&Risk::Destructive) || risks.contains(&Risk::Opaque));
    }
    judgement.is_read_only()
}

pub fn powershell(command: &str) -> bool {
    let judge = |it: &str| hermes_shell::judge_in(Dialect::PowerShell, it, "/project", "/home/me");
    let judgement = judge(command);
    assert!(judgement.mentions.iter().all(|mention| mention.path.has_root()));
    assert!(judgement.parts.iter().all(|part| part.kind.is_none() || part.risks.is_empty()));
    if judgement.is_read_only() {
        let longer = judge(&format!("{command}\nrm x"));
        assert!(longer.runs("remove-item") && longer.all_risks().contains(&Risk::Destructive));
    }
    judgement.is_read_only()
}

/// A file, and a patch to it.
pub fn patch(input: &str) -> bool {
    let [text, patch] = parts(input);
    let Ok(sections) = envelope::parse(patch) else { return false };
    let Action::Update { hunks, .. } = &sections[0].action else { return false };
    let Ok(edits) = matching::of_hunks(text, hunks) else { return false };
    let (mut edited, mut done) = (String::new(), 0);
    for (range, new) in &edits {
        edited.extend([&text[done..range.start], new]);
        done = range.end;
    }
    edited.push_str(&text[done..]);
    let count = |is_it: fn(&Line) -> bool| {
        hunks.iter().flat_map(|hunk| &hunk.lines).filter(|line| is_it(line)).count()
    };
    let added = count(|line| matches!(line, Line::Added(_)));
    let removed = count(|line| matches!(line, Line::Removed(_)));
    // A file that ends without a line end keeps doing so.
    let lines = |it: &str| it.matches('\n').count() + usize::from(!text.ends_with('\n'));
    if !text.is_empty() && !edited.is_empty() {
        assert_eq!(lines(&edited) + removed, lines(text) + added, "{edited:?}");
    }
    true
}

pub fn schedule(text: &str) -> bool {
    // The hour before clocks go back.
    const NOW: i64 = 1_792_886_400_000;
    let zone = TimeZone::posix("CET-1CEST,M3.5.0,M10.5.0/3").expect("a rule of the POSIX form");
    let Ok(schedule) = schedule::parse(text, NOW, &zone) else { return false };
    let first = schedule::next_after(&schedule, NOW, &zone).expect("it has a next time");
    assert!(first > NOW);
    assert!(schedule::next_after(&schedule, first, &zone).is_none_or(|next| next > first));
    if !matches!(schedule, hermes_protocol::Schedule::Once { .. }) {
        let written = schedule::written(&schedule, &zone);
        assert_eq!(schedule::parse(&written, NOW, &zone), Ok(schedule));
    }
    true
}

pub fn search(typed: &str) -> bool {
    let found = words::words(typed);
    assert!(found.iter().all(|word| typed.get(word.span.clone()).is_some()));
    let Some(query) = Query::parse(typed) else { return false };
    let expression = query.expression();
    // Outside its quotes, the expression holds nothing that was typed.
    let pieces: Vec<&str> = expression.split('"').collect();
    assert!(pieces.len() % 2 == 1, "{expression}");
    let outside: String = pieces.iter().step_by(2).copied().collect();
    let mut operators = outside.split([' ', '(', ')', '*']);
    assert!(operators.all(|it| ["", "AND", "OR", "NOT"].contains(&it)), "{expression}");
    for (phrase, at) in query.wanted().zip(0..found.len()) {
        assert!(phrase.end_in(&found[at..]).is_none_or(|end| typed.is_char_boundary(end)));
    }
    true
}
