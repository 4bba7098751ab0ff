use hermes_protocol::*;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

fn amount(text: &str) -> Amount {
    text.parse().unwrap()
}

#[test]
fn a_written_amount_is_exact_or_refused() {
    for (text, read) in [
        ("20", "20"),
        (" 0.10 ", "0.1"),
        (".5", "0.5"),
        ("+3", "3"),
        ("1_000", "1000"),
        ("1e3", "1000"),
        ("2.5E-3", "0.0025"),
        ("0.000000001", "0.000000001"),
        ("1000000000000", "1000000000000"),
    ] {
        assert_eq!(Amount::written(text).map(String::from).as_deref(), Some(read), "{text}");
    }
    let refused = "-1|-0.01|.inf|.nan|NaN|1,000|$5|0x10|true||.|_|1e|e1|1e400|1e-400|1e-10|\
                   0.0000000001|1000000000001|1e4294967296|1e-9223372036854775808|２０";
    for text in refused.split('|') {
        assert_eq!(Amount::written(text), None, "{text}");
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() })]

    #[test]
    fn an_amount_pays_for_its_tokens_and_not_one_more(left in 0..u32::MAX, price in 1..u32::MAX) {
        let [left, price] = [left, price].map(|it| format!("{it}e-6").parse::<Amount>().unwrap());
        let tokens = left.tokens_at(price);
        prop_assert!(price.for_tokens(tokens) <= left && price.for_tokens(tokens + 1) > left);
        prop_assert_eq!(left.tokens_at(Amount::ZERO), u64::MAX);
    }

    #[test]
    fn sums_equal_those_of_whole_billionths(parts in prop::collection::vec(0..10_u128.pow(21), 0..50)) {
        let written = |it: u128| format!("{}.{:09}", it / 1_000_000_000, it % 1_000_000_000);
        let sum: Amount = parts.iter().map(|it| Amount::written(&written(*it)).unwrap()).sum();
        let expected = written(parts.iter().sum());
        prop_assert_eq!(sum.to_string(), expected.trim_end_matches('0').trim_end_matches('.'));
        prop_assert_eq!(serde_json::from_value::<Amount>(serde_json::json!(sum)).unwrap(), sum);
    }

    #[test]
    fn whatever_is_read_is_read_back_the_same(text in "[-+0-9._eE]{0,40}") {
        if let Some(read) = Amount::written(&text) {
            prop_assert_eq!(Amount::written(&read.to_string()), Some(read));
        }
    }
}

#[test]
fn cached_tokens_have_their_own_price() {
    let input = amount("3");
    let output = amount("15");
    let cache_read = Some(amount("0.3"));
    let price = ModelPrice { model: "m".into(), input, output, cache_read, cache_write: None };
    let usage = Usage {
        input_tokens: 10_000,
        output_tokens: 100,
        cache_read_tokens: 8_000,
        cache_write_tokens: 500,
        ..Usage::default()
    };
    assert_eq!(price.cost_of(&usage), amount("0.0099"));
}
