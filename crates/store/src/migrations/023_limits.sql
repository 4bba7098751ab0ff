-- What a request that is under way may cost beyond its likely cost. See model_costs.rs.
CREATE TABLE cost_margins (
    id        INTEGER PRIMARY KEY REFERENCES model_costs (id) ON DELETE CASCADE,
    budget_id TEXT NOT NULL,
    amount    TEXT NOT NULL -- an exact decimal, in US dollars
) STRICT;

-- How to know a paid server again under another name. See payees.rs.
CREATE TABLE payees (
    name   TEXT PRIMARY KEY,
    launch TEXT NOT NULL
) STRICT;
