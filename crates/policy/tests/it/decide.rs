use hermes_policy::{Approval, CallFacts, Decision, Refusal, decide};
use hermes_protocol::{
    Attendance::{Attended, Unattended},
    *,
};

fn tariff(price: &str, limit: &str) -> ToolPricing {
    let price: Amount = price.parse().unwrap();
    let chat = limit.parse().unwrap();
    let price = Price { low: Amount::ZERO, high: price, note: String::new() };
    ToolPricing {
        price,
        unit: Unit::default(),
        limits: PeriodAmounts { chat, day: chat.times(2), month: chat.times(3) },
    }
}

/// Against limits of 100 for the chat, 200 for the day and 300 for the month.
fn quote(price: &str, used: [&str; 3]) -> Option<PriceQuote> {
    let [chat, day, month] = used.map(|it| it.parse().unwrap());
    Some(PriceQuote::new("s", &tariff(price, "100"), PeriodAmounts { chat, day, month }))
}

#[test]
fn the_whole_decision_table() {
    let costs = [
        None,
        quote("20", ["0", "0", "0"]),
        quote("20", ["80", "180", "280"]),
        quote("20", ["80.000000001", "0", "0"]),
        quote("20", ["0", "181", "181"]),
        quote("20", ["0", "0", "281"]),
    ];
    // A column for each cost: free, under, exactly at each limit, over the chat's, day's, month's.
    // `.` allows; `?` asks; `L` asks for a limit; `n` and `o` deny, for a no and for Off.
    let table = [
        (Permission::Allow, "not waived", "not asked", "...LLL"),
        (Permission::Allow, "waived", "not asked", "...LLL"),
        (Permission::Ask, "not waived", "not asked", "???LLL"),
        (Permission::Ask, "waived", "not asked", "...LLL"),
        (Permission::Allow, "either", "yes to this quote", "......"),
        (Permission::Ask, "either", "yes to this quote", "......"),
        (Permission::Allow, "either", "yes while under", "...LLL"),
        (Permission::Ask, "either", "yes while under", "...LLL"),
        (Permission::Allow, "either", "yes to the chat's limit", "....LL"),
        (Permission::Ask, "either", "yes to the chat's limit", "....LL"),
        (Permission::Allow, "either", "yes to a lower price", "...LLL"),
        (Permission::Ask, "not waived", "yes to a lower price", ".??LLL"),
        (Permission::Ask, "waived", "yes to a lower price", "...LLL"),
        (Permission::Allow, "either", "yes while free", "...LLL"),
        (Permission::Ask, "not waived", "yes while free", ".??LLL"),
        (Permission::Ask, "waived", "yes while free", "...LLL"),
        (Permission::Allow, "either", "no", "nnnnnn"),
        (Permission::Ask, "either", "no", "nnnnnn"),
        (Permission::Off, "either", "not asked", "oooooo"),
        (Permission::Off, "either", "yes to this quote", "oooooo"),
        (Permission::Off, "either", "no", "oooooo"),
    ];
    let no = Refusal::UserSaidNo { reason: None };
    for (permission, waiver, said, cells) in table {
        for (cost, cell) in costs.iter().zip(cells.chars()) {
            let approval = match said {
                "not asked" => Approval::NotAsked,
                "yes to this quote" => Approval::Given(cost.clone()),
                "yes while under" => Approval::Given(costs[1].clone()),
                "yes to the chat's limit" => Approval::Given(costs[3].clone()),
                "yes to a lower price" => Approval::Given(quote("19.9", ["999"; 3])),
                "yes while free" => Approval::Given(None),
                _ => Approval::Refused(no.clone()),
            };
            for variant in 0..32 {
                let [is_waived, is_attended, is_trusted, read_only, parallel] =
                    [1, 2, 4, 8, 16].map(|bit| variant & bit != 0);
                if waiver != "either" && is_waived != (waiver == "waived") {
                    continue;
                }
                let (trust, by_policy) = match is_trusted {
                    true => (Trust::Full, AskReason::SetToAsk),
                    false => (Trust::Untrusted, AskReason::Untrusted),
                };
                let ask = |reason| match is_attended {
                    true => Decision::Ask(reason),
                    false => Decision::Deny(Refusal::NobodyToAsk(reason)),
                };
                let expected = match cell {
                    '.' => Decision::Allow,
                    '?' => ask(by_policy),
                    'L' => ask(AskReason::OverLimit),
                    'n' => Decision::Deny(no.clone()),
                    _ => Decision::Deny(Refusal::SwitchedOff),
                };
                let policy = ToolPolicy { permission, trust, read_only, parallel, tariff: None };
                let standing = CallFacts {
                    concern: None,
                    is_held: false,
                    attendance: if is_attended { Attended } else { Unattended },
                    is_waived,
                };
                let decision = decide(&policy, cost.as_ref(), standing, &approval);
                assert_eq!(decision, expected, "{policy:?} {standing:?} {said} {cost:?}");
            }
        }
    }
}
