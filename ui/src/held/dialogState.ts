import { create } from "zustand";

export const useHeldDialog = create(() => ({ open: false }));

export const showHeld = (open: boolean): void => useHeldDialog.setState({ open });
