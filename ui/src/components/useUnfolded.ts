import { useState } from "react";

/**
 * The open state of a row. It follows the default until the user toggles it, and opens when
 * revealed.
 */
export function useUnfolded(
  byDefault: boolean,
  revealed: boolean,
): [boolean, (open: boolean) => void] {
  const [last, setLast] = useState({ byDefault, revealed, open: byDefault || revealed });
  if (last.byDefault !== byDefault) setLast({ byDefault, revealed, open: byDefault });
  else if (last.revealed !== revealed)
    setLast({ byDefault, revealed, open: last.open || revealed });
  return [last.open, (open) => setLast({ byDefault, revealed, open })];
}
