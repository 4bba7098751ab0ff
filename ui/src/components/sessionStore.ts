import { create, type StoreApi, type UseBoundStore } from "zustand";
import { createJSONStorage, persist } from "zustand/middleware";

/** A store that is kept in session storage under `name`, and so survives a reload of the page. */
export function sessionStore<T>(name: string, initial: T): UseBoundStore<StoreApi<T>> {
  return create(persist(() => initial, { name, storage: createJSONStorage(() => sessionStorage) }));
}
