use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use fastrand::Rng;
use hermes_protocol::*;
use serde_json::{Value, json};
use tokio::sync::mpsc::UnboundedReceiver;

use crate::rig::Rig;

const PRICES: [(&str, &str); 5] =
    [("cheap", "0.1"), ("dear", "2.5"), ("free", "0"), ("fail", "0.7"), ("crash", "1")];

fn amount(text: &str) -> Amount {
    text.parse().unwrap()
}

fn price_of(tool: &str) -> Amount {
    amount(PRICES.iter().find(|(name, _)| *name == tool).unwrap().1)
}

fn entry(chat_limit: u32, daily_limit: u32) -> Value {
    let costs = json!({"cheap": 0.1, "dear": [1, 2.5], "free": 0, "fail": 0.7, "crash": 1});
    json!({"tool_costs": costs, "spend_limit": chat_limit, "daily_spend_limit": daily_limit})
}

/// Several chats at once, and a person who does anything at any moment.
struct Storm {
    rig: Rig,
    rng: Rng,
    events: UnboundedReceiver<Event>,
    limits: (u32, u32),
    /// Each chat, and the tag of the budget that it spends from.
    chats: Vec<(SessionId, String)>,
    open: Vec<(SessionId, Ask)>,
    /// The yeses to a question that named this limit, by budget and tool.
    yeses: HashMap<(BudgetPeriod, String, String), u32>,
}

impl Storm {
    fn budget_of(&self, chat: &SessionId) -> String {
        self.chats.iter().find(|(id, _)| id == chat).unwrap().1.clone()
    }

    async fn step(&mut self, may_drop: bool) {
        while let Ok(event) = self.events.try_recv() {
            if let Event::Chat { session, event, .. } = event
                && let ChatEvent::Asked { ask } = *event
            {
                self.open.push((session, ask));
            }
        }
        let app = self.rig.app.clone();
        let chat = self.rng.choice(&self.chats).cloned();
        match (self.rng.u32(..100), chat) {
            (..3, _) | (_, None) => self.call(None, may_drop).await,
            (3..25, chat) => self.call(chat, may_drop).await,
            (25..29, Some((chat, _))) => app.turns.stop(&chat),
            (29..32, Some((chat, budget))) => {
                self.chats.push((app.chats.create_on_same_budget(&chat).unwrap().id, budget));
            }
            (32..34, Some((session, _))) => {
                app.send(ChatTarget::Existing { session }, "/yolo").await.unwrap();
            }
            (34..38, _) => self.reload().await,
            _ => self.answer(),
        }
        tokio::time::sleep(Duration::from_micros(self.rng.u64(..4000))).await;
    }

    async fn call(&mut self, chat: Option<(SessionId, String)>, may_drop: bool) {
        let mut pick = || match self.rng.u32(..40) {
            0 if may_drop => "crash",
            roll => PRICES[roll as usize % 4].0,
        };
        let tools = [pick(), pick(), pick()];
        let (id, budget) = chat.unzip();
        let budget = budget.unwrap_or_else(|| format!("budget-{}", self.chats.len()));
        if let (SendResult::Started { session }, None) =
            (self.rig.send(id.as_ref(), &tools, &budget).await, id)
        {
            self.chats.push((session, budget));
        }
    }

    async fn reload(&mut self) {
        let mut entry = entry(self.limits.0, self.limits.1);
        entry["trust"] = json!(if self.rng.bool() { "full" } else { "untrusted" });
        entry["supports_parallel_tool_calls"] = json!(self.rng.bool());
        entry["tools"] = json!({"exclude": if self.rng.u32(..4) == 0 { "dear" } else { "none" }});
        self.rig.configure(entry);
    }

    fn answer(&mut self) {
        self.open.retain(|(_, ask)| self.rig.app.approvals.is_open(ask.id));
        let Some((chat, ask)) = self.rng.choice(&self.open).cloned() else { return };
        let Question::Approval { tool, quote, reason, .. } = &ask.question else {
            panic!("{ask:?}")
        };
        let answers = [
            Answer::AllowOnce,
            Answer::AllowOnce,
            Answer::AllowForChat,
            Answer::AllowAlways,
            Answer::NO,
        ];
        let answer = self.rng.choice(answers).unwrap();
        let outcome = self.rig.app.approvals.answer(ask.id, answer.clone());
        match (reason, answer) {
            (AskReason::OverLimit, Answer::AllowOnce) => {
                for span in &quote.as_ref().unwrap().passes {
                    *self
                        .yeses
                        .entry((*span, self.budget_of(&chat), tool.name.clone()))
                        .or_default() += 1;
                }
            }
            (AskReason::OverLimit, Answer::AllowForChat | Answer::AllowAlways) => {
                assert!(
                    outcome == Err(Problem::AnswerNotOffered)
                        || !self.rig.app.approvals.is_open(ask.id)
                );
            }
            _ => outcome.unwrap(),
        }
    }

    /// What the server has been sent, by budget.
    fn received(&self) -> BTreeMap<String, Amount> {
        let mut received: BTreeMap<String, Amount> = BTreeMap::new();
        for (tool, budget) in self.rig.received() {
            *received.entry(budget).or_default() += price_of(&tool);
        }
        received
    }

    /// Yeses alone do not show it: a call is not sent while its server is down.
    fn has_passed_a_limit(&self) -> bool {
        let (chat, day) = (amount(&self.limits.0.to_string()), amount(&self.limits.1.to_string()));
        let received = self.received();
        received.values().any(|total| *total > chat) || received.into_values().sum::<Amount>() > day
    }

    /// Goes through the bookings in order, and returns how many passed a limit.
    fn check_limits(&mut self) -> u32 {
        let csv = self.rig.app.budgets.csv(2).unwrap();
        let (mut totals, mut passed) = (HashMap::<(BudgetPeriod, String), Amount>::new(), 0);
        for row in csv::Reader::from_reader(&csv[..]).records().map(Result::unwrap) {
            let (tool, budget) = (row[2].to_owned(), self.budget_of(&SessionId(row[5].into())));
            let spans = [
                (BudgetPeriod::Chat, &*budget, self.limits.0),
                (BudgetPeriod::Day, &row[0][..10], self.limits.1),
            ];
            for (span, owner, limit) in spans {
                let total = totals.entry((span, owner.to_owned())).or_default();
                *total += amount(&row[3]);
                if *total > amount(&limit.to_string()) {
                    let yeses = self.yeses.entry((span, budget.clone(), tool.clone())).or_default();
                    *yeses = yeses
                        .checked_sub(1)
                        .unwrap_or_else(|| panic!("{row:?} passed {span} unasked"));
                    passed += 1;
                }
            }
        }
        passed
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn totals_match_what_the_server_received_and_pass_no_limit_without_a_yes() {
    for seed in 0..6 {
        let (mut rng, may_drop) = (Rng::with_seed(seed), seed >= 4);
        let limits = (rng.u32(2..8), rng.u32(8..30));
        let rig = Rig::new(entry(limits.0, limits.1)).await;
        let (events, chats, open, yeses) =
            (rig.app.subscribe(), Vec::new(), Vec::new(), HashMap::new());
        let mut storm = Storm { rig, rng, events, limits, chats, open, yeses };
        // It goes on until it has shown something, however slow the machine is.
        let mut steps = 0;
        while steps < 300 || storm.yeses.values().sum::<u32>() < 15 || !storm.has_passed_a_limit() {
            storm.step(may_drop).await;
            steps += 1;
            assert!(steps < 20_000, "seed {seed}: no call came to a limit");
        }
        storm.rig.app.shutdown().await;

        let received = storm.received();
        for (chat, budget) in &storm.chats {
            let counted = storm.rig.app.budgets.of_chat(Some(chat)).unwrap().meters[0].used.chat;
            let received = received.get(budget).copied().unwrap_or_default();
            assert!(
                counted == received || (may_drop && counted > received),
                "seed {seed}: {budget} counts {counted} of {received}"
            );
        }
        let booked = storm.rig.app.budgets.report(2).unwrap().spending[0].total;
        let received: Amount = received.into_values().sum();
        assert!(
            booked == received || (may_drop && booked > received),
            "seed {seed}: {booked} of {received}"
        );
        assert!(storm.check_limits() > 0, "seed {seed}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn the_csv_holds_no_formula_and_a_deleted_chat_still_counts() {
    let rig = Rig::new(json!({"tool_costs": {"cheap": 0.1}, "cost_unit": "=1+1"})).await;
    let mut events = rig.app.subscribe();
    let titles = ["+SUM(A1)", "@cmd, \"x\"", "a;=2; -3", "＝設定", "gone"];
    for title in titles {
        let SendResult::Started { session } = rig.send(None, &["cheap"], "t").await else {
            panic!()
        };
        while !matches!(events.recv().await, Some(Event::Chat { event, .. }) if matches!(*event, ChatEvent::Ended { .. }))
        {
        }
        match title {
            "gone" => rig.app.chats.delete(&session).unwrap(),
            _ => rig.app.chats.rename(&session, title).unwrap(),
        }
    }
    let csv = rig.app.budgets.csv(2).unwrap();
    assert!(
        csv.starts_with(
            "\u{feff}\"time\",\"server\",\"tool\",\"amount\",\"unit\",\"chat_id\",\"chat\"\r\n"
                .as_bytes()
        )
    );
    let rows: Vec<_> = csv::Reader::from_reader(&csv[..]).records().map(Result::unwrap).collect();
    assert!(rows.iter().all(|row| (&row[3], &row[4]) == ("0.1", "'=1+1")));
    let chats: Vec<&str> = rows.iter().map(|row| &row[6]).collect();
    assert_eq!(chats, ["'+SUM(A1)", "'@cmd, \"x\"", "a;'=2;' -3", "'＝設定", "(deleted)"]);
    assert_eq!(rig.app.budgets.report(2).unwrap().spending[0].total, amount("0.5"));
    rig.app.shutdown().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_renamed_server_keeps_what_it_has_spent() {
    let rig = Rig::new(entry(5, 5)).await;
    let (tool, input) = (
        ToolRef { server: "s".into(), name: "dear".into() },
        ToolInput::Json { text: "{}".into() },
    );
    rig.app.inspector.call_tool(tool, input).await.unwrap();
    let draft = Box::new(ServerDraft { name: "t".into(), ..rig.app.servers.draft("s").unwrap() });
    rig.app.servers.save(&ServerInput::Form { draft }, Some("s")).unwrap();

    let meters =
        rig.app.budgets.of_chat(Some(&rig.app.inspector.view("t").session)).unwrap().meters;
    let used: Vec<_> = meters.iter().map(|it| (&*it.server, it.used.chat)).collect();
    assert_eq!(used, [("t", amount("2.5"))]);
    assert_eq!(rig.app.budgets.report(2).unwrap().spending[0].by_server[0].of, "t");
    rig.app.shutdown().await;
}
