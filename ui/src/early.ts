// The build runs this file first, so that the engine answers while the rest is being read.
import { loadStartState } from "./engine/startState";

export const starting = loadStartState();
