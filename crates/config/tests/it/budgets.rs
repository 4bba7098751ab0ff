use hermes_protocol::{
    Amount, ApprovalMode, BudgetDraft, Expected, ModelPriceDraft, Permission, PriceDraft, Problem,
    ToolView,
};

use crate::scratch::{Scratch, http, invalid, misspelled, strings};

const RENDERS: &str = "\
mcp_servers:
  renders:
    command: \"render-mcp\"
    trust: untrusted
    tool_costs:
      create_image: 20
      animate: {credits: [5, 20], note: \"per animation\"}
      get_status: 0        # free, the same as leaving it out
    spend_limit: 100       # per conversation
    cost_unit: credits     # the default
";

#[test]
fn prices_are_read_exactly_in_each_form() {
    let budget = Scratch::new(RENDERS).entry("renders").budget;
    let shown = |budget: &hermes_config::Budget, tool| {
        let price = budget.tariff(tool)?.price;
        Some(format!("{}-{} {}", price.low, price.high, price.note))
    };
    assert_eq!(shown(&budget, "create_image").unwrap(), "20-20 ");
    assert_eq!(shown(&budget, "animate").unwrap(), "5-20 per animation");
    assert_eq!((shown(&budget, "get_status"), shown(&budget, "other")), (None, None));
    assert_eq!(budget.limits.chat.to_string(), "100");

    let keys = "tool_costs: {a: '0.10', b: 1e-3, c: 5-20, d: {credits: '${P}'}}, spend_limit: ~";
    let budget = http(keys).with_env("P=7").entry("s").budget;
    let all = ["a", "b", "c", "d"].map(|tool| shown(&budget, tool).unwrap());
    assert_eq!(all, ["0.1-0.1 ", "0.001-0.001 ", "5-20 ", "7-7 "]);
    assert_eq!((budget.limits.chat, &*budget.unit.0), (Amount::ZERO, "credits"));
}

#[test]
fn a_mistake_about_money_skips_the_server_and_names_the_key() {
    let price = |key: &str| invalid(key, Expected::Price);
    let unknown = |key: &str| Problem::UnknownKey { key: key.into() };
    for (keys, problem) in [
        ("tool_costs: {a: -1}", price("tool_costs.a")),
        ("tool_costs: {a: .inf}", price("tool_costs.a")),
        ("tool_costs: {a: .nan}", price("tool_costs.a")),
        ("tool_costs: {a: true}", price("tool_costs.a")),
        ("tool_costs: {a: }", price("tool_costs.a")),
        ("tool_costs: {a: $5}", price("tool_costs.a")),
        ("tool_costs: {a: [20, 5]}", price("tool_costs.a")),
        ("tool_costs: {a: [1, 2, 3]}", price("tool_costs.a")),
        ("tool_costs: {a: {credits: [-1, 2]}}", price("tool_costs.a.credits")),
        ("tool_costs: {a: {note: x}}", price("tool_costs.a.credits")),
        ("tool_costs: {a: {credits: 1, notes: x}}", unknown("tool_costs.a.notes")),
        ("tool_costs: {a: {credits: 1, note: [x]}}", invalid("tool_costs.a.note", Expected::Text)),
        ("tool_costs: [a]", invalid("tool_costs", Expected::Map)),
        ("spend_limit: -5", invalid("spend_limit", Expected::Amount)),
        ("spend_limit: '1,000'", invalid("spend_limit", Expected::Amount)),
        ("spend_limit: ''", invalid("spend_limit", Expected::Amount)),
        ("daily_spend_limit: .inf", invalid("daily_spend_limit", Expected::Amount)),
        ("monthly_spend_limit: [1]", invalid("monthly_spend_limit", Expected::Amount)),
        ("cost_unit: ''", invalid("cost_unit", Expected::Unit)),
        ("cost_unit: 5", invalid("cost_unit", Expected::Unit)),
        ("cost_unit: abcdefghijklmnopqrstuvwxyzabcdefg", invalid("cost_unit", Expected::Unit)),
        ("tool_costs: {a: 1}, max_spend: 5", unknown("max_spend")),
        ("tool_costs: {a: 1}, daily_limit: 5", unknown("daily_limit")),
        ("spend_limt: 5", misspelled("spend_limt", "spend_limit")),
        ("toolCosts: {a: 1}", misspelled("toolCosts", "tool_costs")),
        ("tool_costs: {a: 1, spend_limit: 5}", misspelled("tool_costs.spend_limit", "spend_limit")),
        ("tools: {spend_limit: 5}", misspelled("tools.spend_limit", "spend_limit")),
    ] {
        let cause = http(keys).load().servers.remove(0).entry.unwrap_err();
        assert_eq!(cause, problem, "{keys}");
        // A turn that is running cannot go on spending by the old figures either.
        let mut running = http("trust: full").entry("s");
        running.distrust(&cause);
        assert!(running.filter.allows_nothing(), "{keys}");
    }
    let outdented = Scratch::new(
        RENDERS.replace("    spend_limit", "  spend_limit").replace("    cost_unit", "#"),
    );
    let entries: Vec<_> = outdented.load().servers.into_iter().map(|it| it.entry).collect();
    assert_eq!(
        entries,
        [Err(misspelled("mcp_servers.spend_limit", "mcp_servers.renders.spend_limit"))]
    );
    let idle = Problem::LimitWithoutPrices { key: "daily_spend_limit".into() };
    assert_eq!(http("daily_spend_limit: 5, tool_costs: {a: 0}").load().servers[0].warnings, [idle]);
}

#[test]
fn the_budget_page_changes_only_what_was_edited() {
    let scratch = Scratch::new(RENDERS);
    let mut draft = scratch.editor.budget_draft("renders").unwrap();
    let price = |tool: &str, price: &str, note: &str| PriceDraft {
        tool: tool.into(),
        price: price.into(),
        note: note.into(),
    };
    assert_eq!(draft.prices[1], price("animate", "5-20", "per animation"));
    draft.prices.reverse();
    scratch.editor.save_budget("renders", &draft).unwrap();
    assert_eq!(scratch.yaml(), RENDERS);

    draft.prices[2].price = "22.50".into();
    draft.chat_limit = "150".into();
    scratch.editor.save_budget("renders", &draft).unwrap();
    let edited = RENDERS.replace("image: 20", "image: 22.5").replace("100", "150");
    assert_eq!(scratch.yaml(), edited);

    draft.prices.push(price("a.b", "9-3", ""));
    let refused = scratch.editor.save_budget("renders", &draft);
    assert_eq!(
        (refused, scratch.yaml()),
        (Err(invalid("tool_costs.a.b", Expected::Price)), edited)
    );

    scratch.editor.save_budget("renders", &BudgetDraft::default()).unwrap();
    assert_eq!(scratch.entry("renders").budget, Default::default());

    let broken = http("tool_costs: {a: {price: 3}}, spend_limit: lots");
    let mut draft = broken.editor.budget_draft("s").unwrap();
    assert_eq!((&*draft.prices[0].price, &*draft.chat_limit), ("{price: 3}", "lots"));
    (draft.prices[0].price, draft.chat_limit) = ("3".into(), "30".into());
    broken.editor.save_budget("s", &draft).unwrap();
    assert_eq!(broken.entry("s").budget.tariff("a").unwrap().limits.chat.to_string(), "30");
}

#[test]
fn allow_and_ask_hold_whatever_the_entry_said_before() {
    let offered =
        [("read", true), ("write", false), ("wipe", false)].map(|(name, read_only)| ToolView {
            name: name.into(),
            model_name: String::new(),
            description: String::new(),
            enabled: true,
            asks: false,
            read_only,
            destructive: false,
            withheld: false,
            utility: false,
            tokens: 0,
        });
    let asking = |scratch: &Scratch| {
        let entry = scratch.entry("s");
        offered.each_ref().map(|tool| entry.permission(&tool.name, tool.into()) == Permission::Ask)
    };
    for (keys, at_first) in [
        ("trust: full", [false, false, false]),
        ("trust: untrusted", [true, true, true]),
        ("tools: {ask: 'w*'}", [false, true, true]),
        ("tools: {ask_writes: true}", [false, true, true]),
        ("trust: untrusted, tools: {ask: [wipe], always_allow: [wipe, 'r*']}", [true, true, false]),
    ] {
        let (scratch, mut expected) = (http(keys), at_first);
        assert_eq!(asking(&scratch), expected, "{keys}");
        for (index, asks) in [(1, false), (0, true), (2, true), (1, true), (0, false), (2, false)] {
            let tool = strings(&[&offered[index].name]);
            scratch.editor.set_tools_asking("s", &tool, asks, &offered).unwrap();
            expected[index] = asks;
            assert_eq!(asking(&scratch), expected, "{keys}\n{}", scratch.yaml());
        }
    }
}

#[test]
fn a_setting_about_approvals_that_cannot_be_read_errs_on_the_safe_side() {
    use ApprovalMode::*;
    for (written, mode, warns) in
        [("smart", Smart, false), ("off", Off, false), ("false", Off, false), ("of", Manual, true)]
    {
        let config = Scratch::new(format!("approvals: {{mode: {written}}}")).load();
        assert_eq!(
            (config.settings.preferences.approval_mode, !config.warnings.is_empty()),
            (mode, warns)
        );
    }
    let config = Scratch::new("agent: {chat_cost_limit: $5}").load();
    assert_eq!(config.settings.preferences.chat_cost_limit, Amount::SMALLEST);
    assert_eq!(config.warnings, [invalid("agent.chat_cost_limit", Expected::Amount)]);
}

#[test]
fn a_models_prices_are_saved_checked_and_removed() {
    let scratch = Scratch::empty();
    let draft = |input: &str, output: &str| ModelPriceDraft {
        model: "vendor/model-4.5".into(),
        input: input.into(),
        output: output.into(),
        ..Default::default()
    };
    let refused = scratch.editor.set_model_price(&draft("3", ""));
    assert_eq!(refused, Err(invalid("model_prices.vendor/model-4.5.output", Expected::Amount)));
    scratch.editor.set_model_price(&draft("0.30", "15")).unwrap();
    let price = scratch.load().settings.model_prices.remove(0);
    assert_eq!((&*price.model, price.input.to_string()), ("vendor/model-4.5", "0.3".into()));
    scratch.editor.set_model_price(&draft("", "")).unwrap();
    assert_eq!(scratch.load().settings.model_prices, []);
}
