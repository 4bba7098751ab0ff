import { create } from "zustand";

/** The words that the palette opened with; `null` while it is closed. */
const useStore = create<{ first: string | null }>(() => ({ first: null }));

export const usePaletteQuery = (): string | null => useStore((store) => store.first);

export const openPalette = (first = ""): void => useStore.setState({ first });

export const closePalette = (): void => useStore.setState({ first: null });
