//! The pattern of a search, and a quick test for the files that are worth masking.

use regex_automata::meta::Regex;
use regex_syntax::hir::literal::Extractor;
use regex_syntax::hir::{Class, Dot, Hir, HirKind, Repetition};
use unicode_normalization::UnicodeNormalization;

/// What a mask is made of.
const BULLET: char = '•';
/// A larger class, such as `\w`, is not expanded into both accent forms.
const MAX_LISTED_LETTERS: usize = 16;

pub struct Pattern {
    /// Matches one line of masked text.
    pub exact: Regex,
    /// Matches a file's own text whenever `exact` matches a line of the masked text. With `exact`
    /// itself as that test, a pattern such as `sk-a|•` would tell how a secret begins.
    loose: Option<Regex>,
    /// Every matching file holds one of these. `None` if the pattern has no such literals.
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
        let parsed = with_both_accent_forms(&parsed);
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

/// `ü` is one character or two, and macOS often saves it as two.
fn with_both_accent_forms(hir: &Hir) -> Hir {
    let or_forms = |words: Vec<String>| {
        let mut forms = vec![hir.clone()];
        for word in words {
            let others = [word.nfc().collect::<String>(), word.nfd().collect()].into_iter();
            forms.extend(others.filter(|it| *it != word).map(|it| Hir::literal(it.into_bytes())));
        }
        Hir::alternation(forms)
    };
    let all = |parts: &[Hir]| parts.iter().map(with_both_accent_forms).collect();
    match hir.kind() {
        HirKind::Literal(it) => or_forms(vec![String::from_utf8_lossy(&it.0).into_owned()]),
        HirKind::Class(Class::Unicode(class)) => {
            let letters = class.iter().flat_map(|range| range.start()..=range.end());
            let letters: Vec<_> = letters.take(MAX_LISTED_LETTERS + 1).map(String::from).collect();
            if letters.len() > MAX_LISTED_LETTERS { hir.clone() } else { or_forms(letters) }
        }
        HirKind::Empty | HirKind::Look(_) | HirKind::Class(_) => hir.clone(),
        HirKind::Capture(group) => with_both_accent_forms(&group.sub),
        HirKind::Repetition(it) => Hir::repetition(it.with(with_both_accent_forms(&it.sub))),
        HirKind::Concat(parts) => Hir::concat(all(parts)),
        HirKind::Alternation(parts) => Hir::alternation(all(parts)),
    }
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

#[test]
fn the_quick_test_passes_every_file_whose_masked_text_matches() {
    let mut random = fastrand::Rng::with_seed(7);
    let mut matched = 0;
    let atoms =
        ["a", "=", "S", ".", ".{8}", "•", r"\W", r"\w+", r"\b", r"\B", "^", "$", "[^a]?", "|"];
    for _ in 0..300 {
        let written: String = (0..3).map(|_| atoms[random.usize(..atoms.len())]).collect();
        let pattern = Pattern::new(&written).unwrap();
        for _ in 0..20 {
            let text: String = (0..4).map(|_| ["a", "=", "SS", "\n"][random.usize(..4)]).collect();
            let masked = text.replace("SS", hermes_protocol::MASK);
            if masked.lines().any(|line| pattern.exact.is_match(line)) {
                let holds = |word: &Vec<u8>| text.contains(str::from_utf8(word).unwrap());
                assert!(pattern.may_match(&text), "{written} {text:?}");
                assert!(
                    pattern.literals.iter().all(|all| all.iter().any(holds)),
                    "{written} {text:?}"
                );
                matched += 1;
            }
        }
    }
    assert!(matched > 500, "{matched}");
}
