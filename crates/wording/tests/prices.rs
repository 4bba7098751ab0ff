use hermes_protocol::{Amount, PeriodAmounts, Price, PriceQuote, ToolPricing, Unit};
use hermes_wording::prices;

fn amount(text: &str) -> Amount {
    text.parse().unwrap()
}

#[test]
fn a_quote_says_the_price_the_use_and_the_limit_that_it_passes() {
    let said = |(low, high, note): (&str, &str, &str), used: [&str; 3], limits: [&str; 3]| {
        let spans = |figures: [&str; 3]| {
            let [chat, day, month] = figures.map(amount);
            PeriodAmounts { chat, day, month }
        };
        let price = Price { low: amount(low), high: amount(high), note: note.into() };
        let tariff = ToolPricing { price, unit: Unit::default(), limits: spans(limits) };
        prices::sentences(&PriceQuote::new("renders", &tariff, spans(used))).join("\n")
    };
    assert_eq!(said(("20", "20", ""), ["0"; 3], ["100", "0", "0"]), "Costs about 20 credits.");
    assert_eq!(
        said(("5", "20", "per animation"), ["40"; 3], ["100", "0", "0"]),
        "Costs 5-20 credits (per animation).\n\
         This chat has used about 40 credits on 'renders' (limit 100)."
    );
    assert_eq!(
        said(("1", "1.0", ""), ["1", "9.5", "29"], ["0", "10", "30"]),
        "Costs about 1 credit.\n\
         This chat has used about 1 credit on 'renders'.\n\
         Today all chats have used about 9.5 credits (limit 10).\n\
         This month all chats have used about 29 credits (limit 30).\n\
         This call would pass the daily limit of 10 credits."
    );
}
