-- What a ledger's rows up to `last_id` add up to, so that a total reads only the later ones. A
-- change to a row removes each subtotal that may include it. See totals.rs.
CREATE TABLE subtotals (
    ledger  TEXT NOT NULL,    -- 'bookings' or 'model_costs'
    scope   TEXT NOT NULL,    -- JSON: which of its rows count
    last_id INTEGER NOT NULL,
    totals  TEXT NOT NULL,    -- JSON: a Charge for each payee
    PRIMARY KEY (ledger, scope)
) STRICT;

CREATE INDEX subtotals_by_last_id ON subtotals (ledger, last_id);

CREATE TRIGGER booking_deleted AFTER DELETE ON bookings BEGIN
    DELETE FROM subtotals WHERE ledger = 'bookings' AND last_id >= old.id;
END;

CREATE TRIGGER booking_changed AFTER UPDATE ON bookings BEGIN
    DELETE FROM subtotals WHERE ledger = 'bookings' AND last_id >= old.id;
END;

CREATE TRIGGER model_cost_deleted AFTER DELETE ON model_costs BEGIN
    DELETE FROM subtotals WHERE ledger = 'model_costs' AND last_id >= old.id;
END;

CREATE TRIGGER model_cost_changed AFTER UPDATE ON model_costs BEGIN
    DELETE FROM subtotals WHERE ledger = 'model_costs' AND last_id >= old.id;
END;
