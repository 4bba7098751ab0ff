//! The pattern of a search, and a quick test for the files that are worth masking.

use regex_automata::meta::Regex;
use regex_syntax::hir::literal::Extractor;
use regex_syntax::hir::{Class, Dot, Hir, HirKind, Repetition};

/// What a mask is made of.
const BULLET: char = '•';

pub struct Pattern {
    /// For one masked line.
    pub exact: Regex,
    /// Matches a file's own text whenever `exact` matches a line of the masked text. With `exact`
    /// itself as that test, a pattern such as `sk-a|•` would tell how a secret begins.
    loose: Option<Regex>,
    /// Each such file holds one of these. `None` if nothing of the kind is known.
    pub literals: Option<Vec<Vec<u8>>>,
}

impl Pattern {
    pub fn new(pattern: &str) -> Result<Self, String> {
        let parsed =
            regex_syntax::parse(pattern).map_err(|error| format!("Bad pattern: {error}"))?;
        if spans_lines(&parsed) {
            return Err(
                "Bad pattern: each line is matched alone, so it cannot hold \\n.".to_owned()
            );
        }
        let exact = Regex::builder().build_from_hir(&parsed);
        let exact = exact.map_err(|_| "Bad pattern: it is too large.")?;
        let loose = loosened(&parsed);
        let starts = Extractor::new().extract(&loose);
        let literals = starts.literals().filter(|all| all.iter().all(|it| !it.is_empty()));
        let literals = literals.map(|all| all.iter().map(|it| it.as_bytes().to_vec()).collect());
        Ok(Self { exact, loose: Regex::builder().build_from_hir(&loose).ok(), literals })
    }

    pub fn may_match(&self, unmasked: &str) -> bool {
        self.loose.as_ref().is_none_or(|loose| loose.is_match(unmasked))
    }
}

fn spans_lines(hir: &Hir) -> bool {
    matches!(hir.kind(), HirKind::Literal(it) if it.0.contains(&b'\n'))
        || hir.kind().subs().iter().any(spans_lines)
}

/// Whatever could match a part of a mask matches anything, and anchors always hold.
fn loosened(hir: &Hir) -> Hir {
    let anything = || {
        let sub = Box::new(Hir::dot(Dot::AnyChar));
        Hir::repetition(Repetition { min: 0, max: None, greedy: false, sub })
    };
    match hir.kind() {
        HirKind::Empty | HirKind::Look(_) => Hir::empty(),
        HirKind::Literal(it) if String::from_utf8_lossy(&it.0).contains(BULLET) => anything(),
        HirKind::Class(Class::Unicode(class))
            if class.iter().any(|range| (range.start()..=range.end()).contains(&BULLET)) =>
        {
            anything()
        }
        HirKind::Literal(_) | HirKind::Class(_) => hir.clone(),
        HirKind::Capture(group) => loosened(&group.sub),
        HirKind::Repetition(repetition) => match loosened(&repetition.sub) {
            sub if sub == anything() => sub,
            sub => Hir::repetition(repetition.with(sub)),
        },
        HirKind::Concat(parts) => Hir::concat(parts.iter().map(loosened).collect()),
        HirKind::Alternation(parts) => Hir::alternation(parts.iter().map(loosened).collect()),
    }
}
