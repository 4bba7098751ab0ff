import { create } from "zustand";

export const useToolReview = create<{ server: string | null }>(() => ({ server: null }));

export const openToolReview = (server: string): void => useToolReview.setState({ server });

export const closeToolReview = (): void => useToolReview.setState({ server: null });
