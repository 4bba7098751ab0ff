import { create } from "zustand";

import { setups } from "../engine/commands";
import type { SetupId, SetupRequest } from "../engine/protocol";

const useLastOpened = create<{ id: SetupId | null }>(() => ({ id: null }));

export async function openSetupCard(request: SetupRequest): Promise<void> {
  useLastOpened.setState({ id: await setups.open(request) });
}

/** False for a card that a link or the agent has opened, perhaps while the user was typing. */
export const useOpenedHere = (id: SetupId): boolean => useLastOpened((last) => last.id === id);
